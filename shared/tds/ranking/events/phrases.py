"""The events of a phrase tree. A phrase's `word` and `tag` are those of its content head."""

import numpy as np

from tds.core.arrays import Ints, Keys, hash_columns, previous, scramble

from .columns import NOTHING, Events
from .view import BatchAttributes, bucket

_PLACES = ["before head", "head", "after head"]


def _phrases(view: BatchAttributes) -> Ints:
    return np.flatnonzero(view.packed.node_arity)


def rules(view: BatchAttributes) -> Events:
    """Each phrase with its children's labels, its head and its first word."""
    packed, rows = view.packed, _phrases(view)
    columns = (view.label, view.nodes["rule"], packed.node_head, packed.node_start)
    return Events(
        packed.phrase_uses,
        rows,
        hash_columns(*(column.take(rows) for column in columns)),
        lambda at: packed.node_start[rows[at]],
        {"phrase": (view.nodes, rows)},
        {},
    )


def leaves(view: BatchAttributes) -> Events:
    """Each tagged word."""
    packed, links = view.packed, view.packed.node_links
    chosen = np.flatnonzero(packed.node_arity.take(links.child) == 0)
    leaf = links.child.take(chosen)
    return Events(
        packed.phrase_uses,
        links.parent.take(chosen),
        hash_columns(leaf),
        lambda at: packed.node_start[leaf[at]],
        {"leaf": (view.nodes, leaf)},
        {},
    )


def spans(view: BatchAttributes) -> Events:
    """Each bracket with the words at and beyond its edges, tagged as in the first-best."""
    packed, rows = view.packed, _phrases(view)
    first = packed.node_start.take(rows)
    last = first + packed.node_length.take(rows) - 1
    around = {
        "first": first, "last": last, "second": view.neighbour(first, 1),
        "before": view.neighbour(first, -1), "after": view.neighbour(last, 1),
        "before2": view.neighbour(first, -2), "after2": view.neighbour(last, 2),
    }  # fmt: skip
    return Events(
        packed.phrase_uses,
        rows,
        hash_columns(view.label.take(rows), first, last),
        lambda at: first[at],
        {"phrase": (view.nodes, rows)} | {name: (view.words, at) for name, at in around.items()},
        {
            "remaining": lambda at: bucket(view.words_after(last[at])),
            "marks": lambda at: _inner_marks(view, first[at], last[at]),
        },
    )


def _inner_marks(view: BatchAttributes, first: Ints, last: Ints) -> Ints:
    """Which of these a span has: a comma, a conjunction, a verb, and an unmatched bracket."""
    tags = view.words["tag"][:-1]

    def count(*names: str) -> Ints:
        running = np.append(0, np.cumsum(np.isin(tags, view.symbols(list(names)))))
        inside: Ints = running[last + 1] - running[first]
        return inside

    finite = count("VBZ", "VBP", "VBD", "MD")
    unmatched = count("-LRB-") != count("-RRB-")
    marks: Ints = (count(",") > 0) + 2 * (count("CC") > 0) + 4 * (finite > 0) + 8 * unmatched
    return marks


def _identities(view: BatchAttributes) -> Keys:
    """What a node is apart from its span and children: its label and head."""
    return np.append(scramble(hash_columns(view.label, view.packed.node_head)), np.uint64(NOTHING))


def children(view: BatchAttributes) -> Events:
    """Each `child` under its `parent`, after its siblings `back1` and `back2`, and the words on
    both sides of its left edge."""
    packed, links = view.packed, view.packed.node_links
    parent, child, nodes = links.parent, links.child, _identities(view)
    back1, back2 = previous(child, parent), previous(child, parent, 2)
    start, labels = packed.node_start.take(child), view.nodes["label"]
    final = np.diff(parent, append=-1) != 0
    head = packed.node_start.take(packed.node_head)

    def offset(at: Ints) -> Ints:
        return head[child[at]] - head[parent[at]]

    identity = hash_columns(
        *(nodes.take(rows) for rows in (parent, child, back1)), labels.take(back2), start, final
    )
    return Events(
        packed.phrase_uses,
        parent,
        identity,
        lambda at: start[at],
        {name: (view.nodes, rows) for name, rows in
         {"parent": parent, "child": child, "back1": back1}.items()}
        | {"first": (view.words, start), "before": (view.words, view.neighbour(start, -1))},
        {
            "back2": lambda at: labels.take(back2[at]),
            "final": lambda at: final[at],
            "place": lambda at: view.symbols(_PLACES).take(np.sign(offset(at)) + 1),
            "distance": lambda at: bucket(offset(at)),
            "modifier": lambda at: offset(at) != 0,
            "later": lambda at: back1[at] >= 0,
        },
    )  # fmt: skip


def nestings(view: BatchAttributes) -> Events:
    """Each phrase (`child`), with its rule and length, under its `parent` and by its siblings."""
    packed, links = view.packed, view.packed.node_links
    chosen = np.flatnonzero(packed.node_arity.take(links.child))
    parent, child = links.parent.take(chosen), links.child.take(chosen)
    back1 = previous(links.child, links.parent).take(chosen)
    back2 = previous(links.child, links.parent, 2).take(chosen)
    ahead = previous(links.child[::-1], links.parent[::-1])[::-1].take(chosen)
    labels, rule = view.nodes["label"], view.nodes["rule"]
    twin = np.where(labels.take(back2) == labels.take(child), 1, 0)
    twin += twin * (rule.take(back2) == rule.take(child))
    identity = hash_columns(
        labels.take(parent), _identities(view).take(child), rule.take(child), labels.take(back1),
        labels.take(ahead), packed.node_start.take(child), packed.node_length.take(child), twin,
    )  # fmt: skip
    return Events(
        packed.phrase_uses,
        parent,
        identity,
        lambda at: packed.node_start[child[at]],
        {"child": (view.nodes, child)},
        {
            "parent": lambda at: labels.take(parent[at]),
            "back1": lambda at: labels.take(back1[at]),
            "ahead": lambda at: labels.take(ahead[at]),
            "twin": lambda at: twin[at],
        },
    )
