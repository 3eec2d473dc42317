"""Trees for LaTeX's package `forest`."""

from collections.abc import Iterable, Sequence

from tds.core.printing import latex_text
from tds.syntax.structure import Block, Structure

from .deep import DeepLink
from .phrase_tree import TreeRow
from .words import heading, own_words, shown_word

_STYLES = {"content": r"\textbf{%s}", "functional": r"\textit{%s}", "punctuation": "%s"}


def _forest(nodes: Iterable[tuple[int, str, str]], options: str = "", after: str = "") -> str:
    """From each node's depth, text and options. Braces keep commas and brackets as text."""
    lines, open_nodes = [r"\begin{forest}" + options], 0
    for depth, text, style in nodes:
        lines[-1] += "]" * (open_nodes - depth)
        lines.append(f"{'  ' * min(depth, 40)}[{{{text}}}{style}")
        open_nodes = depth + 1
    return "\n".join(lines) + ("]" * open_nodes or "\n[{no parse}]") + f"\n{after}\\end{{forest}}\n"


def tree_as_latex(rows: Iterable[TreeRow]) -> str:
    """A phrase tree."""
    return _forest(
        (row.depth, latex_text(row.text), r", font=\itshape" * row.is_word) for row in rows
    )


def _block(structure: Structure, block: Block) -> str:
    words = [rf"\underline{{{latex_text(shown_word(structure, w))}}}" for w in block.conjunctions]
    own = [_STYLES[role] % latex_text(word) for word, role in own_words(structure, block)]
    label = latex_text(f"{block.role}, " * bool(block.role) + heading(block))
    return rf"{{\scriptsize {label}}}\\{{}}{' '.join([*own, *words])}"


def structure_as_latex(structure: Structure, links: Sequence[DeepLink] = ()) -> str:
    """A TDS. A junction is dashed, and so are the lines to its conjuncts."""
    nodes, stack = [], [(0, structure.root, False)] if structure.root else []
    names = {id(b): f"b{n}" for n, b in enumerate(structure.blocks())} if links else {}
    while stack:
        depth, block, is_conjunct = stack.pop()
        style = ", dashed" * block.is_junction + ", edge=dashed" * is_conjunct
        style += f", name={names[id(block)]}" if links else ""
        nodes.append((depth, _block(structure, block), style))
        stack += [(depth + 1, each, False) for each in reversed(block.dependents)]
        stack += [(depth + 1, each, True) for each in reversed(block.conjuncts)]
    arrows = "".join(
        f"\\draw[->, dotted] ({names[id(each.verb)]}) to[bend left] "
        f"node[font=\\scriptsize, fill=white] {{{each.name}}} ({names[id(each.actant)]});\n"
        for each in links
    )
    return _forest(nodes, "\nfor tree={draw, align=center}", arrows)
