"""The service on a thread of this process, on loopback."""

import threading
from contextlib import ExitStack, contextmanager

import httpx
import uvicorn

from fieldmem_core.api.serving import tokens_of
from fieldmem_core.server.listening import LOOPBACK, address_of, listen
from fieldmem_core.server.service.app import application


class Service:
    def __init__(self, memory, url, held):
        self.url = url
        self.tokens = tokens_of(memory)
        # Plain HTTP needs no certificates, which take long to load.
        self.http = held.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60, verify=False))

    def client(self, *spaces, **scope):
        return Client(self.http, *self.tokens.create(spaces=spaces, **scope))


class Client:
    def __init__(self, http, token, secret):
        self.http = http
        self.token = token
        self.secret = secret
        self.headers = {"Authorization": f"Bearer {secret}"}

    def post(self, route, key=None, **body):
        headers = self.headers | ({"Idempotency-Key": key} if key else {})
        return self.http.post(f"/v1/{route}", json=body, headers=headers)

    def raw(self, content, path="/v1/memories"):
        return self.http.post(
            path, content=content, headers=self.headers | {"Content-Type": "application/json"}
        )

    def page(self, **query):
        return self.http.get("/v1/memories", params=query, headers=self.headers)

    def __call__(self, route, key=None, **body):
        response = self.post(route, key, **body)
        assert response.status_code == 200, response.text
        return response.json()


def failure(response):
    assert response.json().keys() == {"code", "message"}
    return response.status_code, response.json()["code"]


@contextmanager
def running(memory, origins=(), rate=10_000):
    """The memory stays open afterwards."""
    config = uvicorn.Config(
        application(memory, origins, rate), log_config=None, access_log=False, lifespan="off"
    )
    server = uvicorn.Server(config)
    with listen(LOOPBACK, 0) as listening:
        url = address_of(listening)
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()
        try:
            with ExitStack() as held:
                service = Service(memory, url, held)
                service.http.get("/health")
                yield service
        finally:
            server.should_exit = True
            thread.join()
