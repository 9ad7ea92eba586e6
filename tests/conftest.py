import pytest


@pytest.fixture(scope="session")
def encoder():
    from kb_cache.encoder import Encoder
    from middleware.models import Models

    return Encoder(Models(None).encoder())


@pytest.fixture(scope="session")
def pack():
    from kb_cache.pack import Pack

    return Pack()


@pytest.fixture(scope="session")
def labeller(pack, encoder):
    from topics.labeller import Labeller

    return Labeller(pack, encoder)
