"""Finding a pretrained encoder, on the Hugging Face hub or in a folder."""

import os
from dataclasses import dataclass
from typing import Any

import orjson
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from tds.core.errors import ModelError
from tds.core.hub import from_hub
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.encoder.subwords import SpecialTokens

_LONGEST_WINDOW = 512
_MOST_WEIGHTS = 500_000_000
_EXAMPLE = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Pretrained:
    """An encoder, its tokenizer as JSON text, and how many pieces it reads at once."""

    module: Any
    tokenizer: str
    special_tokens: SpecialTokens
    window: int

    @property
    def architecture(self) -> dict[str, Any]:
        """Its configuration, without where it came from."""
        config = orjson.loads(self.module.config.to_json_string(use_diff=False))
        return {name: value for name, value in config.items() if not name.startswith("_")}


def load_pretrained(name: str, layers: int | None = None) -> Pretrained:
    """With its first so many `layers`. No code that comes with a model is run."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    wrong_kind = ModelError(
        f"{name} is not a BERT- or RoBERTa-like encoder with a fast tokenizer; try {_EXAMPLE}"
    )

    def load(kind: Any, **how: Any) -> Any:
        return from_hub(
            lambda token: kind.from_pretrained(name, token=token, trust_remote_code=False, **how)
        )

    try:
        config = load(transformers.AutoConfig)
        if config.is_encoder_decoder or config.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
            raise wrong_kind
        _keep_layers(config, layers)
        # On a CPU, dropout inside attention is slow, and so is the fused kernel in bfloat16.
        config.attention_probs_dropout_prob = config.attention_dropout = 0.0
        tokenizer = load(transformers.AutoTokenizer)
        module = load(
            transformers.AutoModel, config=config, dtype="float32", attn_implementation="eager"
        )
    except ModelError:
        raise
    except Exception as error:  # The hub, its client and each file's reader have their own kinds.
        raise ModelError(_why_not(name, error)) from error
    if (weights := module.num_parameters()) > _MOST_WEIGHTS:
        raise ModelError(
            f"{name} has {weights:,} weights, and an ONNX graph holds {_MOST_WEIGHTS:,}; use "
            f"fewer --layers, or a smaller encoder"
        )
    special_tokens = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id
    if None in special_tokens or not tokenizer.is_fast:
        raise wrong_kind
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{name} has no tokenizer files; save the tokenizer beside the weights")
    window = min(_LONGEST_WINDOW, config.max_position_embeddings - 2)  # RoBERTa skips two.
    return Pretrained(
        module, tokenizer.backend_tokenizer.to_str(), SpecialTokens(*special_tokens), window
    )


def pretrained_of(base: Encoder, layers: int | None) -> Pretrained:
    """A parser's encoder, as yet without its weights."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    config = transformers.AutoConfig.for_model(**base.architecture)
    _keep_layers(config, layers)
    module = transformers.AutoModel.from_config(  # type: ignore[no-untyped-call]
        config, dtype="float32", attn_implementation="eager", trust_remote_code=False
    )
    return Pretrained(module, base.tokenizer, base.special_tokens, base.window)


def _keep_layers(config: Any, layers: int | None) -> None:
    if layers and layers > config.num_hidden_layers:
        raise ModelError(
            f"the encoder has only {config.num_hidden_layers} layers, and not {layers}"
        )
    config.num_hidden_layers = layers or config.num_hidden_layers


def _why_not(name: str, error: BaseException) -> str:
    detail = str(error).partition("\n")[0][:300]
    if os.path.isdir(name):
        return f"the folder {name} holds no encoder that `save_pretrained` wrote: {detail}"
    if "403" in detail:
        return f"cannot fetch {name}: the hub or a proxy refused it (403)"
    if "connect" in f"{type(error).__name__} {detail}".lower():
        return (
            f"cannot reach the Hugging Face hub for {name}; check the network and HF_ENDPOINT, or "
            "download the encoder elsewhere and give its folder"
        )
    return (
        f"{name} is neither a folder nor an encoder that the Hugging Face hub gives us; check its "
        f"spelling (as in {_EXAMPLE}), and set HF_TOKEN if it is private: {detail}"
    )
