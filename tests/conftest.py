import pytest
from click.testing import CliRunner
from hypothesis import settings

from qner.cli import main
from qner.formats import parse_examples
from qner.store import Store
from qner.tagger import Tagger
from qner.training.cards import save
from qner.training.questions import written_questions
from qner.training.techniques import Settings, trainer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests may count on the tiny model to know these, whatever else it is trained on.
_KNOWN = b"""\
When did <PER>Marie Curie</PER> move to <LOC>Paris</LOC>?
Did <PER>Marie Curie</PER> like <LOC>Paris</LOC>?
Where is <LOC>Paris</LOC>?
Is it cold in <LOC>Paris</LOC>?
Who was <PER>Marie Curie</PER>?
"""


@pytest.fixture(scope="session")
def examples():
    return written_questions()[::30] + parse_examples(_KNOWN, source="known").examples


@pytest.fixture(scope="session")
def tiny(examples):
    return Tagger(trainer("crf")(examples, Settings()))


@pytest.fixture
def store(tmp_path, tiny, examples):
    store = Store(tmp_path / "models")
    save(store, "tiny", tiny, technique="crf", seed=0, data={"written": examples})
    return store


@pytest.fixture
def run(store):
    def run(*args, **options):
        runner = CliRunner(env={"QNER_MODELS": str(store.root)})
        return runner.invoke(main, [str(arg) for arg in args], catch_exceptions=False, **options)

    return run
