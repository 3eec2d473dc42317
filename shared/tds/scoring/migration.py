"""Reading model files of version 1, whose results depend on constants that they do not hold."""

import numpy as np

from .archive import Reader, Record
from .component import Component
from .contents import LinearModel, ModelContents
from .generative.factors import Generative, load_distributions
from .lists.features import ListFeatures
from .lstm.network import LstmNetwork
from .sparse.weights import SparseFeatures

_LISTS = {"floor": -40.0, "consensus": {"consensus": 1.0, "broad consensus": 0.3}}
_NETWORK = {"forms": ["word", "rare", "shape", "suffix", "tag"], "layers": 2}


def read_version_1(header: Record, archive: Reader) -> ModelContents:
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
            components.append(LstmNetwork.load(record, archive.inside("network")))
        weights = tuned["dense"] | dict.fromkeys(sparse.features, 1.0)
        fitted["tuned"] = LinearModel(tuple(components), weights, tuned["sharpness"])
    return ModelContents(generative, header["sentences"], fitted, header["tuning"])
