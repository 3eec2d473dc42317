"""Tiny encoders with random weights, made on the spot so that no network is needed."""

import tds
from support.lists import TREEBANK


def with_subjects(tree):
    return tree.replace("(S (NP ", "(S (NP-SBJ ")


def make_encoder(folder, kind="bert", layers=1, **settings):
    import tokenizers
    import torch
    import transformers

    words = [" ".join(tree.leaves()) for tree in tds.read_treebank(TREEBANK)]
    marks = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    if kind == "bert":
        letters = sorted(set("".join(words).lower()) - {" "})
        known = [*marks.values(), *sorted(set(" ".join(words).lower().split()) | set(letters))]
        known += [f"##{letter}" for letter in letters]
        tokenizer = tokenizers.BertWordPieceTokenizer({word: n for n, word in enumerate(known)})
    else:
        tokenizer = tokenizers.ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(
            words, 400, show_progress=False, special_tokens=[*marks.values()]
        )
    tokenizer.enable_truncation(8)  # As some on the hub have, which must not cut our words.
    whole = tokenizers.Tokenizer.from_str(tokenizer.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=whole, **marks).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=48,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
        pad_token_id=0,
        **settings,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
