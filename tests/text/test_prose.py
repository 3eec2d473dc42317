"""HTML, Markdown, Word and PDF, as real writers save them."""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pypdfium2
import pytest
from PIL import Image

import tds
from support.processes import tds as command
from support.writers import libreoffice, pandoc

LONG = (
    "Zoë bought a well-known kettle from the little shop at the far end of the street, and she "
    "carried it home through the rain in a paper bag that fell apart on the stairs."
)
SENTENCES = [
    "The new kettle",
    LONG,
    "It didn’t work, so she read the manual.",
    "The lid leaks",
    "The switch sticks",
    "Unplug it",
    "Call us",
    "Nobody answered her letter.",
]
MARKDOWN = f"""# The new kettle

{LONG.replace("little", "*little*")}
It didn’t work, so she read [the manual](https://example.org/manual.html).

- The lid leaks
- The switch sticks

1. Unplug it
2. Call us

```python
print("This is code.")
```

Nobody ans**wer**ed her letter.
"""
NAMES = ["a.txt", "a.md", "a.html", "a.docx", "a.pdf"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    (folder / "a.txt").write_text("\n\n".join(SENTENCES))
    (folder / "a.md").write_text(MARKDOWN)
    for name in "a.html", "a.docx":
        pandoc(folder / "a.md", folder / name)
    libreoffice(folder / "a.docx", "pdf")
    return folder


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.xdist_group("documents")
def test_one_passage_gives_the_same_sentences_in_every_format_at_their_offsets(en, saved):
    rows = list(tds.search(saved, tree="ROOT"))
    for name in NAMES:
        own, text = [r for r in rows if r["source"].endswith(name)], tds.read_text(saved / name)
        assert [text[row["start"] : row["end"]] for row in own] == SENTENCES, name
        assert {row.get("page") for row in own} == {1 if name == "a.pdf" else None}
        assert command("convert", saved / name, "--to", "text").stdout == text


def test_a_pdfs_rows_have_their_pages_and_no_running_heads(en):
    body = "".join(f"<p>{LONG} This is part {number}.</p>" for number in range(60))
    head = '<div title="header"><p>The Kettle Review</p></div>'
    foot = '<div title="footer"><p>Page <sdfield type="PAGE">1</sdfield></p></div>'
    Path("a.html").write_text(f'<html><meta charset="utf-8"><body>{head}{body}{foot}')
    libreoffice("a.html", "pdf", "--infilter=HTML (StarWriter)")
    assert "Kettle Review" in pypdfium2.PdfDocument("a.pdf")[0].get_textpage().get_text_range()
    rows = list(tds.search("a.pdf", tree="ROOT"))
    assert [row["text"].replace("\f", " ") for row in rows[::2]] == [LONG] * 60
    pages = [row["page"] for row in rows]
    assert pages == sorted(pages) and {*pages} == {*range(1, pages[-1] + 1)} and pages[-1] > 2


def test_sentences_that_differ_in_a_number_are_no_running_head():
    page = "<p style='page-break-before:always'>The patient was {} years old.</p>"
    Path("a.html").write_text("".join(map(page.format, (41, 67, 23))))
    libreoffice("a.html", "pdf")
    assert tds.read_text("a.pdf").count("The patient was") == 3


def test_only_a_pages_prose_is_read():
    Path("a.html").write_bytes(
        b'<html><head><meta charset="windows-1252"><title>Shop</title><style>p {x: y}</style>'
        b'<script src="http://127.0.0.1:9/a.js">alert("No.")</script></head><body><nav>Home</nav>'
        b"<p>Caf\xe9s &amp; <b>b</b>ars<!-- hidden --> close<br>late.<p hidden>Not shown."
        b"<table><tr><td>It leaks<td>It sticks</table><pre>x = 1</pre>"
    )
    assert tds.read_text("a.html") == "Cafés & bars close\nlate.\n\nIt leaks\n\nIt sticks\n"


def test_what_is_struck_out_and_what_programs_leave_in_a_folder_is_not_read(en):
    Path("web/a_files").mkdir(parents=True)
    Path("web/a.html").write_text("<p>It costs <del>ten</del> <ins>five</ins> dollars.")
    Path("web/b.md").write_text("It was ~~not~~ cheap.")
    for name in "a_files/s.js", "desktop.ini", "~$c.docx":
        Path("web", name).write_text("var dogs = bark;")
    found = [row["text"] for row in tds.search("web", tree="ROOT")]
    assert found == ["It costs five dollars.", "It was cheap."]


def test_a_stray_quote_costs_only_its_own_record(en):
    Path("q.csv").write_text('id,text\n1,"Dogs bark.\n2,Cats sleep.\n3,"Birds sing."\n')
    with pytest.warns(UserWarning, match="q.csv:2: its quotes"):
        assert [row["id"] for row in tds.stats("q.csv", skip_bad=True)] == ["2", "3"]


def test_a_mapping_names_its_texts_and_a_table_is_refused(en):
    assert [each.text for each in en.pipe({"a": "Dogs bark."})] == ["Dogs bark."]
    for call in en.pipe, tds.extract:
        with pytest.raises(tds.InputError, match="give one column"):
            call(pd.DataFrame({"text": ["Dogs bark."]}))


@pytest.mark.xdist_group("documents")
def test_a_scanned_locked_or_damaged_file_says_so(saved):
    Image.new("L", (200, 200), 128).save("scan.pdf")
    Path("locked.txt").write_text("Dogs bark.")
    options = '{"EncryptFile":{"type":"boolean","value":"true"},'
    options += '"DocumentOpenPassword":{"type":"string","value":"secret"}}'
    libreoffice("locked.txt", f"pdf:writer_pdf_Export:{options}")
    Path("locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    for name in "a.pdf", "a.docx":
        Path(f"cut{Path(name).suffix}").write_bytes((saved / name).read_bytes()[:700])
    causes = {"scan": "run OCR", "locked": "locked with a password", "cut": "it is damaged"}
    for name in "scan.pdf", "locked.pdf", "locked.docx", "cut.pdf", "cut.docx":
        failed = command("convert", name, "-o", "out.txt", status=1).stderr
        assert f"{name}: " in failed and causes[Path(name).stem] in failed
        assert not Path("out.txt").exists()


def test_an_archive_that_unpacks_past_the_limit_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip:
        zip.writestr("word/document.xml", bytes(101_000_000))
    Path("a.docx").write_bytes(packed.getvalue())
    with pytest.raises(tds.InputError, match="unpacks past the limit of 100 MB"):
        tds.read_text("a.docx")


@pytest.mark.parametrize(
    ("name", "markup", "prose"),
    [
        ("a.html", "<!DOCTYPE html><title>T</title><main><p>It broke.</p></main>", "It broke."),
        ("a.html", "<html><body><p>One.</p></body></html><p>Two.</p>", "One.\n\nTwo."),
        ("a.html", "<menu><li>Home</li></menu><p>One<a href=#n>[<sup>1</sup>]</a>.", "One."),
        ("a.md", "See [the 2<sup>nd</sup> part](#two) now.", "See the 2nd part now."),
        ("a.md", "Set the <title> now.\n\nThen go.", "Set the <title> now.\n\nThen go."),
        ("a.md", "- <script> is bad.\n- Go.\n\nStop.", "<script> is bad.\n\nGo.\n\nStop."),
        ("a.md", "Our <svg width='1'/> logo <del>was old</del>", "Our logo"),
        ("a.md", "---\nOne.\n\n---\n\nTwo.", "One.\n\nTwo."),
        ("a.md", "---\n# about\ndate made: 2020\n---\nTwo.", "Two."),
        ("a.html", "One<a href=#f>\n<sup>1</sup>&nbsp;<sup>2</sup></a> two.", "One two."),
        ("a.html", "<head><xml><o:Author>Bo</o:Author></xml></head>One</body>Two", "One\n\nTwo"),
        ("a.html", "It <b style='TEXT-DECORATION: line-through'>never</b> ran.", "It ran."),
        ("a.md", "Use a <select> <del>not</del> here.", "Use a <select> here."),
    ],
)
def test_loose_markup_loses_no_prose(tmp_path, name, markup, prose):
    (tmp_path / name).write_text(markup)
    assert tds.read_text(tmp_path / name) == f"{prose}\n"
