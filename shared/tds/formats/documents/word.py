"""A Word file's text, as Word prints it with tracked changes accepted. It is read as a stream, and
whatever is not known to be hidden is kept."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import lxml.etree

from tds.core.errors import InputError
from tds.core.limits import MAX_DOCUMENT_BYTES, MAX_WORD_ELEMENTS

from ..archives import check_archive
from ..files import InputPath, read_bytes, source_name
from .raised import DOWN, FORMULA, UP

_CODE = {"Source Code", "Preformatted Text", "HTML Preformatted", "Code", "Code Block"}
_UNSEEN = {"del", "moveFrom", "Fallback", "rt"}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOL = str.maketrans(
    "abgdezhqiklmnxoprstufcywGDQLXPSFYW£³´¸»¹®¬¥¢²Ö·¼",
    "αβγδεζηθικλμνξοπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥×÷≈≠→←∞′″√•…"
)  # fmt: skip


def _name(element: Any) -> str:
    """Without its namespace, which is another in a Strict file."""
    return str(element.tag).rpartition("}")[2]


def _settings(element: Any, part: str) -> dict[str, dict[str, str]]:
    own = (each for child in element if _name(child) == part for each in child)
    return {_name(e): {k.rpartition("}")[2]: v for k, v in e.items()} for e in own}


def _run(run: Any, styles: dict[str, Any], inherited: dict[str, Any]) -> tuple[str, bool]:
    """Its text, and whether that is shown."""
    own = _settings(run, "rPr")
    own = inherited | styles.get(own.get("rStyle", {}).get("val", ""), {}) | own
    is_symbol, text = own.get("rFonts", {}).get("ascii") == "Symbol", ""
    for each in run:
        piece = (each.text or "") if (name := _name(each)) == "t" else _SIGNS.get(name, "")
        if name == "sym":
            piece = chr(int(next(v for k, v in each.items() if k.endswith("char")), 16))
        if is_symbol or "Symbol" in each.values():
            piece = "".join(chr(ord(c) & 0xFF) if "\uf000" < c < "\uf100" else c for c in piece)
            piece = piece.translate(_SYMBOL)
        text += piece
    marks = (own[name].get("val") for name in ("vanish", "strike", "dstrike") if name in own)
    is_raised = own.get("vertAlign", {}).get("val") == "superscript"
    return UP + text + DOWN if is_raised else text, all(v in ("0", "false", "off") for v in marks)


def _pieces(
    element: Any, styles: dict[str, Any], inherited: dict[str, Any]
) -> Iterator[tuple[str, bool]]:
    for each in element:
        if (name := _name(each)) == "oMath":
            is_plain = all(_name(part) == "r" for part in each)
            yield "".join(each.itertext("{*}t", with_tail=False)) if is_plain else FORMULA, True
        elif name not in _UNSEEN:
            yield from [_run(each, styles, inherited)] if name == "r" else ()
            yield from _pieces(each, styles, inherited)


def _paragraphs(file: Any, styles: dict[str, Any], source: str) -> Iterator[tuple[str, int]]:
    """Each with the break after it, and the number of its words that are left out. A text box ends
    before the paragraph that holds it."""
    for count, (_, element) in enumerate(lxml.etree.iterparse(file, resolve_entities=False)):
        if count > MAX_WORD_ELEMENTS:
            raise InputError(f"it is past the limit of {MAX_WORD_ELEMENTS:,} XML elements", source)
        if (name := _name(element)) == "p" and _UNSEEN.isdisjoint(
            map(_name, element.iterancestors())
        ):
            own = _settings(element, "pPr")
            style = styles.get(own.get("pStyle", {}).get("val", ""), {})
            pieces = [
                (text, shown and "code" not in style)
                for text, shown in _pieces(element, styles, style)
            ]
            text = "".join([text for text, is_shown in pieces if is_shown])
            is_initial = own.get("framePr", {}).get("dropCap", "none") != "none"
            hidden = sum([len(text.split()) for text, is_shown in pieces if not is_shown])
            yield text if is_initial else f"{text.strip()}\n\n" * bool(text.strip()), hidden
        if name in ("p", "tr"):
            element.clear()


def docx_text(path: InputPath) -> tuple[str, int]:
    """With the notes at its end."""
    file, source = io.BytesIO(read_bytes(path, 10 * MAX_DOCUMENT_BYTES)), source_name(path)
    check_archive(file, MAX_DOCUMENT_BYTES, source)
    with zipfile.ZipFile(file) as archive:
        names, styles = archive.namelist(), dict[Any, Any]()
        sheet = (
            io.BytesIO(archive.open("word/styles.xml").read(10**7))
            if "word/styles.xml" in names
            else None
        )
        for _, style in (
            lxml.etree.iterparse(sheet, tag="{*}style", resolve_entities=False) if sheet else ()
        ):
            is_code = not _CODE.isdisjoint(v for e in style.iterfind("{*}name") for v in e.values())
            key = next((v for k, v in style.items() if k.endswith("styleId")), None)
            styles[key] = _settings(style, "rPr") | ({"code": {}} if is_code else {})
        parts = [min(n for n in names if n.startswith("word/document") and n.endswith(".xml"))]
        parts += [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in names]
        found = [
            own
            for part in parts
            for own in _paragraphs(archive.open(part), styles, source)
            if any(own)
        ]
    text = "".join([each for each, _ in found])[:-1]
    if not text and any("/media/" in name for name in names):
        raise InputError("it has pictures and no text; if it is a scan, run OCR", source)
    return text, sum([hidden for _, hidden in found])
