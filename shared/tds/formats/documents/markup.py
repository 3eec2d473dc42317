"""HTML, and Markdown and Word by way of it."""

import io
import re
from string import ascii_lowercase, ascii_uppercase

import html_text as extraction
import lxml.etree
import lxml.html
from w3lib.encoding import html_body_declared_encoding, read_bom

from tds.core.errors import InputError
from tds.core.limits import MAX_DOCUMENT_BYTES

from ..archives import check_archive
from ..files import InputPath, decoded, read_bytes, source_name

_BLOCKS = frozenset(
    "address article aside blockquote body button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main "
    "menu nav ol p section summary table tbody td tfoot th thead tr ul".split()
)
_NO_PROSE = (
    "title script style noscript template pre svg math iframe object select textarea rt nav"
    " menu del s strike xml xmp plaintext noframes noembed"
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
_WORD_CODE = "\n".join(
    f"p[style-name='{style}'] => !"
    for style in ("Source Code", "Preformatted Text", "HTML Preformatted", "Code", "Code Block")
)


def _prose(html: str) -> str:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    html = re.sub(r"(?i)</(?:body|html)\s*>", "<p>", html)  # Browsers show what follows too.
    if (root := lxml.etree.fromstring(html.encode(), parser) if html.strip() else None) is None:
        return ""
    if fatal := parser.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message)
    for element in _LEFT_OUT(root):
        is_block = element.tag in _BLOCKS or element.tag == "pre"
        element.clear(keep_tail=True)
        element.tag = "p" if is_block else "span"
    # The extractor puts a space at every tag, so those within a line go first.
    inline = {element.tag for element in root.iter()} - _BLOCKS - {"br"}
    lxml.etree.strip_tags(root, *inline)
    text: str = extraction.etree_to_text(root, newline_tags={"br"}, double_newline_tags=_BLOCKS)
    return text + "\n" * bool(text)


def html_text(path: InputPath) -> str:
    """In the encoding that was named, or that the page declares."""
    data = read_bytes(path, MAX_DOCUMENT_BYTES)
    marked, mark = read_bom(data)
    encoding = marked or path.encoding or html_body_declared_encoding(data)
    return _prose(decoded(data[len(mark or b"") :], encoding, source_name(path)))


def _unclosed_as_text(html: str) -> str:
    """In *set the <title> first* a tag is spoken of. As markup it would hide all that follows."""
    closed_at = {found[1].lower(): found.start() for found in re.finditer(r"</(\w+)", html)}

    def written(tag: re.Match[str]) -> str:
        return tag[0] if closed_at.get(tag[1].lower(), 0) > tag.start() else f"&lt;{tag[1]}&gt;"

    return re.sub(f"(?i)<({'|'.join(_NO_PROSE.split())})>", written, html)


def markdown_text(path: InputPath) -> str:
    """CommonMark, with tables, footnotes and front matter."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    reader = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    text = decoded(read_bytes(path, MAX_DOCUMENT_BYTES), path.encoding, source_name(path))
    if _FRONT_MATTER.match(text := text.lstrip("\ufeff")):
        reader.use(front_matter_plugin)
    html = _unclosed_as_text(reader.use(footnote_plugin).render(text))
    return _prose(re.sub(r"(?<=<li>)\[[ xX]\] ", "", html))


def docx_text(path: InputPath) -> str:
    """With tracked changes accepted, and the footnotes at its end."""
    import mammoth

    file = io.BytesIO(read_bytes(path, 10 * MAX_DOCUMENT_BYTES))
    check_archive(file, MAX_DOCUMENT_BYTES, source_name(path))
    how = {"convert_image": lambda image: [], "include_embedded_style_map": False}
    found = mammoth.convert_to_html(file, style_map=_WORD_CODE, external_file_access=False, **how)
    if not (text := _prose(found.value)) and b"word/media/" in file.getvalue():
        raise InputError("it has pictures and no text; if it is a scan, run OCR", source_name(path))
    return text
