"""Models that turn text into vectors, for search by meaning. All of this is optional, and loaded only when used."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, Protocol

from sitegraph.errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

type Vectors = NDArray[np.float32]


class ModelName(NamedTuple):
    model: str
    url: str
    """The base address of an OpenAI-compatible endpoint. Empty for a model that runs on this machine."""


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""


@cache
def load_embedder(name: ModelName) -> Embedder:
    needed = ["numpy"] if name.url else ["numpy", "onnxruntime", "tokenizers", "huggingface_hub"]
    if not all(map(find_spec, needed)):
        raise UsageError("Embeddings need an extra. Run `pip install '.[embed]'` in sitegraph's folder.")
    if name.url:
        from sitegraph.embed.endpoint import Endpoint

        return Endpoint(name.url, name.model)
    from sitegraph.embed.local import LocalModel

    return LocalModel(name.model)
