"""One sentence in any medium."""

from tds.core.extras import require_extra
from tds.syntax.sentence import Sentence

from .deep import deep_links
from .latex import structure_as_latex, tree_as_latex
from .phrase_tree import tree_as_svg, tree_as_text, tree_rows
from .svg import draw_marked
from .text import draw_text

_SCALE, _LONGEST_SIDE = 2.5, 16_000


def picture(parse: Sentence, medium: str, is_tree: bool, is_deep: bool, width: int) -> bytes:
    """Its phrase tree or its TDS, which `is_deep` has the deep links too. Text keeps to a width."""
    if medium not in ("png", "pdf"):
        return _source(parse, medium, is_tree, is_deep, width).encode()
    require_extra("plot", f"drawing a {medium.upper()}")
    import vl_convert

    svg = _source(parse, "svg", is_tree, is_deep, width)
    longest = max(
        float(svg.partition(f' {side}="')[2].partition('"')[0]) for side in ("width", "height")
    )
    if medium == "pdf":
        return vl_convert.svg_to_pdf(svg)
    return vl_convert.svg_to_png(svg, scale=min(_SCALE, _LONGEST_SIDE / longest))


def _source(parse: Sentence, medium: str, is_tree: bool, is_deep: bool, width: int) -> str:
    if not is_tree:
        links = deep_links(parse.structure) if is_deep else []
        if medium == "text":
            return draw_text(parse.structure, width) + "".join(f"⇢ {each.text}\n" for each in links)
        if medium == "svg":
            return draw_marked(parse.structure, {}, links=links)
        return structure_as_latex(parse.structure, links)
    rows = tree_rows(parse.phrase_tree())
    if medium == "text":
        return tree_as_text(rows, width)
    return tree_as_svg(rows) if medium == "svg" else tree_as_latex(rows)
