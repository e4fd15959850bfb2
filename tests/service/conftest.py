import pytest
from serving import add_version, serve

from qner.service import Settings, create_app
from qner.store import Store


@pytest.fixture
def make_client(store):
    def make(**settings):
        return create_app(Settings(models=store.root, model="tiny", **settings)).test_client()

    return make


@pytest.fixture(scope="session")
def shared_store(tmp_path_factory, tiny):
    """For tests that change no model."""
    store = Store(tmp_path_factory.mktemp("models"))
    add_version(store, "tiny", tiny)
    return store


@pytest.fixture(scope="session")
def client(shared_store):
    settings = Settings(models=shared_store.root, model="tiny", access_log=False)
    return create_app(settings).test_client()


@pytest.fixture(scope="module")
def live(shared_store):
    """A real server with one worker and the default limits."""
    with serve("--models", shared_store.root, "--model", "tiny") as server:
        yield server
