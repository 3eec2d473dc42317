"""Basic Universal Dependencies for English, from a TDS, its roles and its Penn tags."""

from itertools import pairwise

from tds.syntax.lemmas import is_common
from tds.syntax.marks import pairs_among
from tds.syntax.spelling import canonical
from tds.syntax.structure import Block, Category, JunctionKind, Role, Structure
from tds.syntax.universal_tags import is_punctuation

from .ud_rules import keep_to_guidelines

_BE = frozenset("be am is are was were been being 'm 's 're m s re ai".split())
_GET = frozenset("get gets got gotten getting".split())
_FINITE = frozenset("VBD VBP VBZ MD BES HVS".split())
_FIXED = frozenset(
    "because of, instead of, such as, rather than, due to, according to, as well, well as, as to, "
    "as for, as of, prior to, more than, less than, so that, in order, of course, up to, in case, "
    "kind of, sort of".split(", ")
)
_TITLES = frozenset("mr mr. mrs mrs. ms ms. dr dr. president senator sen. professor prof.".split())
_MONTHS = frozenset(
    "january february march april may june july august september october november december".split()
)
_CONTROLLERS = frozenset("ask tell allow convince persuade urge advise teach remind".split())
_ROUGHLY = ("about", "around", "over")


class Dependencies:
    """Each word's head, which is a position or -1, and its relation."""

    def __init__(self, structure: Structure, has_copula_heads: bool = False) -> None:
        self._has_copula_heads = has_copula_heads
        self._structure, self._tags = structure, structure.tags
        self.words = [canonical(word).lower().replace("’", "'") for word in structure.words]
        self.heads, self.relations = [-1] * len(self.words), ["root"] * len(self.words)
        self._tops: dict[int, int] = {}
        self._clauses: set[int] = set()
        self._subjects = {key for key, frame in structure.frames().items() if frame.subject}
        self._marks: list[int] = []
        self._existential: set[int] = set()
        for block in structure.blocks() if "EX" in self._tags else ():
            own = (*block.functional, *(w for each in block.dependents for w in each.content))
            if id(block) in self._existential or any(self._tags[word] == "EX" for word in own):
                self._existential |= {id(each) for each in (block, *block.conjuncts)}
        for block in reversed(list(structure.blocks())):
            self._add(block)
        self._attach_punctuation()
        keep_to_guidelines(self.heads, self.relations)

    def top(self, block: Block) -> int:
        """The word that heads a block here."""
        return self._tops[id(block)]

    def _link(self, word: int, head: int, relation: str) -> None:
        self.heads[word], self.relations[word] = head, relation

    def _add(self, block: Block) -> None:
        """Those below it are done."""
        predicate = self._predicate(block)
        if block.is_junction:
            top = self._join(block)
        elif predicate:
            top = self._tops[id(predicate)]
            self._link(block.content[-1], top, "cop")
            for word in block.content[:-1]:
                self._link(word, top, "dep")
        else:
            top = self._name(block)
        self._tops[id(block)] = top
        if block.original == Category.VERB or any(e.role == Role.SUBJECT for e in block.dependents):
            self._clauses.add(id(block))
        for word in block.functional:
            self._functional(word, block, top)
        for word in block.punctuation:
            self._punctuation(word, top)
        for other in block.dependents:
            if other is not predicate:
                self._link(self._tops[id(other)], top, self._relation(other, block))
        self._mend_numbers(block)

    def _punctuation(self, word: int, head: int) -> None:
        self._link(word, head, "punct")
        self._marks.append(word)

    def _predicate(self, block: Block) -> Block | None:
        """What takes the place of a copula. In *there is*, the verb is none."""
        is_verb = not block.is_junction and block.original == Category.VERB
        if not is_verb or self.words[block.content[-1]] not in _BE:
            return None
        if id(block) in self._existential or self._has_copula_heads:
            return None
        for role in Role.PREDICATIVE, Role.COMPLEMENT, Role.OBJECT, Role.ADVERBIAL:
            for other in block.dependents:
                top = self._tops[id(other)]
                is_place = self._tags[top] == "WRB" or (
                    top > block.content[-1] and self._has_case(other)
                )
                if other.role == role and (role != Role.ADVERBIAL or is_place):
                    return other
        return None

    def _join(self, block: Block) -> int:
        tops = [self._tops[id(each)] for each in block.conjuncts]
        joining = [word for word in block.conjunctions if not is_punctuation(self._tags[word])]
        relation, top = "conj", tops[0]
        if block.kind == JunctionKind.APPOSITION:
            relation = "appos"
            ends = self._tags[tops[0]], self._tags[tops[-1]]
            if not block.conjunctions and ends == ("NN", "NNP"):
                relation, top = "compound", tops[-1]
        elif block.original == Category.VERB and not any(
            self.words[word] != "so" for word in joining
        ):
            relation = "parataxis"
        for other in tops:
            if other != top:
                self._link(other, top, relation)
        for word in block.conjunctions:
            following = next((each for each in tops if each > word), tops[-1])
            if word not in joining:
                self._punctuation(word, following)
            elif word - 1 in joining and self._is_fixed(word):
                self._link(word, self._first_of_fixed(word), "fixed")
            else:
                is_adverb = self._tags[word] == "RB" and not self._is_fixed(word + 1)
                self._link(
                    word, following, "advmod" if is_adverb or self.words[word] == "so" else "cc"
                )
        return top

    def _is_fixed(self, word: int) -> bool:
        return " ".join(self.words[max(word - 1, 0) : word + 1]) in _FIXED

    def _first_of_fixed(self, word: int) -> int:
        return self.heads[word - 1] if self.relations[word - 1] == "fixed" else word - 1

    def _name(self, block: Block) -> int:
        """A person's name is flat, and another a compound. *Bank of Japan* has two parts."""
        parts = [[block.content[0]]]
        for before, word in pairwise(block.content):
            if any(before < each < word for each in block.functional):
                parts.append([])
            parts[-1].append(word)
        tops = []
        for part in parts:
            words = [self.words[word] for word in part]
            has_article = any(self._tags[word] == "DT" for word in block.functional)
            is_flat = len(part) > 1 and not has_article and not is_common(words[-1])
            titles = len(part) > 1 and words[0] in _TITLES
            tops.append(part[titles] if is_flat or titles else part[-1])
            for word in part:
                if word != tops[-1]:
                    kind = "nmod" if titles else "amod" if self._tags[word] == "JJ" else "compound"
                    self._link(word, tops[-1], "flat" if word > tops[-1] else kind)
        for before, top in pairwise(tops):
            is_joined = any(self._tags[w] == "CC" for w in block.functional if before < w < top)
            self._link(top, before, "conj" if is_joined else "nmod")
        return tops[0]

    def _is_passive(self, block: Block) -> bool:
        verb = self._structure.tags[self._tops[id(block)]] == "VBN"
        return verb and any(self.words[word] in _BE | _GET for word in block.functional)

    def _functional(self, word: int, block: Block, top: int) -> None:
        tag, is_clause = self._tags[word], id(block) in self._clauses
        if block.content and block.content[0] < word < block.content[-1] and tag != "POS":
            top = next(each for each in block.content if each > word)
            top = self.heads[top] if self.relations[top] in ("compound", "flat") else top
        if word - 1 in block.functional and self._is_fixed(word):
            return self._link(word, self._first_of_fixed(word), "fixed")
        if tag == "MD" or (
            tag.startswith(("VB", "AUX", "BES", "HVS")) and not self._is_fixed(word + 1)
        ):
            is_last = not any(w > word and self._tags[w].startswith("VB") for w in block.functional)
            relation = "aux:pass" if is_last and self._is_passive(block) else "aux"
        elif tag in ("WDT", "DT") and is_clause and block.original == Category.VERB:
            relation = "obj" if id(block) in self._subjects else "nsubj"
        else:
            relation = {
                "DT": "det", "WDT": "det", "PDT": "det", "POS": "case", "RP": "compound:prt",
                "EX": "expl", "WRB": "advmod", "CC": "cc", "SYM": "case", "#": "compound",
            }.get(tag, "mark" if is_clause else "case")  # fmt: skip
            is_verb, is_number = block.original == Category.VERB, self._tags[top] == "CD"
            if tag == "IN" and word > top and is_verb:
                relation = "obl"
            elif relation == "case" and tag != "POS" and is_number and self.words[word] in _ROUGHLY:
                relation = "advmod"
        return self._link(word, top, relation)

    def _has_case(self, block: Block) -> bool:
        while block.conjuncts and not block.functional:
            block = block.conjuncts[0]
        return any(self._tags[word] in ("IN", "TO") for word in block.functional)

    def _is_finite(self, block: Block) -> bool:
        first = next(each for each in block.walk() if not each.is_junction)
        own = {*block.functional, *first.functional, *first.content}
        return id(first) in self._subjects or any(self._tags[word] in _FINITE for word in own)

    def _relation(self, block: Block, governor: Block) -> str:
        top, role = self._tops[id(block)], block.role
        tag, is_clause = self._tags[top], id(block) in self._clauses
        is_noun = governor.original == Category.NOUN and role not in (Role.SUBJECT, Role.ADVERBIAL)
        if tag == "EX":
            return "expl"
        if tag == "UH" or tag == "LS":
            return "discourse"
        is_bare = role == Role.PREDICATIVE and not (is_clause or self._has_case(block))
        if is_bare and id(governor) in self._existential:
            return "nsubj"
        if role == Role.SUBJECT:
            return ("csubj" if is_clause else "nsubj") + ":pass" * self._is_passive(governor)
        if role == Role.ASIDE and (is_clause or is_noun):
            return "parataxis" if is_clause else "appos"
        if role == Role.ASIDE:
            return "vocative" if tag.startswith("NNP") else self._adverbial(block)
        if is_noun:
            return self._under_noun(block, governor)
        if is_clause:
            if role not in (Role.COMPLEMENT, Role.PREDICATIVE, Role.OBJECT):
                is_taken = role == Role.MODIFIER and top > self._tops[id(governor)]
                markers = {self.words[w] for w in block.functional if self._tags[w] == "IN"}
                if not (is_taken and markers <= {"to", "that"}):
                    return "advmod" if role == Role.MODIFIER and not is_taken else "advcl"
            return "ccomp" if self._is_finite(block) else "xcomp"
        actants = {Role.OBJECT: "obj", Role.INDIRECT_OBJECT: "iobj", Role.PREDICATIVE: "xcomp"}
        if self._has_case(block) or role not in actants:
            return self._adverbial(block)
        if role == Role.OBJECT and any(
            each.role == Role.COMPLEMENT for each in governor.dependents
        ):
            verb = self._tops[id(governor)]
            return "iobj" if self._structure.lemma(verb) in _CONTROLLERS else "obj"
        return actants[role]

    def _adverbial(self, block: Block) -> str:
        tag = self._tags[self._tops[id(block)]]
        is_adverb = tag.startswith(("RB", "WRB", "JJ", "IN", "DT", "RP"))
        return "advmod" if is_adverb and not self._has_case(block) else "obl"

    def _under_noun(self, block: Block, governor: Block) -> str:
        top, head = self._tops[id(block)], self._tops[id(governor)]
        tag = self._tags[top]
        if id(block) in self._clauses:
            if top < head:
                return "amod"
            return "acl:relcl" if block.role == Role.RELATIVE and self._is_finite(block) else "acl"
        if tag in ("PRP$", "WP$") or any(self._tags[word] == "POS" for word in block.functional):
            return "nmod:poss"
        if tag == "CD" and top < head:
            return "nummod"
        if self._has_case(block):
            return "nmod"
        if tag in ("PDT", "DT", "WP", "WDT"):
            return "det"
        if tag == "CD":
            return "nmod" if self.words[head] in _MONTHS else "nummod"
        if tag.startswith(("JJ", "AFX")):
            return "amod"
        if tag.startswith(("RB", "WRB", "IN")):
            return "advmod"
        return "compound" if top < head else "appos"

    def _mend_numbers(self, block: Block) -> None:
        """A currency sign heads its amount."""
        top = self._tops[id(block)]
        for other in block.dependents:
            sign = self._tops[id(other)]
            if self._tags[sign] == "$" and self._tags[top] == "CD" and self.heads[sign] == top:
                for word, head in enumerate(self.heads):
                    if head == top and self.relations[word] not in ("compound", "nummod"):
                        self.heads[word] = sign
                self._link(top, sign, "nummod")
                self._link(sign, -1, "root")
                self._tops[id(block)] = sign
                return

    def _attach_punctuation(self) -> None:
        """A pair goes to the head of what it encloses. Another mark goes to the lower of the two
        phrases that it parts, and to the root at either end."""
        marks, size = set(self._marks), len(self.words)
        above = [self.heads[w] if w not in marks else -1 for w in range(size)]
        words = [word for word in range(size) if word not in marks]
        depths = _depths(above)
        root = next((word for word in words if above[word] < 0), -1)
        paired: dict[int, int] = {}
        for first, last in pairs_among(sorted(marks), self._tags):
            inside = (w for w in range(first, last) if w not in marks)
            paired[first] = paired[last] = min(inside, key=depths.__getitem__, default=root)
        neighbours = {m: pair for pair in pairwise(words) for m in range(pair[0] + 1, pair[1])}
        for mark in marks:
            if mark in neighbours and mark not in paired:
                self.heads[mark] = self._lower(*neighbours[mark], above, depths)
            else:
                self.heads[mark] = paired.get(mark, root)

    def _lower(self, left: int, right: int, above: list[int], depths: list[int]) -> int:
        """Of the highest phrases that end and begin at a place, the one that depends."""
        last_left, last_right = None, None
        while left != right:
            if depths[left] >= depths[right]:
                last_left, left = left, above[left]
            else:
                last_right, right = right, above[right]
        if last_left is None or last_right is None:
            return last_right if last_left is None and last_right is not None else last_left or 0
        return last_right if last_right > left else last_left


def _depths(heads: list[int]) -> list[int]:
    depths = [-1] * len(heads)
    for word in range(len(heads)):
        path = []
        while word >= 0 and depths[word] < 0:
            path.append(word)
            word = heads[word]
        for depth, each in enumerate(reversed(path), depths[word] + 1 if word >= 0 else 0):
            depths[each] = depth
    return depths
