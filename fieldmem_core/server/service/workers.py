"""The processes that serve. With several, a supervisor replaces any that dies."""

import multiprocessing
import signal
import socket
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from multiprocessing.process import BaseProcess

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from fieldmem_core import FieldMemory
from fieldmem_core.server.service.app import application

_SHUTDOWN_SECONDS = 30  # that requests under way are waited for
_SILENT_SECONDS = 30  # after which a worker counts as hung; one that is starting may take most of that
_KEEP_ALIVE_SECONDS = 75  # longer than proxies keep an idle connection, so that they close it and not we
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s [%(process)d] %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}


def run(
    open_memory: Callable[[], FieldMemory],
    listening: socket.socket,
    *,
    workers: int,
    origins: Collection[str],
    rate: float,
) -> None:
    """Serve until SIGTERM or Ctrl+C. `open_memory` is pickled, and called once in each worker."""
    config = uvicorn.Config(
        partial(_open_application, open_memory, origins, rate),
        factory=True,
        workers=workers,
        lifespan="on",
        ws="none",
        log_config=_LOGGING,
        access_log=False,  # a query string names a user
        server_header=False,
        proxy_headers=False,  # nothing depends on a client's address
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=_SILENT_SECONDS,
    )
    if workers > 1:
        _Supervisor(config, [listening]).run()
        return
    # Uvicorn raises the signal again after its shutdown. Here either is the usual way to end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listening])


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """While we hold a worker's end of its pipe, a ping does not notice its death, and waits on."""
        for worker in self.processes:
            worker.child_conn.close()
        super().keep_subprocess_alive()

    def terminate_all(self) -> None:
        """With our copy of the socket open, new connections would hang, and not go to another machine."""
        for each in self.sockets:
            each.close()
        super().terminate_all()


def _open_application(
    open_memory: Callable[[], FieldMemory], origins: Collection[str], rate: float
) -> FastAPI:
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=(supervisor,), daemon=True).start()
    return application(open_memory(), origins, rate)


def _end_with(supervisor: BaseProcess) -> None:
    """A worker whose supervisor was killed would otherwise keep the port from the next."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)
