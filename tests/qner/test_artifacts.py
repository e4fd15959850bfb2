import shutil

import orjson
import pytest

import qner
from qner import artifacts
from qner.errors import ArtifactError, QnerError, UnknownModelError
from qner.lexicon import Lexicon
from qner.store import Store
from qner.tagger import Tagger
from qner.training.lexicon import Name, add_names
from qner.training.techniques import Settings, trainer

QUESTION = "When did Marie Curie move to Paris?"


def add(store, name, tagger):
    return store.add(name, tagger, facts={}, card="# A card\n")


def test_a_model_loads_by_name_version_or_path(store, tiny):
    artifact = store.resolve("tiny")
    for model in "tiny", str(artifact), artifact.folder, str(artifact.folder), store.root / "tiny":
        tagger = qner.load(model, models=store.root)
        assert (tagger.name, tagger.version) == ("tiny", artifact.version)
        assert tagger.tag(QUESTION) == tiny.tag(QUESTION) != []


@pytest.mark.parametrize("damage", ["cut", "flip", "delete"])
def test_any_damaged_file_is_refused_by_name(store, damage):
    for path in list(store.resolve("tiny").folder.iterdir()):
        whole = path.read_bytes()
        middle = whole.index(b"crf") if path.suffix == ".json" else len(whole) // 2
        path.unlink()
        if damage != "delete":
            rest = bytes([whole[middle] ^ 1]) + whole[middle + 1 :] if damage == "flip" else b""
            path.write_bytes(whole[:middle] + rest)
        with pytest.raises(ArtifactError, match=rf"tiny@\S+ is damaged: {path.name}"):
            store.resolve("tiny").load()
        path.write_bytes(whole)


def test_a_warm_model_outlives_files_that_are_overwritten(store):
    artifact = store.add("copy", qner.load(models=store.root), facts={}, card="")
    tagger = artifact.load()
    tagger.warm()
    before = tagger.tag("did zorbex or ash sign with quill?")
    for path in store.root.rglob("*.*"):
        path.write_bytes(b"")
    assert tagger.tag("did zorbex or ash sign with quill?") == before


def test_a_later_format_is_refused(store, tiny, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(artifacts, "FORMAT", 99)
        add(store, "future", tiny)
    with pytest.raises(ArtifactError, match=r"format 99.*Upgrade qner"):
        store.resolve("future").load()


def test_an_artifact_holds_plain_data_and_its_provenance(store, examples):
    folder = store.resolve("tiny").folder
    assert {path.suffix for path in folder.iterdir()} == {".npy", ".json", ".md"}
    manifest = orjson.loads((folder / "manifest.json").read_bytes())
    assert manifest["data"]["written"]["examples"] == len(examples)
    assert {"qner", "numpy", "python-crfsuite"} <= set(manifest["libraries"])


def test_models_share_one_lexicon_which_is_verified(store, examples):
    lexicon = add_names(Lexicon.empty(), [Name("Paris", "place")])
    tagger = Tagger(trainer("crf")(examples[:20], Settings(lexicon=lexicon)))
    add(store, "one", tagger), add(store, "two", tagger)
    (folder,) = (store.root / "_lexicons").iterdir()
    assert store.resolve("two").load().tag(QUESTION) == tagger.tag(QUESTION)
    one, two = (store.resolve(name).load() for name in ("one", "two"))
    assert one.weights.lexicon is two.weights.lexicon
    shutil.rmtree(folder)
    with pytest.raises(ArtifactError, match="_lexicons"):
        store.resolve("one").load()


def test_a_failed_write_leaves_nothing(store, tiny, monkeypatch):
    before = set(store.root.rglob("*"))

    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        add(store, "tiny", tiny)
    assert set(store.root.rglob("*")) == before


def test_later_versions_wait_for_promotion_and_can_be_rolled_back(store, tiny):
    first, second = store.live("tiny"), add(store, "tiny", tiny).version
    assert store.live("tiny") == first
    store.promote("tiny", second)
    assert store.live("tiny") == second
    store.rollback("tiny")
    assert store.live("tiny") == first
    with pytest.raises(QnerError, match="no earlier"):
        store.rollback("tiny")


def test_a_shipped_name_is_shadowed_only_once_promoted(store, tiny):
    shipped, own = store.live("default"), add(store, "default", tiny).version
    assert store.live("default") == shipped
    store.promote("default", own)
    assert store.resolve("default").folder.is_relative_to(store.root)
    assert Store(store.root / "elsewhere").live("default") == shipped
    store.rollback("default")
    assert store.live("default") == shipped


@pytest.mark.parametrize(
    "reference", ["nope", "tiny@1", "tiny@", "../models/tiny", "tiny@..", "", "\0"]
)
def test_unknown_references(store, reference):
    with pytest.raises(UnknownModelError, match="Choose from"):
        store.resolve(reference)


@pytest.mark.parametrize("name", ["../up", "a@b", "_lexicons", "", "a b"])
def test_bad_names(store, tiny, name):
    with pytest.raises(QnerError, match="cannot name a model"):
        add(store, name, tiny)
