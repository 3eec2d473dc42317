"""The text that a reader of a web page sees."""

import re
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import html_text as extraction
import lxml.etree
import lxml.html
import lxml.html.builder
from w3lib.encoding import html_body_declared_encoding, read_bom

from tds.core.limits import MAX_MARKUP_BYTES

from ..files import InputPath, decoded, read_bytes, source_name
from .raised import DOWN, FORMULA, SYMBOL, UP, settled

_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main "
    "menu nav ol p section summary table tbody td tfoot th thead tr ul".split()
)
_NO_PROSE = (
    "title script style noscript template pre svg iframe object select textarea rt rp nav"
    " menu del s strike xml xmp plaintext noframes noembed annotation"
)
_AROUND = re.compile(
    r"(?i)(?:^|\s)(?:(?:site|main|top|page)[-_])?(?:nav|navbar|navigation|menubar|breadcrumbs?|sidebar"
    r"|footer|contentinfo|cookie[-_]?(?:banner|consent|notice|bar)|skip-link)(?:\s|$)"
)
_UNSEEN = re.compile(
    r"(?i)(?<!not-)\b(?:sr-only|visually-?hidden|screen-reader-text|katex-html|mw-editsection)\b"
)
_STYLE = f"translate(@style, '{ascii_uppercase} ', '{ascii_lowercase}')"
_HIDING = "display:none", "visibility:hidden", "line-through"
_IS_ALONE = "normalize-space(.) = normalize-space(..)"
_RULE = re.compile(r"(?:^|(?<=\}))\s*(?:span)?\.([\w-]+)\s*\{([^{}]*)\}")
_LEFT_OUT = lxml.etree.XPath(
    " | ".join(f"//{tag}" for tag in _NO_PROSE.split())
    + " | //*[@hidden != 'until-found']"
    + "".join(f" | //*[@style][contains({_STYLE}, '{each}')]" for each in _HIDING)
    + " | //button[not(@aria-expanded or ../text()[normalize-space(.)])]"
    + " | //header[not(ancestor::article or ancestor::main)]//ul"
    + " | //*[self::p or self::div]/code"
    + f"[{_IS_ALONE}]"
    # Marks of footnotes, the ways back from them, and links that show their own address.
    + " | //sup[.//a[starts-with(@href, '#')]]"
    + " | //a[starts-with(@href, '#')][sup]"
    + "[not(.//text()[not(ancestor::sup)][normalize-space(translate(., '[](),\xa0', ''))])]"
    + " | //a[starts-with(@href, '#')][contains('↑↩↩︎¶#', normalize-space(.))]"
    + f" | //a[normalize-space(.) = @href][contains(@href, '://')][{_IS_ALONE}]"
)


def _words(element: Any) -> int:
    return sum(len(text.split()) for text in element.itertext())


def _surroundings(root: Any) -> list[Any]:
    """All but the `main` of a page that marks one, and what is named as menus and footers are."""
    mains, whole = root.xpath("//main | //*[@role='main']"), _words(root)
    inside = [mains[0], *mains[0].iterancestors()] if len(mains) == 1 and _words(mains[0]) else []
    found = [each for own in inside[:-1] for each in own.getparent() if each is not own]
    for own in inside[:-1]:
        own.tail = own.getparent().text = None
    for each in found:
        each.tail = None
    found += root.xpath("//footer[not(ancestor::blockquote or ancestor::article)]")
    for each in root.xpath("//body//*[@class or @id or @role]"):
        names = " ".join([each.get(name, "") for name in ("class", "id", "role")])
        is_around = _AROUND.search(names) and each.tag[0] != "h" and 2 * _words(each) < whole
        found += [each] if is_around or _UNSEEN.search(names) else []
    return found


def _restyle(root: Any) -> None:
    """Spans take the style of their classes, as word processors export them, and the tag that it
    amounts to. Blocks do not, since a hidden one is mostly a tab that a script will show."""
    rules = dict(found for sheet in root.iter("style") for found in _RULE.findall(sheet.text or ""))
    for each in root.xpath("//span[@style or @class]"):
        own = [rules.get(name, "") for name in each.get("class", "").split()]
        style = "".join(";".join([*own, each.get("style", "")]).lower().split())
        each.set("style", "display:none" * any(map(style.__contains__, _HIDING)))
        if "font-family:symbol" in style and each.text:
            each.text = each.text.translate(SYMBOL).replace("·", "")
        if "vertical-align:super" in style or "display:block" in style:
            each.tag = "sup" if "vertical-align:super" in style else "div"


def _reword(root: Any) -> None:
    """What a reader sees and its text alone does not say."""
    for each in root.xpath(
        "//script[starts-with(@type, 'math/')] | //img[contains(@class, 'latex')]"
    ):
        each.tag, each.text = "span", FORMULA
    for each in root.xpath("//*[contains(@class, 'mwe-math-element')][.//math]"):
        each[:] = each.xpath(".//math")[:1]  # Wikipedia hides it, and shows a picture.
    for each in root.iter("q"):
        each.text, each.tail = f"“{each.text or ''}", f"”{each.tail or ''}"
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


def prose(html: str) -> tuple[str, int]:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    html = re.sub(r"(?i)</(?:body|html)\s*>", "<p>", html)  # Browsers show what follows too.
    if (root := lxml.etree.fromstring(html.encode(), parser) if html.strip() else None) is None:
        return "", 0
    if fatal := parser.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message)
    _restyle(root)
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
    inline = {each.tag for each in root.iter() if "-" not in str(each.tag)} - _BLOCKS - {"br"}
    lxml.etree.strip_tags(root, *inline)
    text: str = extraction.etree_to_text(root, newline_tags={"br"}, double_newline_tags=_BLOCKS)
    return text + "\n" * bool(text), left_out


def mail_prose(html: str) -> str:
    """What a message quotes has `>` before each line."""
    parts, depth = [], 0
    for part in re.split("(?i)(?=</?blockquote)", html):
        depth += part[:3].lower() == "<bl" or -(part[:4].lower() == "</bl")
        parts.append(re.sub("(?m)^(?=.)", "> " * (depth > 0), prose(part)[0]))
    return settled("\n".join(filter(None, parts)))


def html_text(path: InputPath) -> tuple[str, int]:
    """In the encoding that was named, or that the page declares."""
    data = read_bytes(path, MAX_MARKUP_BYTES["html"])
    marked, mark = read_bom(data)
    encoding = marked or path.encoding or html_body_declared_encoding(data)
    return prose(decoded(data[len(mark or b"") :], encoding, source_name(path)))
