"""A folder of models laid over the shipped ones, and which version of each is live."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qner.artifacts import MANIFEST, SHIPPED, Artifact, write_artifact
from qner.errors import ArtifactError, QnerError, UnknownModelError
from qner.files import write_atomically
from qner.tagger import Tagger

# The versions of a name that have been live, one a line. The last is live now.
LIVE = "live.txt"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise QnerError(
            f"{name!r} cannot name a model. Use up to 64 letters, digits, dots, dashes and "
            "underscores, and begin with a letter or digit."
        )


class Store:
    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(root or os.environ.get("QNER_MODELS") or "models").absolute()
        self._roots = list(dict.fromkeys([self.root.resolve(), SHIPPED.resolve()]))

    def names(self) -> list[str]:
        folders = {folder.name for root in self._roots for folder in _folders(root)}
        return sorted(name for name in folders if self.versions(name))

    def versions(self, name: str) -> dict[str, Artifact]:
        """Every version of `name`, oldest first."""
        roots = reversed(self._roots) if _NAME.fullmatch(name) else ()
        found = {folder.name: folder for root in roots for folder in _folders(root / name)}
        return {
            version: Artifact(folder)
            for version, folder in sorted(found.items())
            if (folder / MANIFEST).exists() or (folder.parent / LIVE).exists()
        }

    def live(self, name: str) -> str:
        """The version that a bare name means. Until one is chosen, that is the oldest."""
        versions = self._known(name)
        for root in self._roots:
            if history := _history(root / name):
                return history[-1]
        return next(iter(versions))

    def resolve(self, reference: str) -> Artifact:
        """The artifact that `name` or `name@version` means. It is never taken for a path."""
        name, pinned, version = reference.partition("@")
        versions = self._known(name)
        if not pinned:
            version = self.live(name)
        if version in versions:
            return versions[version]
        error = UnknownModelError if pinned else ArtifactError
        raise error(
            f"Model {name!r} has no version {version[:64]!r}"
            f"{'' if pinned else f', which its {LIVE} names'}. Choose from: {', '.join(versions)}."
        )

    def find(self, model: str | os.PathLike[str]) -> Artifact:
        """As `resolve`, or else the artifact at a path, or the live one of the name at a path."""
        path = Path(model)
        if isinstance(model, str) and (
            model.partition("@")[0] in self.names() or not path.is_dir()
        ):
            return self.resolve(model)
        if (path / MANIFEST).exists():
            return Artifact(path)
        if (path / LIVE).exists():
            return Store(path.resolve().parent).resolve(path.resolve().name)
        raise UnknownModelError(f"{path} holds no model. Give a folder that has a {MANIFEST}.")

    def add(self, name: str, tagger: Tagger, *, facts: Mapping[str, Any], card: str) -> Artifact:
        """Store a new version. It is live at once only if the name is new."""
        check_name(name)
        if self.versions(name) and not any(_history(root / name) for root in self._roots):
            self._write_history(name, [self.live(name)])
        is_new = not self.versions(name)
        artifact = write_artifact(self.root, name, tagger, facts=facts, card=card)
        if is_new:
            self._write_history(name, [artifact.version])
        return artifact

    def promote(self, name: str, version: str) -> None:
        """Make a version live. Whether it deserves to be is the caller's concern."""
        self.resolve(f"{name}@{version}")
        history = _history(self.root / name)
        if history[-1:] != [version]:
            self._write_history(name, [*history, version])

    def previous(self, name: str) -> Artifact:
        """What `rollback` would make live: the version before, and in the end the shipped one."""
        self._known(name)
        history = [v for root in reversed(self._roots) for v in _history(root / name)]
        if len(history) < 2 or not _history(self.root / name):
            raise QnerError(
                f"Model {name!r} has no earlier live version. Use `qner models promote`."
            )
        return self.resolve(f"{name}@{history[-2]}")

    def rollback(self, name: str) -> None:
        self.previous(name)
        self._write_history(name, _history(self.root / name)[:-1])

    def _known(self, name: str) -> dict[str, Artifact]:
        if versions := self.versions(name):
            return versions
        raise UnknownModelError(
            f"There is no model {name[:64]!r}. Choose from: {', '.join(self.names())}."
        )

    def _write_history(self, name: str, history: list[str]) -> None:
        write_atomically(self.root / name / LIVE, "".join(f"{v}\n" for v in history).encode())


def _folders(parent: Path) -> list[Path]:
    children = parent.iterdir() if parent.is_dir() else ()
    return [child for child in children if _NAME.fullmatch(child.name) and child.is_dir()]


def _history(folder: Path) -> list[str]:
    path = folder / LIVE
    return path.read_text("utf-8-sig", "replace").split() if path.exists() else []
