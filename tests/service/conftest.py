import pytest

from tests.service.running import running


@pytest.fixture
def service(memory):
    with running(memory) as started:
        yield started


@pytest.fixture
def client(service):
    return service.client("ada")
