"""What UD's guidelines forbid, and a parse may still lead to."""

from collections import defaultdict


def keep_to_guidelines(heads: list[int], relations: list[str]) -> None:
    """Change both in place. A verb has one subject and one object, an apposition follows its noun,
    and no mark's arc crosses another."""
    alike = defaultdict[tuple[int, str], list[int]](list)
    for word, (head, relation) in enumerate(zip(heads, relations, strict=True)):
        alike[head, "subj" if relation[1:5] == "subj" else relation].append(word)
        if relation == "appos" and word < head:
            relations[word] = "nmod"
    for (head, kind), words in alike.items():
        for word in words[:-1] if kind == "subj" else ():
            is_outer = any(word < each < words[-1] for each in alike.get((head, "cop"), ()))
            relations[word] = f"{relations[word][:5]}:outer" if is_outer else "dislocated"
        for word in words[1:] if kind == "obj" else ():
            relations[word] = "obl"
    for mark in (word for word, name in enumerate(relations) if name == "punct"):
        if _crosses(mark, heads):
            after = (w for w in range(mark + 1, len(heads)) if relations[w] != "punct")
            before = (w for w in range(mark - 1, -1, -1) if relations[w] != "punct")
            for heads[mark] in (w for w in (next(after, -1), next(before, -1)) if w >= 0):
                if not _crosses(mark, heads):
                    break


def _crosses(mark: int, heads: list[int]) -> bool:
    low, high = sorted((mark, heads[mark]))
    if low < 0 or high - low == 1:
        return False
    return any(
        (low < word < high) != (low < head < high) and not {word, head} & {low, high}
        for word, head in enumerate(heads)
    )
