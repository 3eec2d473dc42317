"""The attributes of a batch's words, nodes and blocks, from which events take their columns."""

from functools import cached_property, lru_cache, partial

import numpy as np

from tds.conversion.words import ADJECTIVE, ADVERB, AUXILIARY_TAGS, CATEGORY_NAMES, labels
from tds.core.arrays import Ints, Keys, KeyTable, hash_columns, offsets, owners, scramble, symbol
from tds.forest.packed_forest import PackedForest
from tds.forest.packing import CONJUNCTION, FUNCTIONAL, PUNCTUATION
from tds.forest.pairs import derived_category
from tds.syntax.spelling import canonical, rare_class, shape

from .columns import NOTHING, Attributes

_FORMS = ("word", "rare", "shape", "suffix")
_BEFORE_INFINITIVE = labels(
    "to do does did can could may might must shall should will would ca wo 'll ’ll"
)
_BEFORE_PARTICIPLE = labels("have has had having 've ’ve is are was were be been being")
_BETWEEN_VERBS = labels("not n't n’t also never then still therefore thus")
_BUCKETS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, *[8] * 10, 9])
SIGNED_BUCKETS = 19
_CATEGORIES = [f"{a}>{b}" for a in CATEGORY_NAMES for b in CATEGORY_NAMES]
_BLOCK_CATEGORIES = _CATEGORIES + [f"junction {pair}" for pair in _CATEGORIES]


def bucket(sizes: Ints) -> Ints:
    """Lengths, told apart finely when short and coarsely when long."""
    return _BUCKETS.take(np.abs(sizes), mode="clip")


def signed_bucket(distances: Ints) -> Ints:
    """Distances to the left and to the right, as numbers below `SIGNED_BUCKETS`."""
    return SIGNED_BUCKETS // 2 + np.sign(distances) * bucket(distances)


def _spellings(word: str) -> tuple[str, ...]:
    word = canonical(word)
    return word.lower(), rare_class(word), shape(word), "-" + word[-3:].lower()


@lru_cache(maxsize=1 << 15)
def _forms(word: str) -> bytes:
    return b"".join(symbol(text).to_bytes(8, "little") for text in _spellings(word))


def word_keys(words: list[str]) -> Keys:
    """For each word, the keys of its small-letter form, rare class, shape and suffix."""
    return np.frombuffer(b"".join(map(_forms, words)), "<u8").reshape(-1, len(_FORMS))


def auxiliary_tag(tag: str, words: list[str]) -> str:
    """The treebank's tag for the last of some words, which Charniak's parser tagged AUX or AUXG.

    >>> auxiliary_tag("AUX", ["they", "have"]), auxiliary_tag("AUX", ["may", "not", "have"])
    ('VBP', 'VB')
    """
    *before, word = (word.lower() for word in words)
    usual = "VBG" if tag == "AUXG" else AUXILIARY_TAGS.get(word, "VB")
    earlier = next((w for w in reversed(before) if w not in _BETWEEN_VERBS), "")
    if usual == "VBP" and earlier in _BEFORE_INFINITIVE:
        return "VB"
    if word in ("had", "got", "needed") and earlier in _BEFORE_PARTICIPLE:
        return "VBN"
    return usual


class BatchAttributes:
    """A batch as a model sees it. Words outside `vocabulary` are `known` by their rare class.

    `texts` maps the keys of labels and parts back to their text. With `keeps_names`, `names` does
    so for every key, for explanations.
    """

    def __init__(
        self, packed: PackedForest, vocabulary: KeyTable, keeps_names: bool = False
    ) -> None:
        self.packed = packed
        self.texts = {NOTHING: "none"}
        self.names = self.texts if keeps_names else None
        if keeps_names:
            self.symbols([text for word in packed.words for text in _spellings(word)])
        forms = dict(zip(_FORMS, word_keys(packed.words).T, strict=True))
        forms["known"] = forms["rare"].copy()
        frequent, _ = vocabulary.find(np.ascontiguousarray(forms["word"]))
        forms["known"][frequent] = forms["word"][frequent]
        self.label = self._labels()
        self.words = Attributes(
            {name: partial(np.ascontiguousarray, form) for name, form in forms.items()}
            | {"tag": self._first_best_tags}
        )
        self.nodes = Attributes(
            {name: partial(self._of_head, name, packed.node_head) for name in forms}
            | {
                "label": lambda: self.label,
                "tag": lambda: self.label.take(packed.node_head),
                "rule": self._rules,
                "length": lambda: bucket(packed.node_length),
                "first": lambda: self.words["known"].take(packed.node_start),
            }
        )
        self.blocks = Attributes(
            {name: partial(self._of_head, name, packed.block_head) for name in forms}
            | {
                "tag": lambda: self.label.take(packed.block_head),
                "cats": lambda: self.symbols(_CATEGORIES).take(packed.block_categories),
                "kind": self._kinds,
                "junction": lambda: packed.block_conjuncts > 0,
                "marker": partial(self._first_member, FUNCTIONAL),
                "functional": partial(self._members, FUNCTIONAL),
                "punctuation": partial(self._members, PUNCTUATION),
                "conjunctions": partial(self._members, CONJUNCTION),
                "length": lambda: bucket(packed.block_length),
                "frame": self._frames,
            }
        )

    def symbols(self, texts: list[str]) -> Keys:
        """The keys of some strings."""
        keys = [symbol(text) for text in texts]
        self.texts.update(zip(keys, texts, strict=True))
        return np.array(keys, np.uint64)

    def sequences(self, items: Keys, sizes: Ints) -> Keys:
        """One key for each consecutive run of items."""
        bounds = offsets(sizes)
        places = np.arange(len(items)) - np.repeat(bounds[:-1], sizes)
        running = np.zeros(len(items) + 1, np.uint64)
        np.cumsum(scramble(items + places.view(np.uint64)), out=running[1:])
        keys = np.diff(running.take(bounds)) + np.uint64(NOTHING)
        if self.names is not None:
            texts = [self.names[item] for item in items.tolist()]
            for key, start, end in zip(keys.tolist(), bounds, bounds[1:], strict=False):
                self.names.setdefault(key, " ".join(texts[start:end]))
        return keys

    def _labels(self) -> Keys:
        packed = self.packed
        keys = self.symbols(packed.labels).take(packed.node_label)
        for tag in {"AUX", "AUXG"}.intersection(packed.labels):
            for node in np.flatnonzero(packed.node_label == packed.labels.index(tag)):
                word = packed.node_start[node]
                start = max(packed.first_word[packed.word_sentence[word]], word - 3)
                keys[node] = self.symbols([auxiliary_tag(tag, packed.words[start : word + 1])])[0]
        return keys

    def _first_best_tags(self) -> Keys:
        """The tag of each word in the parser's own choice, whose leaves are the first rows."""
        leaves = np.flatnonzero(self.packed.node_arity == 0)
        _, first = np.unique(self.packed.node_start[leaves], return_index=True)
        return self.label[leaves[first]]

    def _of_head(self, form: str, heads: Ints) -> Keys:
        return self.words[form].take(self.packed.node_start.take(heads))

    def _rules(self) -> Keys:
        return self.sequences(self.label.take(self.packed.node_links.child), self.packed.node_arity)

    def _kinds(self) -> Keys:
        kinds = self.packed.block_categories + len(_CATEGORIES) * (self.packed.block_conjuncts > 0)
        return self.symbols(_BLOCK_CATEGORIES).take(kinds)

    def _frames(self) -> Keys:
        marked = self.packed.block_links.child
        marker, kind = self.blocks["marker"].take(marked), self.blocks["cats"].take(marked)
        derived = derived_category(self.packed.block_categories.take(marked))
        adverbial = ((derived == ADJECTIVE) | (derived == ADVERB)) & (marker != NOTHING)
        return self.sequences(np.where(adverbial, marker, kind), self.packed.block_arity)

    @cached_property
    def member_core(self) -> Ints:
        """The core of each item of `core_leaves`."""
        return owners(self.packed.core_size)

    @cached_property
    def member_position(self) -> Ints:
        """The word of each item of `core_leaves`."""
        return self.packed.node_start.take(self.packed.core_leaves)

    def _members(self, role: int) -> Keys:
        chosen = np.flatnonzero(self.packed.core_roles == role)
        sizes = np.bincount(self.member_core[chosen], minlength=len(self.packed.core_size))
        words = self.words["known"].take(self.member_position[chosen])
        return self.sequences(words, sizes).take(self.packed.block_core)

    def _first_member(self, role: int) -> Keys:
        chosen = np.flatnonzero(self.packed.core_roles == role)
        cores, first = np.unique(self.member_core[chosen], return_index=True)
        positions = np.full(len(self.packed.core_size), -1)
        positions[cores] = self.member_position[chosen[first]]
        return self.words["known"].take(positions).take(self.packed.block_core)

    @cached_property
    def core_extent(self) -> tuple[Ints, Ints]:
        """Each core's first and last word, punctuation aside."""
        chosen = np.flatnonzero(self.packed.core_roles != PUNCTUATION)
        cores, positions = self.member_core[chosen], self.member_position[chosen]
        first = np.full(len(self.packed.core_size), len(self.packed.words))
        last = np.full(len(self.packed.core_size), -1)
        np.minimum.at(first, cores, positions)
        np.maximum.at(last, cores, positions)
        return first, last

    @cached_property
    def last_conjunct(self) -> Ints:
        """Each junction's last conjunct; a standard block stands for itself."""
        packed, links = self.packed, self.packed.block_links
        rows = np.arange(len(packed.block_core))
        junctions = np.flatnonzero(packed.block_conjuncts)
        rows[junctions] = links.child[
            links.first[junctions] + packed.block_conjuncts[junctions] - 1
        ]
        return rows

    @cached_property
    def identity(self) -> Keys:
        """What a block is apart from its dependents: its own words, head words and categories."""
        packed = self.packed
        last_head = packed.block_head.take(self.last_conjunct)
        keys = hash_columns(
            packed.block_core, packed.block_head, last_head, packed.block_categories
        )
        return np.append(scramble(keys), np.uint64(NOTHING))

    def neighbour(self, positions: Ints, step: int) -> Ints:
        """The word `step` places on from each, or -1 past the end of its sentence."""
        sentence, moved = self.packed.word_sentence, positions + step
        inside = (moved >= 0) & (moved < len(sentence))
        return np.where(
            inside & (sentence.take(moved, mode="clip") == sentence[positions]), moved, -1
        )

    def words_after(self, positions: Ints) -> Ints:
        """How many words of its sentence come after each."""
        sentence = self.packed.word_sentence.take(positions)
        return self.packed.first_word.take(sentence + 1) - positions - 1
