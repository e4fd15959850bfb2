"""Stopping the service, and killing a worker or a whole replica."""

import os
import signal
import time

import psutil

from benchmarks.faults import Outcome, Plan, stack, wait_for, wait_for_workers
from benchmarks.faults.clients import (
    Upload,
    batch,
    examples,
    failed,
    golden_set,
    is_readable,
    steady_load,
)
from benchmarks.servers import serving

# A victim is frozen this long before it dies, so that it surely has requests in flight.
_FREEZE = 0.3


def sigterm(plan: Plan) -> Outcome:
    """SIGTERM finishes the requests in flight"""
    with serving() as server:
        wait_for_workers(server)
        arriving = [Upload(server.port, "/tag", b'{"text": "is oslo cold"}') for _ in range(4)]
        working = [Upload(server.port, "/tag/batch", batch(1000)) for _ in range(4)]
        working.append(Upload(server.port, "/evaluate", golden_set(examples()[:5000])))
        time.sleep(0.5)
        for upload in working:
            upload.finish()
        uploads = [*arriving, *working]
        in_flight = sum(not is_readable(upload.connection) for upload in uploads)
        began = time.monotonic()
        server.process.terminate()
        time.sleep(1)
        for upload in arriving:
            upload.finish()
        answered = sum(upload.reply()[0].status == 200 for upload in uploads)
        status = server.process.wait(30)
    return Outcome(
        answered == len(uploads) and in_flight > len(arriving) and status == 0,
        f"{answered} of {len(uploads)} answered, {in_flight} of them in flight at the signal; "
        f"exit status {status} after {time.monotonic() - began:.1f} s",
    )


def worker(plan: Plan) -> Outcome:
    """A killed worker costs at most its own requests in flight"""
    with serving() as server:
        wait_for_workers(server)
        size = len(server.workers())
        with steady_load(server.port) as calls:
            victim = max(server.workers(), key=lambda process: len(_client_ports(process)))
            victim.suspend()
            time.sleep(_FREEZE)
            held, killed = _client_ports(victim), time.monotonic()
            victim.kill()
            wait_for(lambda: len(set(server.workers()) - {victim}) == size, "a new worker")
            wait_for_workers(server)
            delay = time.monotonic() - killed
    lost = failed(calls)
    own = sum(call.client_port in held and call.due < killed for call in lost)
    return Outcome(
        own == len(lost),
        f"{len(lost)} of {len(calls):,} requests failed, {own} of them in flight in that worker; "
        f"it was replaced in {delay:.1f} s",
    )


def replica(plan: Plan) -> Outcome:
    """With two replicas behind nginx, killing one costs no request"""
    with (
        serving() as victim,
        serving() as survivor,
        stack.nginx(plan.folder, [victim.port, survivor.port]) as proxy,
        steady_load(proxy.port) as calls,
    ):
        os.killpg(victim.process.pid, signal.SIGSTOP)
        time.sleep(_FREEZE)
        os.killpg(victim.process.pid, signal.SIGKILL)
        time.sleep(5)
    lost = len(failed(calls))
    retried = sum("," in line["replicas"] for line in stack.nginx_requests(plan.folder))
    return Outcome(
        retried > 0 and not lost,
        f"{lost} of {len(calls):,} requests failed; nginx sent {retried:,} again",
    )


def _client_ports(process: psutil.Process) -> set[int]:
    return {connection.raddr.port for connection in process.net_connections() if connection.raddr}
