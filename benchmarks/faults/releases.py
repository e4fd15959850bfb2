"""Promotions, rollbacks and a damaged artifact, under load."""

import time
from collections import defaultdict

import orjson

from benchmarks.faults import Outcome, Plan, samples, total, wait_for, wait_for_workers
from benchmarks.faults.clients import Call, failed, steady_load
from benchmarks.servers import QNER, Server, serving
from qner.artifacts import Artifact
from qner.store import Store
from qner.tagger import Calibration, Tagger

NAME = "trial"


def releases(plan: Plan) -> Outcome:
    """Promotions, rollbacks and a corrupt artifact fail no request, and replies name their model"""
    store = Store(plan.folder)
    old, new, corrupt = _versions(store)
    delays, settled = [], []
    with serving([*QNER, "serve", "--models", store.root, "--model", NAME]) as server:
        wait_for_workers(server)
        with steady_load(server.port) as calls:
            for version in [new.version, old.version] * plan.rounds:
                began = time.monotonic()
                if version == new.version:
                    store.promote(NAME, version)
                else:
                    store.rollback(NAME)
                _wait_until_served(server, version)
                since = time.monotonic()
                time.sleep(0.25)
                delays.append(since - began)
                settled.append((since, time.monotonic(), version))

            since = time.monotonic()
            store.promote(NAME, corrupt.version)
            wait_for(lambda: total(server, "qner_reload_failing"), "the fault to be reported")
            time.sleep(3)
            store.rollback(NAME)
            wait_for(lambda: not total(server, "qner_reload_failing"), "the report to be lifted")
            settled.append((since, time.monotonic(), old.version))

    lost = len(failed(calls))
    answered = [call for call in calls if call.status == 200]
    misnamed = count_misnamed(
        answered, {artifact.version: artifact.load() for artifact in (old, new)}
    )
    stale = sum(
        since < call.due and call.done < until and _version(call) != version
        for since, until, version in settled
        for call in answered
    )
    return Outcome(
        not (lost or misnamed or stale),
        f"{plan.rounds} promotions, {plan.rounds} rollbacks and 1 corrupt artifact: {lost} of "
        f"{len(calls):,} requests failed, {misnamed} named the wrong model, {stale} came from a "
        f"replaced one; the slowest swap took {max(delays):.1f} s",
    )


def _versions(store: Store) -> tuple[Artifact, Artifact, Artifact]:
    """`default`; `fast` with its scores drawn towards a half, to tell it apart; a damaged copy."""
    default, fast = store.resolve("default").load(), store.resolve("fast").load()
    old, new, corrupt = (
        store.add(NAME, tagger, facts={}, card="")
        for tagger in (default, Tagger(fast.weights, Calibration(slope=0.1)), default)
    )
    largest = max(corrupt.folder.iterdir(), key=lambda file: file.stat().st_size)
    content = bytearray(largest.read_bytes())
    content[len(content) // 2] ^= 1
    largest.write_bytes(content)
    return old, new, corrupt


def _wait_until_served(server: Server, version: str) -> None:
    def served() -> set[str]:
        return {sample.labels["version"] for sample in samples(server, "qner_model_info")}

    wait_for(lambda: served() == {version}, f"every worker to serve {version}")


def _version(call: Call) -> str:
    return orjson.loads(call.body)["model"]["version"]


def count_misnamed(calls: list[Call], taggers: dict[str, Tagger]) -> int:
    """How many replies differ from what the version that they name gives in this process."""
    by_version = defaultdict(list)
    for call in calls:
        by_version[_version(call)].append(call)
    right = 0
    for version, tagger in taggers.items():
        named = by_version[version]
        for call, entities in zip(named, tagger.tag_batch(c.text for c in named), strict=True):
            given = orjson.loads(call.body)["entities"]
            right += len(given) == len(entities) and all(
                (a["start"], a["end"], a["label"]) == b.span and abs(a["score"] - b.score) < 1e-4
                for a, b in zip(given, entities, strict=True)
            )
    return len(calls) - right
