"""Documents, records and mail give the text that a reader sees."""
# ruff: noqa: E501

import datetime
import os
import pty
import re
import subprocess
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pytest

import tds
from support.processes import TDS, environment
from support.processes import tds as command
from support.writers import docx, pdf
from tds.formats import json_records

OPEN = (
    "The council approved the new bridge after a long debate about",
    "its cost, and on the following day the mayor of the town signed",
)
WHOLE = " ".join([*OPEN, "the order."])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def at(x, y, *lines, size=11):
    return (
        f"BT /F {size} Tf 14 TL {x} {y} Td " + " T* ".join(f"({each})Tj" for each in lines) + " ET "
    )


def paragraphs(path):
    return [" ".join(each.split()) for each in tds.read_text(path).split("\n\n")]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([at(210, 700, "Annual Report") + at(72, 660, own) + at(300, 60, n) for n, own in enumerate([*OPEN, "the order."], 1)], [WHOLE]),
        ([at(72, 130, *OPEN) + at(72, 70, "1 See the minutes.", size=8), at(72, 720, "the order.")], ["1 See the minutes.", WHOLE]),
        ([at(72, 130, *OPEN), at(72, 560, "Figure 1: The bridge.") + at(72, 520, "the order.")], [WHOLE, "Figure 1: The bridge."]),
        ([at(72, 500, *OPEN, "the order.") + "q .707 .707 -.707 .707 150 400 cm " + at(0, 0, "DRAFT COPY", size=48) + "Q"], [WHOLE]),
        ([at(20, 500, *OPEN, size=9) + at(320, 700, "the order.", size=9)], [WHOLE]),
        ([at(72, 672, "T", size=42) + at(100, 700, OPEN[0][1:], OPEN[1], "the order.")], [WHOLE]),
        (["BT /F 11 Tf 1.2 Tc 72 700 Td (The board met.)Tj ET"], ["The board met."]),
        (["BT /F 11 Tf 72 700 Td [(R)702(R)20(e)536(e)20(n)536(n)20(t)258(t)20( is due.)]TJ ET"], ["Rent is due."]),
        (["BT /F 11 Tf 72 700 Td [(Ann)-1200(sold)-1200(it.)]TJ ET"], ["Ann sold it."]),
        ([at(72, 700, "The team built a simple and conversation-", "centric design for the whole govern-", "ment.")], ["The team built a simple and conversation-centric design for the whole government."]),
        (["BT /F 11 Tf 72 700 Td (It cost $200)Tj /F 7 Tf 4 Ts (1)Tj /F 11 Tf 0 Ts ( for 10)Tj /F 7 Tf 4 Ts (6)Tj /F 11 Tf 0 Ts ( cells.)Tj ET"], ["It cost $200 for 10⁶ cells."]),
        ([at(72, 700, "The committee counted all the votes and found that the total was", "120. The chair then left.")], ["The committee counted all the votes and found that the total was 120. The chair then left."]),
        ([at(72, 700, "a. the tenant pays the rent", "b. the landlord mends the roof")], ["the tenant pays the rent", "the landlord mends the roof"]),
        ([at(72, 700, f"Group {n} had {n}0 mg") + at(72, 60, f"Report 7, page {n}") for n in (1, 2, 3)], [f"Group {n} had {n}0 mg" for n in (1, 2, 3)]),
        ([at(72, 700, "n = 120")], ["n = 120"]),
    ],
)  # fmt: skip
def test_pdf(pages, expected):
    assert paragraphs(pdf(*pages)) == expected


@pytest.mark.parametrize("how", [{"rotate": 90}, {"rotate": 180}, {"font": "Courier"}])
def test_a_turned_page_or_a_typewriters_font_changes_nothing(how):
    assert paragraphs(pdf(at(72, 700, *OPEN, "the order."), **how)) == [WHOLE]


def test_a_pdf_that_inflates_is_named_and_its_folder_goes_on(en):
    packer = zlib.compressobj(1)
    pdf(
        b"".join([*(packer.compress(b" " * 10**7) for _ in range(70)), packer.flush()]),
        filter=b"/Filter/FlateDecode",
    )
    Path("b.txt").write_text("Ann left.")
    done = command("extract", ".", "--skip-bad", "-j", 1)
    assert "a.pdf: reading it is past the limit" in done.stderr and "leave" in done.stdout


def field(kind, inner=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'


def run(text, marks=""):
    return f"<w:r><w:rPr>{marks}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (f"<w:fldSimple>{run('Acme')}</w:fldSimple><w:r><w:instrText>REF</w:instrText></w:r>", "Acme"),
        (f"<w:sdt><w:sdtContent><w:ins>{run('Acme')}</w:ins><w:moveFrom>{run('no')}</w:moveFrom></w:sdtContent></w:sdt>", "Acme"),
        ('<w:r><w:t>a</w:t><w:cr/><w:t>b</w:t><w:br w:type="page"/><w:t>c</w:t><w:ptab/><w:t>d</w:t></w:r>', "a b c d"),
        (run("not ", "<w:dstrike/>") + run("not ", "<w:vanish/>") + run("so", '<w:strike w:val="0"/>'), "so"),
        (run("not ", '<w:rStyle w:val="Gone"/>') + run("so"), "so"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + '<w:r><w:t>g </w:t><w:sym w:font="Symbol" w:char="F0B1"/></w:r>', "5 μg ±"),
        ("<m:oMath><m:r><m:t>2x</m:t></m:r></m:oMath>" + run(" or ") + "<m:oMath><m:f><m:r><m:t>1</m:t></m:r></m:f></m:oMath>", "2x or [formula]"),
        (run("5 m") + run("2", '<w:vertAlign w:val="superscript"/>') + run(" wide") + run("3", '<w:vertAlign w:val="superscript"/>'), "5 m² wide"),
        (run("not ", '<w:rStyle w:val="Heir"/>') + run("10") + run("6", '<w:position w:val="6"/>'), "10⁶"),
        (field("begin", '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="all"/><w:listEntry w:val="none"/></w:ddList></w:ffData>') + field("end"), "none"),
        (field("begin") * 2 + field("separate") + run("F") + field("end") + field("separate") + run("her") + field("end"), "her"),
        (run("it ") + '</w:p><w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>' + run("Or ") + "</w:p><w:p>" + run("pay"), "it¶Or pay"),
    ],
)  # fmt: skip
def test_word(middle, expected):
    initial = f'<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{run("P")}</w:p>'
    style = '<w:style w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>'
    style += '<w:style w:styleId="Heir"><w:basedOn w:val="Gone"/></w:style>'
    found = paragraphs(docx(f"{initial}<w:p>{run('ay ')}{middle}{run(' now.')}</w:p>", style))
    assert "¶".join(found) == f"Pay {expected} now."


def test_a_small_word_file_of_endless_elements_is_refused():
    with pytest.raises(tds.InputError, match=r"a\.docx: it is past the limit of 2,000,000 XML"):
        tds.read_text(docx("<w:p>" + "<w:r/>" * 2_100_000 + "</w:p>"))


@pytest.mark.parametrize(
    ("name", "markup", "expected"),
    [
        ("a.html", "<p>It held 10<sup>6</sup> cells<sup>12</sup> in 1990<sup>3</sup>.", ["It held 10⁶ cells in 1990."]),
        ("a.html", "<h1>Minutes</h1><pre>The board\nmet.\n\nIt voted.</pre>", ["Minutes", "The board met.", "It voted."]),
        ("a.html", '<p>See the guide<span class="sr-only">new window</span>.<div><a>physics</a><a>maths</a></div>', ["See the guide.", "physics maths"]),
        ("a.html", '<div class="navbar">Home</div><p>Ann sold the old farm.</p><footer>Contact us</footer>', ["Ann sold the old farm."]),
        ("a.html", "<div>Contact us</div><div><main>Ann sold the farm.</main></div>", ["Ann sold the farm."]),
        ("a.html", "<p>In <ruby>Kyoto<rp>(</rp><rt>kyo</rt><rp>)</rp></ruby> it is <math><mn>2</mn><mi>x</mi></math> or <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>.", ["In Kyoto it is 2x or [formula]."]),
        ("a.md", '+++\ntitle = "Acme"\n+++\nAnn left \\* &amp; won.[^a]\n\n[^a]: So.', ["Ann left * & won.", "So."]),
        ("a.md", "> [!WARNING]\n> It is hot.\n\n!!! note\n    Oil it.\n\n:::tip\nTom left.\n:::\n", ["It is hot.", "Oil it.", "Tom left."]),
        ("a.html", "<p>50m<sup>2</sup>, 10<sup>–3</sup>, (a+b)<sup>2</sup>, <sup>14</sup>C, cells<sup>a,b</sup>, the 2<sup>d</sup>", ["50m², 10⁻³, (a+b)², ¹⁴C, cells, the 2d"]),
        ("a.html", '<style>.a{text-decoration:line-through}.b{vertical-align: super}</style><p>Do <span class="a">not </span>pay 10<span class="c b">6</span>.', ["Do pay 10⁶."]),
        ("a.html", '<h3><button aria-expanded="true">Why?</button></h3><p hidden="until-found">Click <button>Save</button>, <q>now</q>.<p><button>Buy</button>', ["Why?", "Click Save, “now”."]),
        ("a.html", '<p>It is <script type="math/tex">x</script> at <a href="http://a.org">http://a.org</a>.', ["It is [formula] at http://a.org."]),
        ("a.md", 'Use <script src="x"> or <your name>.\n\n- [ ] Sign\n\n- [x] Pay $$x^2$$\n', ['Use <script src="x"> or <your name>.', "Sign", "Pay [formula]"]),
        ("a.md", '---\nNote: we met.\n\nAnn left.\n\n---\n\n!!! tip "Oil"\r\n    Do it.\r\n\r\n```{note}\nTom left.\n```\n', ["Note: we met.", "Ann left.", "Oil", "Do it.", "Tom left."]),
    ],
)  # fmt: skip
def test_markup(name, markup, expected):
    Path(name).write_text(markup)
    assert paragraphs(name) == expected


@pytest.mark.parametrize(("markup", "said"), [("<nav>Home and away</nav><p>Hi", "% of its words"), ("<script>x</script>", "no prose")])  # fmt: skip
def test_a_reader_says_when_it_leaves_out_most_words(markup, said):
    Path("a.html").write_text(markup)
    with pytest.warns(UserWarning, match=said):
        tds.read_text("a.html")


def workbook(*rows, change=lambda data: data):
    book = openpyxl.Workbook()
    for row in ("day", "text"), *rows:
        book.active.append(row)
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("a.xlsx", "w") as changed:
        for name in plain.namelist():
            changed.writestr(name, change(plain.read(name)))
    return "a.xlsx"


def texts(path):
    return [text for text, _ in tds.read_records(path)]


def test_a_strict_workbook_with_an_emoji_and_an_error():
    def strict(data):
        return re.sub(
            rb"schemas.openxmlformats.org/(officeDocument|spreadsheetml)/2006/",
            rb"purl.oclc.org/ooxml/\1/",
            data,
        )

    with pytest.warns(UserWarning, match="have no text"):
        assert texts(workbook((1, "Good _xD83D__xDE00_"), (2, "#N/A"), change=strict)) == [
            "Good 😀",
            "",
        ]


def test_a_formula_with_no_saved_value_is_named():
    with pytest.warns(UserWarning, match="no saved value, as in A2"):
        texts(workbook(("=1+1", "Fine.")))


def test_a_workbooks_date_is_a_date_in_a_workbook(en):
    command(
        "entities", workbook((datetime.date(2020, 1, 2), "Ann left.")), "-j", 1, "-o", "out.xlsx"
    )
    assert openpyxl.load_workbook("out.xlsx").active["B2"].value == datetime.datetime(2020, 1, 2)


def test_html_in_a_cell():
    Path("a.csv").write_text(
        "text\nIt didn&#39;t close.<br /><br />Ann <b>fixed</b> it.\nIs a<b & c>d <so>?\n"
    )
    with pytest.warns(UserWarning, match="1 record.* hold HTML"):
        assert texts("a.csv") == ["It didn't close.\n\nAnn fixed it.", "Is a<b & c>d <so>?"]
    Path("a.csv").write_text("text\nIt is <del><b>not</b> </del>&pound;5 for 10<sup>6</sup>.\n")
    with pytest.warns(UserWarning, match="1 record.* hold HTML"):
        assert texts("a.csv") == ["It is £5 for 10⁶."]


def test_an_oversized_record_is_called_so(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_LIST_CHARACTERS", 20_000)
    Path("a.json").write_text('[{"text":\n"' + "a\n" * 50_000 + '"}]')
    with pytest.raises(tds.InputError, match="past the limit"):
        texts("a.json")


def test_no_escape_code_reaches_a_terminal(en):
    Path("a.csv").write_text("id,text\n\x1b[2J,Ann left.\n")
    ours, theirs = pty.openpty()
    subprocess.run(
        [*TDS, "extract", "a.csv", "-j", "1", "--to", "csv"],
        stdout=theirs,
        env=environment(),
        check=True,
    )
    assert b"leave" in (shown := os.read(ours, 10_000)) and b"\x1b" not in shown


MAIL = """From: Ann Lee <ann@example.org>
Date: Mon, 3 Feb 2020 09:00:00 +0000
Subject: =?utf-8?q?Caf=C3=A9?= opens today
Content-Transfer-Encoding: quoted-printable

> I sold the old
> farm. It was small.

I bought the ca=
fe.

-----Original Message-----
From: Bo Roe
Sent: Sunday

I left.
"""


def test_mail_is_records_and_i_is_the_sender_only_outside_what_is_quoted(en):
    Path("a.eml").write_text(MAIL)
    Path("a.mbox").write_text(f"From ann Mon Feb  3 09:00:00 2020\n{MAIL}\n" * 2)
    rows = list(tds.extract("a.eml"))
    assert [(r["agent_name"], r["lemma"], r["patient"], r["status"]) for r in rows] == [
        (None, "sell", "the old farm", "reported"), ("farm", "be", "small", "reported"),
        ("Ann Lee", "buy", "the cafe", "asserted"), (None, "leave", None, "reported"),
    ]  # fmt: skip
    assert (rows[0]["meta.subject"], rows[0]["date"]) == (
        "Café opens today",
        "2020-02-03 09:00:00+00:00",
    )
    assert [r["lemma"] for r in tds.extract("a.mbox")] == [r["lemma"] for r in rows] * 2


@pytest.mark.parametrize(
    ("rest", "text"),
    [
        (b"Content-Type: text/plain; charset=iso-8859-1\n\nI didn\x92t.", "I didn’t."),
        ("Content-Type: text/plain; charset=us-ascii\n\nI didn’t.".encode(), "I didn’t."),
        (b"To: .Tom <t@[x.org>, all:;<>\nSubject: caf\xe9\n\nI left.", "I left."),
        (b"Content-Type: text/plain; format=flowed; delsp=yes\n\nI ap \nprove.", "I approve."),
        (b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nOne.\n--b\nContent-Type: image/png\n\nx\n--b\n\nTwo.\n--b--", "One.\n\nTwo."),
        (b"Content-Type: text/html\n\n<blockquote>Paid?</blockquote>Yes.<blockquote>Sure?</blockquote>", "> Paid?\n\nYes.\n\n> Sure?\n"),
        (b"\nNo.\nOn 1 May, Tom wrote:\nI stole it.", "No.\n> On 1 May, Tom wrote:\n> I stole it."),
        (b"\nFrom Monday we open at 9:30\nevery day.", "From Monday we open at 9:30\nevery day."),
    ],
)  # fmt: skip
def test_a_mails_text(rest, text):
    Path("a.mbox").write_bytes(b"From \nFrom: Ann <a@x.org>\n" + rest)
    [(found, fields)] = tds.read_records("a.mbox")
    assert found == text and str(fields).isprintable() and "\\ud" not in str(fields)


def test_a_mail_in_an_unnamed_charset_is_not_guessed_at():
    Path("a.eml").write_bytes(b"From: Ann <a@x.org>\n\nI didn\x92t.")
    assert "a.eml:1: this message is not in utf-8" in command("parse", "a.eml", status=1).stderr
    assert next(tds.read_records("a.eml", encoding="cp1252"))[0] == "I didn’t."


def test_mail_as_plain_text(en):
    rows = list(
        tds.extract(
            en(
                "From: Ann Lee\nSubject: Acme buys Zed\n\n> I sold the old\n> farm.\n\n>5 people came."
            )
        )
    )
    assert [(r["lemma"], r["sentence_text"]) for r in rows] == [
        ("sell", "I sold the old farm."),
        ("come", ">5 people came."),
    ]
