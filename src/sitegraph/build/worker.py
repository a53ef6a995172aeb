"""A worker process. It answers jobs on its standard streams, and so ends with its parent however that ends."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import Any

from sitegraph.build.collector import WHILE_READING
from sitegraph.errors import PageError

SIZE_BYTES = 8


def attempt(job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """The job's result, or the `PageError` that it ended in."""
    try:
        return job(*arguments)
    except PageError as error:
        return error
    except Exception as error:  # noqa: BLE001 - One bad page never ends a build, even by a fault of ours.
        return PageError("unreadable", f"{type(error).__name__}: {error}")


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(SIZE_BYTES) + data


def serve() -> None:
    # Ctrl-C goes to the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(WHILE_READING)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    try:
        while size := requests.read(SIZE_BYTES):
            replies.write(frame(attempt(*pickle.loads(requests.read(int.from_bytes(size))))))
            replies.flush()
    except BrokenPipeError, EOFError, pickle.UnpicklingError:
        pass
    os._exit(0)
