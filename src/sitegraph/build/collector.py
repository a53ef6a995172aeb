"""A build makes millions of small objects and next to no cycles, so frequent garbage collections are wasted."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

WHILE_READING = 200_000
WHILE_RESOLVING = 20_000_000
"""All that is made then stays alive until the graph is written."""


@contextmanager
def collecting_after(allocations: int) -> Iterator[None]:
    """A program that has turned the collector off, or down further, keeps its choice."""
    before = gc.get_threshold()[0]
    if not 0 < before < allocations:
        yield
        return
    gc.set_threshold(allocations)
    try:
        yield
    finally:
        gc.set_threshold(before)
