import gzip
import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from qner.entities import LABELS
from qner.formats import read_examples
from qner.training import fetching
from qner.training.golden import WRITTEN_GOLDEN

FILES = {
    "latin": ("latin-1", b"1 Who is  Ren\xe9 Quill ?\n"),
    "json": ("json", rb'{"q": "is \"Zorbex\"\n in Z\u00fcrn \ud83d\ude00"}'),
    "packed": ("utf-8", gzip.compress("7\twhy’s that\n".encode())),
}
POINTERS = {
    "train/mixed.tsv": "json\t7\t48\t4:10:ORG 15:19:LOC\npacked\t2\t14\t-\nlatin\t2\t22\t-\n",
    "golden/small.tsv": "latin\t2\t22\t7:17:PER\n",
}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.server.silent:
            self.rfile.read(1)
        elif (content := self.server.files.get(self.path)) is None:
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: self.server.cut])

    def log_message(self, *args):
        pass


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A server of made-up files, and a collection that points at nothing else."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.asked, server.cut, server.silent = [], None, False
    server.files = {f"/{id}": content for id, (_, content) in FILES.items()}
    server.files |= {f"/mirror{path}.gz": gzip.compress(c) for path, c in server.files.items()}
    manifest = [
        {
            "id": id,
            "source": "made_up",
            "url": f"{server.url}/{id}",
            "sha256": hashlib.sha256(content).hexdigest(),
            "size": len(content),
            "gunzip": id == "packed",
            "decode": decode,
        }
        for id, (decode, content) in FILES.items()
    ]
    collection = tmp_path / "collection"
    for name, rows in POINTERS.items():
        (collection / name).parent.mkdir(parents=True)
        (collection / name).write_text("file\tfrom\tto\tspans\n" + rows)
    (collection / "manifest.json").write_text(json.dumps(manifest))
    monkeypatch.setattr(fetching, "COLLECTION", collection)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("QNER_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(run, publisher, tmp_path):
    return lambda *args: run("data", "fetch", "--out", tmp_path / "data", *args)


def written(tmp_path):
    folders = tmp_path / "data", tmp_path / "cache"
    return sorted(path.name for folder in folders for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("mirrored", [False, True])
def test_texts_and_spans_are_rebuilt(fetch, publisher, tmp_path, mirrored):
    assert fetch(*["--mirror", f"{publisher.url}/mirror/"] * mirrored).exit_code == 0
    assert read_examples(tmp_path / "data/train/mixed.jsonl").examples == [
        ('is "Zorbex" in Zürn 😀', ((4, 10, "ORG"), (15, 19, "LOC"))),
        ("why’s that", ()),
        ("Who is René Quill ?", ()),
    ]
    assert json.loads((tmp_path / "data/golden/small.jsonl").read_bytes()) == {
        "text": "Who is René Quill ?",
        "entities": [{"start": 7, "end": 17, "label": "PER"}],
        "source": "made_up",
        "origin": ["latin", 2, 22],
    }
    assert (tmp_path / "data/golden/written.xml.txt").read_bytes() == WRITTEN_GOLDEN.read_bytes()
    assert [path.startswith("/mirror") for path in publisher.asked] == [mirrored] * len(FILES)


def test_only_the_chosen_sets_are_fetched(fetch, publisher, tmp_path):
    assert "Choose from: train, golden, mixed, small, written" in fetch("small", "smal").output
    assert not publisher.asked
    fetch("small")
    assert written(tmp_path) == ["latin.gz", "small.jsonl"]


def test_the_cache_is_used_unless_it_is_damaged(fetch, publisher, tmp_path):
    fetch()
    (tmp_path / "cache/qner/upstream/json.gz").write_bytes(gzip.compress(b"x" * 99))
    publisher.asked.clear()
    assert fetch().exit_code == 0
    assert publisher.asked == ["/json"]


def test_a_cache_serves_as_a_mirror(fetch, publisher, tmp_path):
    fetch()
    copy = shutil.move(tmp_path / "cache/qner/upstream", tmp_path / "copy")
    publisher.asked.clear()
    assert fetch("--mirror", copy.as_uri()).exit_code == 0
    assert not publisher.asked


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"files": {"/latin": FILES["latin"][1].upper()}}, "does not match its checksum"),
        ({"files": {"/latin": FILES["latin"][1] + b"more"}}, "does not match its checksum"),
        ({"files": {}}, "404"),
        ({"cut": 9}, "gave 9 of its 23 bytes"),
        ({"silent": True}, "timed out"),
    ],
)
def test_a_bad_download_is_explained_and_leaves_nothing(fetch, publisher, tmp_path, fault, message):
    vars(publisher).update(fault)
    result = fetch("small", "--timeout", 0.1 if publisher.silent else 30)
    assert result.exit_code == 2
    assert f"{publisher.url}/latin" in result.output
    assert message in result.output
    assert written(tmp_path) == []


@pytest.mark.parametrize("fault", [{"cut": 20}, {"files": {"/mirror/latin.gz": b"<html>"}}])
def test_a_bad_mirror_is_explained_and_leaves_nothing(fetch, publisher, tmp_path, fault):
    vars(publisher).update(fault)
    assert "Cannot download" in fetch("small", "--mirror", f"{publisher.url}/mirror").output
    assert publisher.asked == ["/mirror/latin.gz"]
    assert written(tmp_path) == []


def test_corrections_are_not_overwritten(fetch, tmp_path):
    fetch("small")
    path = tmp_path / "data/golden/small.jsonl"
    original = path.read_bytes()
    path.write_bytes(corrected := original.replace(b"PER", b"ORG"))
    assert "--force" in fetch("small").output
    assert path.read_bytes() == corrected
    fetch("small", "--force")
    assert path.read_bytes() == original


def test_every_carried_pointer_leads_into_a_pinned_file():
    manifest = fetching.read_manifest()
    sets = [path for path in fetching.choose_sets() if path.suffix == ".tsv"]
    pointers = [pointer for path in sets for pointer in fetching.read_pointers(path)]
    assert len(pointers) == 71_604 + 2_788
    assert {pointer.file for pointer in pointers} == set(manifest)
    assert all(p.stop <= manifest[p.file].size or manifest[p.file].gunzip for p in pointers)
    assert {span.split(":")[2] for pointer in pointers for span in pointer.spans} == {*LABELS}
