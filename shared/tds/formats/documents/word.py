"""A Word file's text, as Word prints it with tracked changes accepted. It is read as a stream, and
whatever is not known to be hidden is kept."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import lxml.etree

from tds.core.errors import InputError, notice
from tds.core.limits import MAX_DOCUMENT_BYTES, MAX_WORD_ELEMENTS

from ..archives import check_archive
from ..files import InputPath, read_bytes, source_name
from .raised import DOWN, FORMULA, SYMBOL, UP

_CODE = {"Source Code", "Preformatted Text", "HTML Preformatted", "Code", "Code Block"}
_UNSEEN = {"del", "moveFrom", "Fallback", "rt"}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FIELD = {"begin": "\ufdd2", "separate": "\ufdd3", "end": "\ufdd4"}
_INSTRUCTION = re.compile("\ufdd2[^\ufdd2-\ufdd4]*\ufdd3([^\ufdd2-\ufdd4]*)\ufdd4")
"""An innermost field, whose result stays. A result inside another's instruction is not shown."""


def _name(element: Any) -> str:
    """Without its namespace, which is another in a Strict file."""
    return str(element.tag).rpartition("}")[2]


def _attributes(element: Any) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _settings(element: Any, part: str) -> dict[str, dict[str, str]]:
    own = (each for child in element if _name(child) == part for each in child)
    return {_name(each): _attributes(each) for each in own}


def _field_mark(mark: Any) -> str:
    """A drop-down list has its result in the mark that begins it."""
    choices = [_attributes(each)["val"] for each in mark.iter("{*}listEntry")]
    chosen = next((int(_attributes(each)["val"]) for each in mark.iter("{*}result")), 0)
    return "".join(choices[chosen : chosen + 1]) + _FIELD[_attributes(mark)["fldCharType"]]


def _shown(part: Any, font: str) -> str:
    """By a part of a run."""
    if (name := _name(part)) == "t":
        text = part.text or ""
    elif name == "sym":
        text, font = chr(int(_attributes(part)["char"], 16)), _attributes(part).get("font", "")
    elif name == "fldChar":
        return _field_mark(part)
    elif name == "object":
        return FORMULA * any("Equation" in e.get("ProgID", "") for e in part.iter("{*}OLEObject"))
    else:
        emoji = (chr(int(_attributes(e)["char"], 16)) for e in part.iterfind("*/{*}symEx"))
        return _SIGNS.get(name) or "".join(emoji)
    if font == "Symbol":
        plain = (chr(ord(c) & 0xFF) if "\uf000" < c < "\uf100" else c for c in text)
        return "".join(plain).translate(SYMBOL)
    return " " if font.startswith("Wingdings") else text


def _run(run: Any, styles: dict[str, Any], inherited: dict[str, Any]) -> tuple[str, bool]:
    """Its text, and whether that is shown."""
    own = _settings(run, "rPr")
    own = inherited | styles.get(own.get("rStyle", {}).get("val", ""), {}) | own
    text = "".join([_shown(each, own.get("rFonts", {}).get("ascii", "")) for each in run])
    marks = (own[name].get("val") for name in ("vanish", "strike", "dstrike") if name in own)
    is_lifted = len(text) < 5 and re.fullmatch(
        r"[4-9]|\d\d", own.get("position", {}).get("val", "")
    )
    is_raised = is_lifted or own.get("vertAlign", {}).get("val") == "superscript"
    return UP + text + DOWN if is_raised else text, all(v in ("0", "false", "off") for v in marks)


def _with_results(text: str) -> str:
    """In place of its fields."""
    for _ in range(min(20, text.count(_FIELD["separate"]))):
        text = _INSTRUCTION.sub(r"\1", text)
    return re.sub("[\ufdd2-\ufdd4]", "", text)


def _pieces(
    element: Any, styles: dict[str, Any], inherited: dict[str, Any]
) -> Iterator[tuple[str, bool]]:
    for each in element:
        if (name := _name(each)) == "oMath":
            is_plain = all(_name(part) == "r" for part in each)
            yield "".join(each.itertext("{*}t", with_tail=False)) if is_plain else FORMULA, True
        elif name not in _UNSEEN and not _is_placeholder(each):
            yield from [_run(each, styles, inherited)] if name == "r" else ()
            yield from _pieces(each, styles, inherited)


def _is_placeholder(element: Any) -> bool:
    """As *Click here to enter text* is."""
    return _name(element) == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None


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
            text = _with_results("".join([text for text, is_shown in pieces if is_shown]))
            goes_on = own.get("framePr", {}).get("dropCap", "none") != "none" or (
                "rPr" in own and element.find("{*}pPr/{*}rPr/{*}del") is not None
            )
            hidden = sum([len(text.split()) for text, is_shown in pieces if not is_shown])
            yield text if goes_on else f"{text.strip()}\n\n" * bool(text.strip()), hidden
        if name == "altChunk":
            notice(f"{source}: an embedded file is left out; save it again in Word to have it read")
        if name in ("p", "tr"):
            element.clear()


def _styles(sheet: bytes) -> dict[str, Any]:
    """Each one's settings for runs, with those of the styles that it is based on."""
    own, bases = dict[str, Any](), dict[str, str]()
    for _, style in lxml.etree.iterparse(io.BytesIO(sheet), tag="{*}style", resolve_entities=False):
        key, parts = (
            _attributes(style).get("styleId", ""),
            {_name(e): _attributes(e) for e in style},
        )
        is_code = parts.get("name", {}).get("val") in _CODE
        own[key] = _settings(style, "rPr") | ({"code": {}} if is_code else {})
        bases[key] = parts.get("basedOn", {}).get("val", "")
    for _ in range(10):
        own = {key: own.get(bases[key], {}) | settings for key, settings in own.items()}
    return own


def docx_text(path: InputPath) -> tuple[str, int]:
    """With the notes at its end."""
    file, source = io.BytesIO(read_bytes(path, 10 * MAX_DOCUMENT_BYTES)), source_name(path)
    check_archive(file, MAX_DOCUMENT_BYTES, source)
    with zipfile.ZipFile(file) as archive:
        names, sheet = archive.namelist(), "word/styles.xml"
        styles = _styles(archive.open(sheet).read(10**7)) if sheet in names else {}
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
