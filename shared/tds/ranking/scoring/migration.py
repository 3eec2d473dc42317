"""Model files of earlier versions, in today's form. No other module knows of them."""

import numpy as np

from .archive import Reader, Record
from .component import Component
from .contents import LinearModel, ModelContents
from .encoder.output_layers import TREE_LAYERS
from .generative.factors import Generative, load_distributions
from .lists.features import ListFeatures
from .lstm.network import LstmNetwork
from .sparse.weights import SparseFeatures

_LISTS = {"floor": -40.0, "consensus": {"consensus": 1.0, "broad consensus": 0.3}}
_NETWORK = {"forms": ["word", "rare", "shape", "suffix", "tag"], "layers": 2}


def with_todays_fields(header: Record) -> Record:
    """An encoder of version 2 names neither its layers nor its architecture, and one of version 3
    has no calibration."""
    layers = [layer._asdict() for layer in TREE_LAYERS]
    lacking = {"output_layers": layers, "architecture": {}, "calibration": {}}
    components = header.get("components", ())
    return header | {
        "components": [lacking | c if c["kind"] == "encoder" else c for c in components]
    }


def read_version_1(header: Record, archive: Reader) -> ModelContents:
    """Its one tuned scorer always has the same components, and no weight for the sparse ones.
    Its results depend on constants that the file does not hold."""
    vocabulary = np.frombuffer(archive.data("vocabulary"), "<u8")
    generative = Generative(vocabulary, load_distributions(header["steps"], archive))
    fitted = {}
    if tuned := header["tuned"]:
        sparse = SparseFeatures.load(tuned, archive)
        lists = ListFeatures.load(tuned | _LISTS, archive)
        components: list[Component] = [lists, generative, sparse]
        if tuned["network"]:
            record = {"shapes": tuned["network"], **_NETWORK}
            components.append(LstmNetwork.load(record, archive.inside("network")))
        weights = tuned["dense"] | dict.fromkeys(sparse.features, 1.0)
        fitted["tuned"] = LinearModel(tuple(components), weights, tuned["sharpness"])
    return ModelContents(generative, header["sentences"], fitted, header["tuning"])
