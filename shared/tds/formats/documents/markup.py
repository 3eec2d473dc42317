"""HTML, and Markdown by way of it."""

import re
import textwrap
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import html_text as extraction
import lxml.etree
import lxml.html
import lxml.html.builder
from w3lib.encoding import html_body_declared_encoding, read_bom

from tds.core.limits import MAX_MARKUP_BYTES

from ..files import InputPath, decoded, read_bytes, source_name
from .raised import DOWN, FORMULA, UP, settled

_BLOCKS = frozenset(
    "address article aside blockquote body button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main "
    "menu nav ol p section summary table tbody td tfoot th thead tr ul".split()
)
_NO_PROSE = (
    "title script style noscript template pre svg iframe object select textarea rt rp nav button"
    " menu del s strike xml xmp plaintext noframes noembed annotation"
)
_AROUND = re.compile(
    r"(?i)(?:^|\s)(?:(?:site|main|top|page)[-_])?(?:nav|navbar|navigation|menubar|breadcrumbs?|sidebar"
    r"|footer|contentinfo|cookie[-_]?(?:banner|consent|notice|bar)|skip-link)(?:\s|$)"
)
_UNSEEN = re.compile(
    r"(?i)\b(?:sr-only|visually-?hidden|screen-reader-text|katex-html|mw-editsection)\b"
)
_STYLE = f"translate(@style, '{ascii_uppercase} ', '{ascii_lowercase}')"
_LEFT_OUT = lxml.etree.XPath(
    " | ".join(f"//{tag}" for tag in _NO_PROSE.split())
    + f" | //*[@hidden or contains({_STYLE}, 'display:none') or contains({_STYLE}, 'line-through')]"
    + " | //*[self::p or self::div]/code[normalize-space(.) = normalize-space(..)]"
    # Marks of footnotes, the ways back from them, and links that show their own address.
    + " | //sup[.//a[starts-with(@href, '#')]]"
    + " | //a[starts-with(@href, '#')][sup]"
    + "[not(.//text()[not(ancestor::sup)][normalize-space(translate(., '[](),\xa0', ''))])]"
    + " | //a[starts-with(@href, '#')][contains('↑↩↩︎¶#', normalize-space(.))]"
    + " | //a[normalize-space(.) = @href][contains(@href, '://')]"
)
_FRONT_MATTER = re.compile(r"-{3,}\s++(?:#.*\s++)*+[^\s:]+(?: [^\s:]+){0,2} ?:")
"""It starts with a key. Without one, the dashes are a rule."""
_MARKS = re.compile(
    r"(?m)\A\+\+\+\s*\n(?s:.*?)^\+\+\+[ \t\r]*$|(?<=^>) *\[![A-Za-z]+\]"
    r"|^ *:{3,}(?:[ {]*\.?[\w-]+\}?)?"
)
"""TOML front matter, and the marks of GitHub's alerts and of containers. A title stays."""
_ADMONITION = re.compile(r"(?m)^(?:!!!|\?\?\?\+?) [\w-]+.*\n((?:(?: {4}|\t).*\n?|\s*\n)*)")


def _words(element: Any) -> int:
    return sum(len(text.split()) for text in element.itertext())


def _surroundings(root: Any) -> list[Any]:
    """All but the `main` of a page that marks one, and what is named as menus and footers are."""
    mains, whole = root.xpath("//main | //*[@role='main']"), _words(root)
    inside = [mains[0], *mains[0].iterancestors()] if len(mains) == 1 and _words(mains[0]) else []
    found = [each for own in inside[:-1] for each in own.getparent() if each is not own]
    found += root.xpath("//footer[not(ancestor::blockquote or ancestor::article)]")
    for each in root.xpath("//body//*[@class or @id or @role]"):
        names = " ".join([each.get(name, "") for name in ("class", "id", "role")])
        is_around = _AROUND.search(names) and each.tag[0] != "h" and 2 * _words(each) < whole
        found += [each] if is_around or _UNSEEN.search(names) else []
    return found


def _reword(root: Any) -> None:
    """What a reader sees and its text alone does not say."""
    lxml.etree.strip_elements(root, "script", "style", "annotation", with_tail=False)
    typed = root.xpath("//pre[not(code)]")
    for each in typed if 2 * sum(map(_words, typed)) > _words(root) else ():
        parts = re.split(r"\n\s*\n", "".join(each.itertext()))
        each[:], each.text, each.tag = [lxml.html.builder.P(part) for part in parts], "", "div"
    for each in root.xpath("//math"):
        is_plain = {e.tag for e in each.iter()} <= {"math", "semantics", "mrow", "mi", "mn", "mo"}
        each[:], each.text = [], "".join("".join(each.itertext()).split()) if is_plain else FORMULA
    for each in root.xpath("//a[following-sibling::node()[1][self::a]]"):
        each.tail = " "


def _prose(html: str) -> tuple[str, int]:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    html = re.sub(r"(?i)</(?:body|html)\s*>", "<p>", html)  # Browsers show what follows too.
    if (root := lxml.etree.fromstring(html.encode(), parser) if html.strip() else None) is None:
        return "", 0
    if fatal := parser.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message)
    _reword(root)
    words = _words(root)
    for element in _LEFT_OUT(root) + _surroundings(root):
        is_block = element.tag in _BLOCKS or element.tag == "pre"
        element.clear(keep_tail=True)
        element.tag = "p" if is_block else "span"
    left_out = words - _words(root)
    for each in root.xpath("//sup[not(.//sup)][normalize-space(.)]"):
        each[:], each.text = [], UP + "".join(each.itertext()) + DOWN
    # The extractor puts a space at every tag, so those within a line go first.
    inline = {element.tag for element in root.iter()} - _BLOCKS - {"br"}
    lxml.etree.strip_tags(root, *inline)
    text: str = extraction.etree_to_text(root, newline_tags={"br"}, double_newline_tags=_BLOCKS)
    return text + "\n" * bool(text), left_out


def mail_prose(html: str) -> str:
    """What a message quotes has `>` before each line."""
    own, *quoted = re.split("(?i)<blockquote", html, maxsplit=1)
    inner, _, after = (
        f"<blockquote{quoted[0]}".rpartition("</blockquote>") if quoted else ("", "", "")
    )
    parts = _prose(own)[0], re.sub("(?m)^(?=.)", "> ", _prose(inner)[0]), _prose(after)[0]
    return settled("\n".join(filter(None, parts)))


def html_text(path: InputPath) -> tuple[str, int]:
    """In the encoding that was named, or that the page declares."""
    data = read_bytes(path, MAX_MARKUP_BYTES["html"])
    marked, mark = read_bom(data)
    encoding = marked or path.encoding or html_body_declared_encoding(data)
    return _prose(decoded(data[len(mark or b"") :], encoding, source_name(path)))


def _unclosed_as_text(html: str) -> str:
    """In *set the <title> first* a tag is spoken of. As markup it would hide all that follows."""
    closed_at = {found[1].lower(): found.start() for found in re.finditer(r"</(\w+)", html)}

    def written(tag: re.Match[str]) -> str:
        return tag[0] if closed_at.get(tag[1].lower(), 0) > tag.start() else f"&lt;{tag[1]}&gt;"

    return re.sub(f"(?i)<({'|'.join(_NO_PROSE.split())})>", written, html)


def markdown_text(path: InputPath) -> tuple[str, int]:
    """CommonMark, with tables, footnotes, admonitions and front matter. The words of each block are
    read and let go in turn, since all at once take a hundred times the file's size."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    reader = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    text = decoded(read_bytes(path, MAX_MARKUP_BYTES["markdown"]), path.encoding, source_name(path))
    if _FRONT_MATTER.match(text := text.lstrip("\ufeff")):
        reader.use(front_matter_plugin)
    text = _ADMONITION.sub(lambda own: f"\n{textwrap.dedent(own[1])}\n", _MARKS.sub("\n", text))
    known: dict[str, Any] = {}
    blocks = (
        reader.use(footnote_plugin, inline=False)
        .disable(["inline", "footnote_tail"])
        .parse(text, known)
    )
    for each in blocks:
        if each.type == "inline":
            reader.inline.parse(each.content, reader, known, words := list[Any]())
            for word in words:
                word.type = word.type.replace("text_special", "text")
            each.type, each.content = (
                "html_block",
                reader.renderer.render(words, reader.options, known),
            )
        each.hidden |= each.type.startswith("footnote_")
    html = _unclosed_as_text(reader.renderer.render(blocks, reader.options, known))
    return _prose(re.sub(r"(?<=<li>)\[[ xX]\] ", "", html))
