import gc
import os
import tempfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from subprocess import SubprocessError

import click

from benchmarks import tables
from benchmarks.faults import Outcome, Plan
from benchmarks.faults.crowding import evaluation, excess, stalled
from benchmarks.faults.monitoring import prometheus
from benchmarks.faults.processes import replica, sigterm, worker
from benchmarks.faults.releases import releases
from benchmarks.faults.soak import soak

SCENARIOS: dict[str, Callable[[Plan], Outcome]] = {
    run.__name__: run
    for run in (releases, sigterm, worker, replica, stalled, evaluation, excess, soak, prometheus)
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SCENARIOS)))
@click.option("--rounds", type=click.IntRange(1), default=20, help="Promotions, each rolled back.")
@click.option("--soak-seconds", type=click.IntRange(5), default=600, help="The soak's length.")
@tables.write_option
def main(names: tuple[str, ...], rounds: int, soak_seconds: int, write: bool) -> None:
    """Run the named scenarios, or all of them. The exit status is 1 if any misses its goal."""
    if write and names:
        raise click.UsageError("--write replaces the whole table. Name no scenarios.")
    for setting in [name for name in os.environ if name.startswith("QNER_")]:
        del os.environ[setting]
    # A collection would stop the clients, and the pause would count against the service.
    gc.disable()
    rows, missed = [], False
    for name in names or SCENARIOS:
        with tempfile.TemporaryDirectory() as folder:
            try:
                met, figures = SCENARIOS[name](Plan(Path(folder), rounds, soak_seconds))
            except (OSError, HTTPException, RuntimeError, SubprocessError) as error:
                met, figures = False, f"{type(error).__name__}: {error}"
        gc.collect()
        missed |= not met
        click.echo(f"{name}: {'met' if met else 'missed'}", err=True)
        result = "Met" if met else "**Missed**"
        rows.append([f"`{name}`", SCENARIOS[name].__doc__, " ".join(figures.split()), result])
    table = tables.markdown(["Scenario", "Goal", "Measured", "Result"], rows)
    tables.publish({"faults": table}, tables.DOCS / "reliability.md" if write else None)
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main()
