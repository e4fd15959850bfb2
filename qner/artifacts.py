"""The stored form of a model: an immutable, checksummed folder of plain arrays."""

import hashlib
import io
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import orjson

import qner.models
from qner.errors import ArtifactError
from qner.files import atomic
from qner.lexicon import Lexicon
from qner.tagger import Calibration, Tagger
from qner.techniques import Weights

FORMAT = 1
MANIFEST = "manifest.json"
CARD = "card.md"
SHIPPED = Path(qner.models.__file__).parent
# Lexicons are large, so the models of a store share them, each in a folder named by its digest.
LEXICONS = "_lexicons"
# They share them in memory too, and so do workers with the master that they were forked from.
_lexicons: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


class Artifact:
    """The folder `NAME/VERSION`. Nothing in it is read before its checksum has been checked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.name, self.version = folder.absolute().parent.name, folder.absolute().name

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        try:
            manifest = orjson.loads((self.folder / MANIFEST).read_bytes())
            checksum, format = manifest.pop("checksum"), manifest["format"]
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._damaged(MANIFEST, "is missing or unreadable") from error
        if checksum != _json_digest(manifest):
            raise self._damaged(MANIFEST, "does not match its checksum")
        if format != FORMAT:
            raise ArtifactError(
                f"Model {self} is in format {format}, and this qner reads {FORMAT}. Upgrade qner."
            )
        return manifest

    @property
    def card(self) -> str:
        return self._checked(self.folder / CARD, self.manifest["files"][CARD]).read_text("utf-8")

    def load(self) -> Tagger:
        """Verify every file and read it. Once it is warm, the tagger needs its files no more."""
        manifest = self.manifest
        arrays = self._read(self.folder, manifest["files"])
        lexicons = {
            digest: _lexicons.setdefault(
                digest, Lexicon(self._read(self._lexicon_folder(digest), files))
            )
            for digest, files in manifest["lexicons"].items()
        }

        def unpack(node: dict[str, Any]) -> Weights:
            return Weights(
                node["kind"],
                node["params"],
                {name: arrays[stored] for name, stored in node["arrays"].items()},
                lexicons[node["lexicon"]] if node["lexicon"] else Lexicon.empty(),
                tuple(map(unpack, node["parts"])),
            )

        weights, calibration = unpack(manifest["model"]), Calibration(**manifest["calibration"])
        return Tagger(weights, calibration, name=manifest["name"], version=manifest["version"])

    def _lexicon_folder(self, digest: str) -> Path:
        own, shipped = (root / LEXICONS / digest for root in (self.folder.parent.parent, SHIPPED))
        return shipped if shipped.is_dir() and not own.is_dir() else own

    def _read(self, folder: Path, checksums: Mapping[str, str]) -> dict[str, np.ndarray]:
        arrays = {}
        for name, checksum in checksums.items():
            path = self._checked(folder / name, checksum)
            if path.suffix == ".npy":
                arrays[path.stem] = np.load(path)
            elif name != CARD:  # A network is read only when it is first needed.
                arrays[name] = np.asarray(np.memmap(path, np.uint8, mode="r"))
        return arrays

    def _checked(self, path: Path, checksum: str) -> Path:
        shown = path.name if path.parent == self.folder else "/".join(path.parts[-3:])
        try:
            with path.open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise self._damaged(shown, f"cannot be read ({error.strerror})") from error
        if found != checksum:
            raise self._damaged(shown, "does not match its checksum")
        return path

    def _damaged(self, file: str, fault: str) -> ArtifactError:
        return ArtifactError(
            f"Model {self} is damaged: {file} {fault}. Restore it, or use another version."
        )


def write_artifact(
    root: Path, name: str, tagger: Tagger, *, facts: Mapping[str, Any], card: str
) -> Artifact:
    """Store `tagger` as a new version. `facts` go into the manifest: its data, seed and scores."""
    files = {CARD: card.encode()}
    lexicons: dict[str, dict[str, str]] = {}

    def pack(weights: Weights, prefix: str) -> dict[str, Any]:
        files.update(_arrays_to_files(weights.arrays, prefix))
        return {
            "kind": weights.kind,
            "params": dict(weights.params),
            "arrays": {name: prefix + name for name in weights.arrays},
            "lexicon": _write_lexicon(root, weights.lexicon, lexicons),
            "parts": [pack(part, f"{prefix}{i}-") for i, part in enumerate(weights.parts)],
        }

    now = datetime.now(UTC)
    version = f"{now:%Y%m%d-%H%M%S-%f}"
    manifest = {
        "format": FORMAT,
        "name": name,
        "version": version,
        "created": now.isoformat(timespec="seconds"),
        **facts,
        "model": pack(tagger.weights, ""),
        "calibration": tagger.calibration._asdict(),
        "files": _checksums(files),
        "lexicons": lexicons,
    }
    manifest["checksum"] = _json_digest(manifest)
    files[MANIFEST] = orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    _write_folder(root / name / version, files)
    return Artifact(root / name / version)


def _write_lexicon(root: Path, lexicon: Lexicon, written: dict[str, dict[str, str]]) -> str | None:
    """A store keeps its own copy, so its models outlive the release that they were trained with."""
    if lexicon.is_empty:
        return None
    files = _arrays_to_files(lexicon.arrays)
    checksums = _checksums(files)
    digest = _json_digest(checksums)[:16]
    written[digest] = checksums
    if not (root / LEXICONS / digest).is_dir():
        _write_folder(root / LEXICONS / digest, files)
    return digest


def _arrays_to_files(arrays: Mapping[str, np.ndarray], prefix: str = "") -> dict[str, bytes]:
    files = {}
    for name, array in arrays.items():
        if "." in name:
            files[prefix + name] = array.tobytes()
        else:
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            files[f"{prefix}{name}.npy"] = buffer.getvalue()
    return files


def _write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    with atomic(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def _checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def _json_digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()
