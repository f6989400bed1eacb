"""Running a call that may hang. A pool's threads would keep the program from ending; a daemon does not."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def start(call: Callable[[], Result]) -> Future[Result]:
    """Run it on a thread of its own, with the caller's context variables.

    Wait on the future, with a timeout.
    """
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future
