import pytest
from browsing import browser, page  # noqa: F401

from qner.entities import Example
from qner.formats import write_examples
from qner.training.annotation.project import Project
from qner.training.annotation.recipe import Recipe
from qner.training.fingerprints import fingerprint
from qner.training.golden import drop_golden


@pytest.fixture(scope="session")
def distinct(examples):
    return list({fingerprint(e.text): e for e in drop_golden(examples)}.values())


@pytest.fixture
def golden(distinct):
    return distinct[::4]


@pytest.fixture
def known(distinct):
    return [example for i, example in enumerate(distinct) if i % 4]


@pytest.fixture
def write(tmp_path):
    def write(name, examples):
        path = tmp_path / name
        path.write_text("".join(write_examples(examples, "jsonl")), "utf-8")
        return path

    return write


@pytest.fixture
def make_project(tmp_path, golden):
    """A project whose first slice has the given suggestions, and needs no training to make."""

    def make_project(offered, queued=()):
        offered = [Example(e) if isinstance(e, str) else e for e in offered]
        folder = tmp_path / "project"
        folder.mkdir()
        recipe = Recipe(features="paper", order="file", slice=len(offered))
        texts = [*(example.text for example in offered), *queued]
        project = Project.create(folder, recipe, texts, golden=golden)
        project.close_round(None, {id: spans for id, (_, spans) in enumerate(offered, 1)})
        return project

    return make_project
