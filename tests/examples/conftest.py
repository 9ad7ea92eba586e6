from tests.middleware.conftest import domain_cache, server, shared_models, start_server  # noqa: F401
