"""Reading model files of version 1, whose results depend on constants that they do not hold."""

import numpy as np

from .archive import Reader, Record
from .component import Component
from .contents import Contents, Recipe
from .generative.factors import Generative, load_distributions
from .lists.features import ListFeatures
from .lstm.network import Network
from .sparse.weights import SparseFeatures

_LISTS = {"floor": -40.0, "consensus": {"consensus": 1.0, "broad consensus": 0.3}}
_NETWORK = {"forms": ["word", "rare", "shape", "suffix", "tag"], "layers": 2}


def read_version_1(header: Record, archive: Reader) -> Contents:
    """Its one tuned scorer always has the same components, and no weight for the sparse ones."""
    vocabulary = np.frombuffer(archive.data("vocabulary"), "<u8")
    generative = Generative(vocabulary, load_distributions(header["steps"], archive))
    fitted = {}
    if tuned := header["tuned"]:
        sparse = SparseFeatures.load(tuned, archive)
        components: list[Component] = [
            ListFeatures.load(tuned | _LISTS, archive),
            generative,
            sparse,
        ]
        if tuned["network"]:
            record = {"shapes": tuned["network"], **_NETWORK}
            components.append(Network.load(record, archive.inside("network")))
        weights = tuned["dense"] | dict.fromkeys(sparse.parts, 1.0)
        fitted["tuned"] = Recipe(tuple(components), weights, tuned["sharpness"])
    return Contents(generative, header["sentences"], fitted, header["tuning"])
