"""Markdown, by way of HTML."""

import re
import textwrap
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from tds.core.limits import MAX_MARKUP_BYTES

from ..files import InputPath, decoded, read_bytes, source_name
from .html import prose
from .raised import FORMULA

_FRONT_MATTER = re.compile(
    r"-{3,}\s++(?:#.*\s++)*+[^\s:]+(?: [^\s:]+){0,2} ?:.*\n(?!\n[A-Z][^:\n]*[.?!]\n)"
)
"""It starts with a key, and no sentence follows that. Otherwise the dashes are a rule."""
_MARKS = re.compile(r"(?m)\A\+\+\+\s*\n(?s:.*?)^\+\+\+[ \t]*$|(?<=^>) *\[![A-Za-z]+\]")
"""TOML front matter, and the marks of GitHub's alerts."""
_CONTAINER = re.compile(r"(?m)^ *:{3,}(?: *\{.*\}| *[\w-]+)?[ \[]*(.*?)\]?$")
_ADMONITION = re.compile(
    r'(?m)^( *)(?:(?:!!!|\?\?\?\+?) [\w-]+|===(?= "))[^"\n]*"?([^"\n]*).*\n'
    r"((?:(?:\1 {4}|\1\t).*\n?|[ \t]*\n)*)"
)
_DIRECTIVE = re.compile(
    r"\{(?:note|tip|hint|important|attention|caution|warning|danger|error|seealso|admonition)\}"
)
"""MyST's fences that hold prose."""
_DISPLAYED = re.compile(r"\$\$[^$]{1,2000}\$\$")
_NEVER_CLOSED = {*"a br hr img input meta link source wbr col p li dd dt tr td th".split()}


def _unclosed_as_text(html: str) -> str:
    """In *set the <title> first* a tag is spoken of. As markup it would hide all that follows."""
    closed_at = {found[1].lower(): found.start() for found in re.finditer(r"</(\w+)", html)}

    def written(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        is_markup = name in _NEVER_CLOSED or closed_at.get(name, 0) > tag.start()
        return tag[0] if is_markup else f"&lt;{tag[0][1:]}"

    return re.sub(r"(?i)<([a-z]\w*)(?: [^<>]{0,500})?(?<!/)>", written, html)


def _unwrapped(admonition: re.Match[str]) -> str:
    """Its title and its body, as paragraphs. Those inside it are unwrapped too."""
    body = _ADMONITION.sub(_unwrapped, textwrap.dedent(admonition[3]))
    return textwrap.indent(f"\n{admonition[2]}\n\n{body}\n", admonition[1])


def markdown_text(path: InputPath) -> tuple[str, int]:
    """CommonMark, with tables, footnotes, admonitions and front matter. The words of each block are
    read and let go in turn, since all at once take a hundred times the file's size."""
    reader = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    text = decoded(read_bytes(path, MAX_MARKUP_BYTES["markdown"]), path.encoding, source_name(path))
    if _FRONT_MATTER.match(text := text.lstrip("\ufeff").replace("\r\n", "\n")):
        reader.use(front_matter_plugin)
    text = _ADMONITION.sub(_unwrapped, _CONTAINER.sub(r"\n\1\n", _MARKS.sub("\n", text)))
    known: dict[str, Any] = {}
    blocks = (
        reader.use(footnote_plugin, inline=False)
        .disable(["inline", "footnote_tail"])
        .parse(text, known)
    )
    for each in blocks:
        if each.type == "fence" and _DIRECTIVE.match(each.info):
            each.type, each.content = "html_block", MarkdownIt().render(each.content)
        elif each.type == "inline":
            content = _DISPLAYED.sub(FORMULA.replace("[", r"\\["), each.content)
            reader.inline.parse(content, reader, known, words := list[Any]())
            for word in words:
                word.type = word.type.replace("text_special", "text")
            each.type, each.content = (
                "html_block",
                reader.renderer.render(words, reader.options, known),
            )
        each.hidden |= each.type.startswith("footnote_")
    html = _unclosed_as_text(reader.renderer.render(blocks, reader.options, known))
    return prose(re.sub(r"(<li>(?:\s*<p>)?\s*)\[[ xX]\] ", r"\1", html))
