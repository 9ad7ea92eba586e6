from functools import cache

import pytest

from tests.middleware.serving import DOMAINS


@cache
def _engine(load, engine, model):
    from middleware.models import Models
    from middleware.speech import Recogniser
    from middleware.speech.settings import SpeechSettings

    return load(Recogniser(SpeechSettings(engine=engine, model=model), Models(), engine=object()), Models())


@pytest.fixture(scope="session")
def domain_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def shared_models(labeller, domain_cache, monkeypatch):
    """Pipelines use the real models, but load them once for the whole run."""
    from middleware.blas import SerialInterpreter
    from middleware.pipeline import Pipeline
    from middleware.speech import Recogniser

    load = Recogniser._load
    monkeypatch.setattr(Pipeline, "_load_interpreter", lambda self: SerialInterpreter(labeller))
    monkeypatch.setattr(
        Recogniser, "_load", lambda self, _: _engine(load, self.settings.engine, self.settings.model)
    )
    monkeypatch.setenv("ABOUTNESS_CACHE", str(domain_cache))


@pytest.fixture
def pipeline(shared_models):
    from aboutness import Pipeline

    with Pipeline(domains=DOMAINS) as pipeline:
        yield pipeline


@pytest.fixture
def start_server(shared_models):
    """`async with start_server(limits={...}, tokens={...})`: other keywords than tables go to [server]."""
    from middleware.configuration import load_settings
    from middleware.server.server import serve
    from middleware.settings import Settings

    def start(**values):
        tables = {key: values.pop(key) for key in Settings.model_fields if key in values}
        tables["speech"] = {"pause_s": 1} | tables.get("speech", {})  # the recording's commas end nothing
        return serve(load_settings(**{"domains": DOMAINS, "server": {"port": 0} | values} | tables))

    return start


@pytest.fixture
async def server(start_server):
    async with start_server(wyoming_port=0) as server:
        yield server
