import shutil
import sys

import psutil
import pytest

from benchmarks.rig import Rig
from benchmarks.servers import QNER, serving
from benchmarks.subject import EMPTY


def test_a_server_is_weighed_and_then_wholly_stopped(store):
    command = *QNER, "serve", "--models", store.root, "--model", "tiny", "--workers", 1
    with serving(command) as server:
        [worker] = server.workers()
        assert server.megabytes() > worker.memory_full_info().pss / 1e6 > 1
    assert not psutil.pid_exists(worker.pid)


def test_a_server_that_does_not_start_shows_its_log():
    command = sys.executable, "-c", "raise SystemExit('no ' + 'model')"
    with pytest.raises(RuntimeError, match="no model"), serving(command):
        pass


@pytest.mark.skipif(not (shutil.which("wrk") and shutil.which("taskset")), reason="needs wrk")
def test_wrk_loads_the_empty_route(tmp_path):
    rig = Rig([f"who is {i}" for i in range(6000)], tmp_path, tmp_path, seconds=1)
    figures = rig.one_worker(EMPTY)
    assert figures["rate"] > 0
    assert figures["p99"] >= figures["p50"] > 0
