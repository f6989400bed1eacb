"""Chroma on a server. Each index is a collection of its own, so that several stores can share a server."""

import math
import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from fieldmem_core.errors import BusyError, FieldMemError, StoreError
from fieldmem_core.store.chroma.base import CONFIGURATION, Chroma, isolated_settings
from fieldmem_core.store.sql.database import Database

_CONNECT_SECONDS = 3
_CALL_SECONDS = 30
_RETRY_AFTER_SECONDS = 5  # for this long after a failure, recalls search without the server


class ChromaServer(Chroma):
    """Connects on first use.

    `address` is a URL, which may hold `user:password@` or `:token@`, and `?tenant=&database=`.
    """

    def __init__(self, database: Database, address: str) -> None:
        super().__init__(database)
        parts = urlsplit(address)
        self._port = _port(parts)
        self._url = _url_without_credentials(parts)  # safe to show in errors
        self._headers = _authorization_headers(parts)
        self._place = {
            name: value for name, value in parse_qsl(parts.query) if name in ("tenant", "database")
        }
        self._client: Any = None
        # Holds the one collection that was last looked up or made, by the name of its index.
        self._collections: dict[str, Any] = {}
        self._last_failure = -math.inf

    def close(self) -> None:
        client = self._client
        self._client = None
        if client is not None:
            client.close()

    def _is_sound(self, name: str) -> bool:
        """Whether the server has the index. Its collection is kept for `_collection`, which saves a call."""
        from chromadb.errors import NotFoundError

        try:
            collection = self._connected().get_collection(_collection_name(name), embedding_function=None)
        except NotFoundError:
            return False
        self._collections = {name: collection}
        return True

    def _replace(self, before: Sequence[str], name: str) -> None:
        for old_name in before:
            if self._is_sound(old_name):
                self._connected().delete_collection(_collection_name(old_name))
        collection = self._connected().get_or_create_collection(_collection_name(name), **CONFIGURATION)
        self._collections = {name: collection}

    def _collection(self, name: str, *, writing: bool) -> nullcontext[Any]:
        return nullcontext(self._collections[name])

    def _connected(self) -> Any:
        if self._client is None:
            self._client = self._connect()
        return self._client

    def _connect(self) -> Any:
        import chromadb
        import httpx

        # Chroma's client has no setting for a timeout, and calls the server as it is made. So we first see
        # that the server answers, and afterwards set a timeout on the client's own HTTP session.
        api_url = f"{self._url}/api/v2"
        httpx.get(f"{api_url}/heartbeat", headers=self._headers, timeout=_CONNECT_SECONDS)
        client: Any = chromadb.HttpClient(
            host=api_url,
            port=self._port,
            ssl=self._url.startswith("https"),
            headers=self._headers,
            settings=isolated_settings(),
            **self._place,
        )
        client._server._session.timeout = httpx.Timeout(_CALL_SECONDS, connect=_CONNECT_SECONDS)
        return client

    @contextmanager
    def _alone(self, seconds: float) -> Iterator[None]:
        with self._database.lock("chroma", seconds), self._as_store_errors():
            yield

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if time.monotonic() - self._last_failure < _RETRY_AFTER_SECONDS:
            raise BusyError("The Chroma server has just failed.")
        with self._as_store_errors():
            yield

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except FieldMemError:
            raise
        except Exception as error:
            self._last_failure = time.monotonic()
            raise StoreError(
                f"The Chroma server at {self._url} failed, and will catch up later; nothing is lost: {error}"
            ) from error


def _collection_name(index_name: str) -> str:
    return f"fieldmem-{index_name}"


def _port(address: SplitResult) -> int:
    if address.port:
        return address.port
    return 443 if address.scheme == "https" else 80


def _url_without_credentials(address: SplitResult) -> str:
    """The server's URL, with its port written out and no final slash."""
    host = address.netloc.rpartition("@")[2]
    if not address.port:
        host += f":{_port(address)}"
    return f"{address.scheme}://{host}{address.path.rstrip('/')}"


def _authorization_headers(address: SplitResult) -> dict[str, str]:
    if not address.password:
        return {}
    password = unquote(address.password)
    if not address.username:  # a password alone is a token, which servers take in either header
        return {"Authorization": f"Bearer {password}", "x-chroma-token": password}
    credentials = f"{unquote(address.username)}:{password}"
    return {"Authorization": f"Basic {b64encode(credentials.encode()).decode()}"}
