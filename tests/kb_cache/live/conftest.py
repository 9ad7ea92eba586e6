import pytest

from tests.kb_cache.live.servers import TRIPLES, Virtuoso


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory):
    server = Virtuoso(tmp_path_factory.mktemp("virtuoso"))
    try:
        server.load(TRIPLES)
        yield server
    finally:
        server.stop()
