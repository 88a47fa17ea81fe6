import pytest

from tests.predictors.server.servers import run_server


@pytest.fixture(scope="session")
def address(span_archive):
    with run_server(span_archive) as (address, _):
        yield address


@pytest.fixture(scope="session")
def english_address():
    """The address of a bundled model, which has frame files' descriptions and checks languages."""
    with run_server("en-small") as (address, _):
        yield address
