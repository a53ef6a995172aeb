"""A server's worker process. It runs one task at a time, and ends when its parent does."""

import gc
import logging
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sitegraph.build.collector import WHILE_READING
from sitegraph.build.worker import SIZE_BYTES, frame
from sitegraph.errors import SitegraphError, StoreError
from sitegraph.logs import start_logging
from sitegraph.service.desk import Desk
from sitegraph.service.errors import WorkerError


def serve() -> None:
    # Ending a worker is Ctrl-C to its task, so that a build saves what it has fetched.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(WHILE_READING)
    # Nothing that a library prints may get in among the replies.
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def receive() -> Any:
        return pickle.loads(requests.read(int.from_bytes(requests.read(SIZE_BYTES))))

    def send(kind: str, value: object) -> None:
        replies.write(frame((kind, value)))
        replies.flush()

    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError, KeyboardInterrupt):
        access, niceness = receive()
        if niceness and hasattr(os, "nice"):
            os.nice(niceness)
        desk = Desk(access, lambda event: send("event", event))
        while True:
            send(*_attempt(desk, *receive()))
    os._exit(0)


def _attempt(
    desk: Desk, only: frozenset[str] | None, task: Callable[..., object], arguments: tuple[object, ...]
) -> tuple[str, object]:
    try:
        desk.refresh(only)
        return "result", task(desk, *arguments)
    except SitegraphError as error:
        return "error", error
    except BrokenPipeError:
        raise
    except OSError as error:
        return "error", StoreError(f"The server cannot use a file: {error.strerror or error}.")
    except Exception as error:  # One request never ends the server, even by a fault of ours.
        start_logging(desk.settings)
        logging.getLogger("sitegraph").exception("A task failed")
        return "error", WorkerError(f"sitegraph failed with {type(error).__name__}. The server's log has the details.")
