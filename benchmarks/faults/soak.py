"""A long, mixed load."""

import time
from collections import Counter
from statistics import median

from benchmarks.faults import Outcome, Plan, samples, total, wait_for_workers
from benchmarks.faults.clients import Upload, batch, examples, failed, golden_set, steady_load
from benchmarks.servers import QNER, Server, serving
from qner.service.metrics import WORK

_GROWTH, _BATCH = 0.03, 100


def soak(plan: Plan) -> Outcome:
    """A soak shows flat memory, no leftover files, and counters equal to the requests sent"""
    # Each second brings these too, with the status that each should get.
    extras = [
        ("/tag/batch", batch(_BATCH), 200),
        ("/evaluate", golden_set(examples()[:100]), 200),
        ("/tag", b'{"text": " "}', 422),
    ]
    sent: Counter[tuple[str, int]] = Counter()
    memory, descriptors, unexpected = [], [], 0
    places = [f"{name}={plan.folder}" for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR")]
    with serving(["env", "--chdir", plan.folder, *places, *QNER, "serve"]) as server:
        wait_for_workers(server)
        with steady_load(server.port) as calls:
            end = time.monotonic() + plan.soak_seconds
            while time.monotonic() < end:
                for route, body, status in extras:
                    (upload := Upload(server.port, route, body)).finish()
                    unexpected += upload.reply()[0].status != status
                    sent[route, status] += 1
                time.sleep(1)
                memory.append(server.megabytes())
                descriptors.append(sum(worker.num_fds() for worker in server.workers()))
        sent["/tag", 200] = len(calls)
        counted, tagged = _counted(server), total(server, "qner_questions_total")
        files = set(plan.folder.rglob("*"))
    files.update(plan.folder.rglob("*"))

    lost, asked = len(failed(calls)) + unexpected, len(calls) + _BATCH * sent["/tag/batch", 200]
    (early, late), (opened, still_open) = _early_and_late(memory), _early_and_late(descriptors)
    is_flat = late <= early * (1 + _GROWTH) and still_open <= opened
    return Outcome(
        is_flat and counted == sent and tagged == asked and not (lost or files),
        f"{plan.soak_seconds:g} s: {early:.0f} MB, then {late:.0f} MB; {opened:.0f} open "
        f"descriptors, then {still_open:.0f}; {len(files)} files left; {counted.total():,} of "
        f"{sent.total():,} requests and {tagged:,.0f} of {asked:,} questions counted; "
        f"{lost} failed",
    )


def _counted(server: Server) -> Counter[tuple[str, int]]:
    return Counter(
        {
            (sample.labels["route"], int(sample.labels["status"])): int(sample.value)
            for sample in samples(server, "qner_requests_total")
            if sample.labels["route"] in WORK
        }
    )


def _early_and_late(values: list[float] | list[int]) -> tuple[float, float]:
    """The medians of the second and the last fifth. In the first, caches are filling."""
    fifth = len(values) // 5
    return median(values[fifth : 2 * fifth + 1]), median(values[-fifth - 1 :])
