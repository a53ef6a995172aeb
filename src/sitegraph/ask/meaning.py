"""How close in meaning each passage is to a question, by their embeddings."""

import math
from bisect import bisect_left

import numpy as np

from sitegraph.embed import ModelName, Vectors, load_embedder
from sitegraph.errors import ModelError
from sitegraph.store import vectors
from sitegraph.store.session import Session

STORED_AS = np.dtype("<f2")
_MOST_NOMINATED = 40
_FLOOR_RANK = 200


def unit_length(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
    return scaled


def page_vectors(session: Session) -> dict[str, bytes]:
    """The mean of each page's vectors, of unit length, in 32-bit floats."""
    width = vectors.width(session)
    sums: dict[str, Vectors] = {}
    for page, packed in vectors.by_page(session):
        own = np.frombuffer(packed, STORED_AS).astype(np.float32).reshape(-1, width).sum(axis=0)
        sums[page] = sums[page] + own if page in sums else own
    return {page: unit_length(total).astype(np.float32).tobytes() for page, total in sums.items()}


class VectorIndex:
    """A site's vectors, in memory unless the database can compare them."""

    def __init__(self, session: Session, state: tuple[str, str, int]) -> None:
        self.state = state
        self.name = ModelName(*state[:2])
        search = session.database.vector_search
        self.width = search.width(session) if search else 0
        """0 if there are none."""
        self._is_in_database = bool(self.width)
        rows = [] if self.width else vectors.load(session)
        self._ids = [passage for passage, _ in rows]
        self._values = np.frombuffer(b"".join([vector for _, vector in rows]), STORED_AS).astype(np.float32)
        sizes = np.array([len(vector) // STORED_AS.itemsize for _, vector in rows])
        self._starts = np.cumsum(sizes) - sizes
        self.width = self.width or math.gcd(*sizes.tolist())

    def cosines(self, session: Session, vector: Vectors) -> tuple[list[int], Vectors]:
        """The passages in order, and how near the nearest of each one's vectors is."""
        if self.width % len(vector):
            raise ModelError(f"{self.name.model} is not the model that it was. Build with --no-embed, then --embed.")
        if self._is_in_database and (search := session.database.vector_search):
            ids, cosines = search.cosines(session, vector.tolist())
            return ids, np.array(cosines, np.float32)
        by_window = self._values.reshape(-1, len(vector)) @ vector
        return self._ids, np.maximum.reduceat(by_window, self._starts // len(vector))


class Meaning:
    def __init__(self, question: str, index: VectorIndex, session: Session) -> None:
        self.name = index.name
        self._ids, cosines = index.cosines(session, unit_length(load_embedder(index.name).embed([question]))[0])
        self._cosines = cosines
        order = np.argsort(-cosines, kind="stable")
        self.nearest = [self._ids[row] for row in order[:_MOST_NOMINATED]]
        # Models differ in what cosine unrelated texts have, so each scale starts from this site's own.
        self._best, self._usual = float(cosines[order[0]]), float(cosines[order[len(order) // 2]])
        self._floor = max(float(cosines[order[min(_FLOOR_RANK, len(order) - 1)]]), self._usual)

    def standing(self, passage: int) -> float:
        """From 0 for an also-ran, to 1 for the nearest passage."""
        return self._scaled(passage, self._floor, self._best)

    def closeness(self, passage: int) -> float:
        """From 0 for an ordinary passage, to 1 for the question itself."""
        return self._scaled(passage, self._usual, 1.0)

    def _scaled(self, passage: int, low: float, high: float) -> float:
        row = bisect_left(self._ids, passage)
        if self._ids[row : row + 1] != [passage] or high <= low:
            return 0.0
        return max((float(self._cosines[row]) - low) / (high - low), 0.0)
