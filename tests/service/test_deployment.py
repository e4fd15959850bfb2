import hashlib
import shutil
import weakref

import pytest
from serving import add_version, damage, eventually, metric

from qner.errors import DataError
from qner.tagger import Calibration, Tagger


def deployment(client):
    return client.application.extensions["qner"].deployment


def ask(client, text="Where is Paris?", **options):
    return client.post("/tag", json={"text": text, **options})


def version(client, **options):
    return ask(client, **options).json["model"]["version"]


def scrape(client, name, **labels):
    return metric(client.get("/metrics").text, name, **labels)


def test_promotion_and_rollback_are_taken_up(make_client, store, tiny):
    client, old = make_client(), store.live("tiny")
    new = add_version(store, "tiny", Tagger(tiny.weights, Calibration(slope=0))).version
    deployment(client).refresh()
    assert (version(client), version(client, model=f"tiny@{new}")) == (old, new)

    store.promote("tiny", new)
    deployment(client).refresh()
    assert (version(client), version(client, model=f"tiny@{old}")) == (new, old)
    assert ask(client).json["entities"][0]["score"] == 0.5
    assert scrape(client, "qner_model_info") == scrape(client, "qner_model_info", version=new) == 1

    store.rollback("tiny")
    deployment(client).refresh()
    assert version(client) == client.get("/readyz").json["model"]["version"] == old
    assert scrape(client, "qner_reloads_total", kind="model") == 2


def test_a_damaged_promotion_leaves_the_old_model_until_mended(make_client, store, tiny, caplog):
    client, old = make_client(reload_seconds=0.01), store.live("tiny")
    new = add_version(store, "tiny", tiny)
    path, content = damage(new)
    store.promote("tiny", new.version)
    for _ in range(3):
        deployment(client).refresh()
    assert version(client) == client.get("/readyz").json["model"]["version"] == old
    assert caplog.text.count(f"{new} is damaged: {path.name}") == 1
    assert scrape(client, "qner_reload_failures_total", kind="model") == 1
    assert scrape(client, "qner_reload_failing", kind="model") == 1

    path.write_bytes(content)
    eventually(lambda: deployment(client).refresh() or version(client) == new.version)
    assert scrape(client, "qner_reload_failing") == 0


def test_a_model_that_cannot_be_warmed_is_not_swapped_in(make_client, store, tiny, monkeypatch):
    client, old = make_client(), store.live("tiny")
    store.promote("tiny", add_version(store, "tiny", tiny).version)
    monkeypatch.setattr(Tagger, "warm", lambda _: 1 / 0)
    deployment(client).refresh()
    assert version(client) == old
    assert scrape(client, "qner_reload_failing", kind="model") == 1


def test_a_damaged_model_is_refused_by_name_and_not_by_path(make_client, store, tiny):
    client, broken = make_client(), add_version(store, "broken", tiny)
    path, _ = damage(broken)
    reply = ask(client, model="broken")
    assert (reply.status_code, reply.json["code"]) == (503, "model_unavailable")
    assert f"{broken} is damaged: {path.name}" in reply.json["detail"]
    assert reply.headers["Retry-After"]
    assert str(store.root) not in reply.text
    assert ask(client).status_code == 200


def test_serve_will_not_start_on_a_damaged_model(run, store, monkeypatch):
    monkeypatch.setattr("qner.service.server.run", lambda factory, settings: factory())
    damage(artifact := store.resolve("tiny"))
    result = run("serve", "--model", "tiny")
    assert result.exit_code == 2
    assert f"{artifact} is damaged" in result.stderr


def test_models_lists_versions_cards_and_damage(make_client, store, tiny):
    live, broken = store.resolve("tiny"), add_version(store, "tiny", tiny)
    (broken.folder / "manifest.json").write_text("{")
    reply = make_client().get("/models")
    [listed] = [model for model in reply.json["models"] if model["name"] == "tiny"]
    assert listed["version"] == reply.json["default"]["version"] == live.version
    versions = {entry["version"]: entry for entry in listed["versions"]}
    assert versions[live.version]["card"] == live.card
    assert f"{broken} is damaged" in versions[broken.version]["error"]
    assert str(store.root) not in reply.text


def test_the_least_used_model_is_freed_but_never_the_default(make_client, store, tiny):
    client = make_client(max_models=3)
    for name in "abc":
        add_version(store, name, tiny)
    held = {
        name: weakref.ref(deployment(client).model(name).tagger.technique)
        for name in ("tiny", "a", "b", "a", "c")
    }
    assert {name for name, technique in held.items() if technique()} == {"tiny", "a", "c"}
    assert ask(client, model="b").json["model"]["name"] == "b"


def test_a_deleted_model_is_forgotten_unless_it_is_the_default(make_client, store, tiny):
    client = make_client()
    add_version(store, "other", tiny)
    assert ask(client, model="other").status_code == 200
    shutil.rmtree(store.root)
    deployment(client).refresh()
    assert (ask(client, model="other").status_code, ask(client).status_code) == (404, 200)
    assert scrape(client, "qner_reload_failing", kind="model") == 1


def test_the_names_file_is_used_reloaded_and_kept_when_broken(make_client, tmp_path, caplog):
    file = tmp_path / "names.csv"

    def answer(**options):
        deployment(client).refresh()
        reply = ask(client, "what is zorbex", **options).json
        return reply["template"], reply["model"]["names"]

    def write(text):
        file.write_text(text)
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    first = write("zorbex,ORG\n")
    client = make_client(names=file)
    assert answer() == ("what is ORG", first)
    assert answer(names=[{"text": "Zorbex", "label": "LOC"}]) == ("what is LOC", first)

    second = write("Zorbex,person\n")
    assert answer() == ("what is PER", second)
    assert scrape(client, "qner_names_info") == scrape(client, "qner_names_info", checksum=second)

    write("zorbex,ORG\nacme,SHOP\n")
    assert answer() == answer() == ("what is PER", second)
    assert caplog.text.count("names.csv, line 2") == 1
    with pytest.raises(DataError, match="line 2"):
        make_client(names=file)
    file.unlink()
    assert answer() == ("what is PER", second)
    assert scrape(client, "qner_reload_failing", kind="names") == 1

    write("zorbex,ORG\n")
    assert answer() == ("what is ORG", first)
    assert scrape(client, "qner_reload_failing") == 0
