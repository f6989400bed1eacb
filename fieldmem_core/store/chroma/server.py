"""A Chroma server. Each index is a collection of its own, so that stores can share a server."""

import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import unquote, urlsplit

from fieldmem_core.errors import BusyError, FieldMemError, StoreError
from fieldmem_core.store.chroma.base import CONFIGURATION, Chroma
from fieldmem_core.store.sql.database import Database

_CONNECT_SECONDS, _CALL_SECONDS = 3, 30
_REST_SECONDS = 5  # after a failure, before a recall asks again


class ChromaServer(Chroma):
    def __init__(self, database: Database, address: str) -> None:
        super().__init__(database)
        url = urlsplit(address)
        self._port = url.port or (443 if url.scheme == "https" else 80)
        host = url.netloc.rpartition("@")[2] + ("" if url.port else f":{self._port}")
        self._url, self._headers = f"{url.scheme}://{host}{url.path.rstrip('/')}", {}
        if url.password:  # without a user's name, it is a token
            pair = f"{unquote(url.username or '')}:{unquote(url.password)}"
            basic = f"Basic {b64encode(pair.encode()).decode()}"
            self._headers["Authorization"] = basic if url.username else f"Bearer {pair[1:]}"
        self._client: Any = None
        self._found: dict[str, Any] = {}
        self._failed = -float("inf")

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()

    def _is_sound(self, name: str) -> bool:
        from chromadb.errors import NotFoundError

        try:
            self._found = {
                name: self._connected().get_collection(f"fieldmem-{name}", embedding_function=None)
            }
        except NotFoundError:
            return False
        return True

    def _replace(self, before: Sequence[str], name: str) -> None:
        for old in filter(self._is_sound, before):
            self._connected().delete_collection(f"fieldmem-{old}")
        self._found = {name: self._connected().get_or_create_collection(f"fieldmem-{name}", **CONFIGURATION)}

    def _collection(self, name: str, *, writing: bool) -> nullcontext[Any]:
        return nullcontext(self._found[name])

    def _connected(self) -> Any:
        if self._client is None:
            import chromadb
            import httpx

            # Chroma's client waits for ever, from its first call on, and has no setting for that.
            httpx.get(f"{self._url}/api/v2/heartbeat", headers=self._headers, timeout=_CONNECT_SECONDS)
            settings = chromadb.config.Settings(anonymized_telemetry=False)
            host = f"{self._url}/api/v2" if urlsplit(self._url).path else self._url
            client: Any = chromadb.HttpClient(
                host, self._port, self._url.startswith("https"), self._headers, settings
            )
            client._server._session.timeout = httpx.Timeout(_CALL_SECONDS, connect=_CONNECT_SECONDS)
            self._client = client
        return self._client

    @contextmanager
    def _alone(self, seconds: float) -> Iterator[None]:
        with self._database.lock("chroma", seconds), self._translated():
            yield

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if time.monotonic() - self._failed < _REST_SECONDS:
            raise BusyError("The Chroma server has just failed.")
        with self._translated():
            yield

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except FieldMemError:
            raise
        except Exception as error:
            self._failed = time.monotonic()
            raise StoreError(
                f"The Chroma server at {self._url} failed, and will catch up later; nothing is lost: {error}"
            ) from error
