import orjson
import pytest

from qner.formats import write_examples
from qner.tagger import Tagger
from qner.training.cards import save
from qner.training.techniques import Settings, trainer


@pytest.fixture
def golden(tmp_path, examples):
    path = tmp_path / "golden.jsonl"
    path.write_text("".join(write_examples(examples, "jsonl")))
    return path


@pytest.fixture
def add(store):
    return lambda tagger: save(store, "tiny", tagger, technique="crf", seed=0, data={})


@pytest.fixture(scope="module")
def weak(examples):
    return Tagger(trainer("crf")(examples[::8], Settings()))


def test_list_and_show(run, store, add, tiny):
    live, waiting = store.resolve("tiny"), add(tiny)
    lines = [line for line in run("models", "list").stdout.splitlines() if "tiny" in line]
    assert {line.rpartition(" crf")[0].rstrip() for line in lines} == {f"* {live}", f"  {waiting}"}
    assert "| written |" in run("models", "show", "tiny").stdout
    assert orjson.loads(run("models", "show", waiting, "--json").stdout) == waiting.manifest


def test_promotion_and_rollback(run, store, add, tiny, golden):
    first, second = store.live("tiny"), add(tiny).version
    assert run("models", "promote", "tiny", "--golden", golden).exit_code == 0
    assert store.live("tiny") == second
    assert run("models", "rollback", "tiny").exit_code == 0
    assert store.live("tiny") == first


def test_the_gate_refuses_a_worse_model_unless_forced(run, store, add, weak, golden):
    first, worse = store.live("tiny"), add(weak)
    refusal = run("models", "promote", worse, "--golden", golden)
    assert (refusal.exit_code, store.live("tiny")) == (1, first)
    assert ": worse." in refusal.stdout
    assert run("models", "promote", "tiny", worse.version, "--force").exit_code == 0
    assert store.live("tiny") == worse.version


def test_the_gate_refuses_an_unsuitable_model_that_is_no_worse(run, add, tiny):
    refusal = run("models", "promote", add(tiny))
    assert refusal.exit_code == 1
    assert "no clear difference.\nB is not suitable" in refusal.stdout


def test_a_damaged_model_fails_verification_and_cannot_be_forced(run, add, tiny):
    assert run("models", "verify", "tiny").exit_code == 0
    damaged = add(tiny)
    (damaged.folder / "windows.npy").write_bytes(b"")
    verdict = run("models", "verify")
    assert verdict.exit_code == 1
    assert f"{damaged} is damaged: windows.npy" in verdict.stdout
    assert run("models", "promote", damaged, "--force").exit_code == 2


def test_compare_sets_its_exit_status(run, add, weak, golden):
    worse = add(weak)
    down, up = (
        run("compare", "tiny", worse, golden, "--json"),
        run("compare", worse, "tiny", golden),
    )
    assert (down.exit_code, up.exit_code) == (1, 0)
    broken = orjson.loads(down.stdout)["broken"]
    assert f"Fixed by B: {len(broken)} questions\n  {broken[0]['text']}\n" in up.stdout
    assert run("compare", "tiny", "nope", golden).exit_code == 2
