"""Documents with columns, notes, figures and running heads give their source's sentences."""
# ruff: noqa: E501

import re
import zipfile
from itertools import islice
from pathlib import Path

import pytest
from PIL import Image

import tds
from support.writers import libreoffice, pandoc
from tds.formats.files import read_lines
from tds.formats.kbest.lists import in_batches

pytestmark = pytest.mark.xdist_group("layouts")
STYLE = "<style>div {columns: 2; text-align: justify} img {width: 90%} figure {break-inside: avoid}</style>"


def source(folder, sentences):
    """Markdown with headings, notes and figures."""
    Image.new("L", (200, 150), 128).save(folder / "f.png")
    parts = []
    for number, own in enumerate(in_batches(sentences, 5)):
        parts += [f"## Part {number} of the report"] * (number % 7 == 0)
        parts.append(
            " ".join(
                [own[0] + f"^[See the minutes of meeting {number}.]" * (number % 4 == 0), *own[1:]]
            )
        )
        parts += [f"![Figure {number}: The bridge from the south.]({folder / 'f.png'})"] * (
            number % 9 == 5
        )
    (folder / "a.md").write_text("\n\n".join(parts))


def in_columns(path):
    """A Word file gets two columns and a running head."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    main, office = (
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    )
    parts["word/header1.xml"] = (
        f'<w:hdr xmlns:w="{main}"><w:p><w:r><w:t xml:space="preserve">Annual Report </w:t></w:r><w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:hdr>'
    )
    link = f'<Relationship Id="h" Type="{office}/header" Target="header1.xml"/></Relationships>'
    parts["word/_rels/document.xml.rels"] = parts["word/_rels/document.xml.rels"].replace(
        b"</Relationships>", link.encode()
    )
    section = b'<w:sectPr><w:headerReference w:type="default" r:id="h"/><w:cols w:num="2" w:space="500"/></w:sectPr>'
    parts["word/document.xml"] = re.sub(
        rb"(?s)<w:sectPr ?/>|<w:sectPr>.*</w:sectPr>", section, parts["word/document.xml"]
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def made(folder, sentences, page):
    source(folder, sentences)
    for name in "a.html", "a.docx":
        pandoc(folder / "a.md", folder / name)
    in_columns(folder / "a.docx")
    libreoffice(folder / "a.docx", "pdf")
    (folder / "b.html").write_text(
        f'<meta charset="utf-8">{STYLE}<div>{(folder / "a.html").read_text()}'
    )
    page.goto((folder / "b.html").as_uri())
    page.pdf(
        path=folder / "b.pdf",
        display_header_footer=True,
        margin=dict.fromkeys(["top", "bottom"], "2cm"),
    )
    return ["a.md", "a.html", "a.docx", "a.pdf", "b.pdf"]


def missing(path, sentences):
    paragraphs = "\n".join(" ".join(each.split()) for each in tds.read_text(path).split("\n\n"))
    return [each for each in sentences if each not in paragraphs]


def plain_sentences(path, count):
    text = " ".join(line for _, line in islice(read_lines(path), 40 * count))
    return re.findall(
        r"(?<=[a-z]{3}\. )[A-Z](?:[\w,;()%]|[ -](?=\w)){30,400}[a-z]\.(?= [A-Z])", text
    )[:count]


def test_at_least_98_of_100_sentences_are_exact(data, page, tmp_path):
    sentences = plain_sentences(next(Path(data, "text").glob("government*")), 300)
    assert len(sentences) == 300
    for name in made(tmp_path, sentences, page):
        assert len(missing(tmp_path / name, sentences)) <= 6, name
        assert "Annual Report" not in tds.read_text(tmp_path / name)
