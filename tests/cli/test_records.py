# ruff: noqa: E501
import csv
import gzip
import io
import json
from pathlib import Path

import conllu
import nltk
import openpyxl
import pytest

import tds
from support.processes import tds as command
from support.writers import libreoffice

RECORDS = [
    {"id": "007", "text": 'Dogs bark; cats "purr", I think.\nMary sings.', "by": "Zoë"},
    {"id": "r2", "text": "", "by": ""},
    {"id": "r3", "text": "   The dog slept.", "by": "a\nb"},
]


@pytest.fixture
def parse(neural, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def parsed(name, content, *flags, status=0):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("parse", name, "-m", neural.model, "-j", 1, *flags, status=status)

    return parsed


def table(delimiter=",", end="\n", field="text"):
    file = io.StringIO()
    rows = [["id", field, "by"], *(record.values() for record in RECORDS)]
    csv.writer(file, delimiter=delimiter, lineterminator=end).writerows(rows)
    return file.getvalue()


def json_lines(records=RECORDS):
    return "".join(json.dumps(record) + "\n" for record in records)


FILES = {
    "a.jsonl": json_lines(),
    "a.NDJSON.gz": gzip.compress(f"\ufeff{json_lines()}\n".encode()),
    "a.csv": table(),
    "excel.csv": "\ufeff" + table(";", "\r\n", "Text") + ";;\r\n\r\n",
    "sep.csv": "sep=|\n" + table("|"),
    "a.tsv": table("\t"),
    "titled.csv": "Reviews of May\n\n" + table(),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_sentences_with_the_other_fields(parse, name):
    done = parse(name, FILES[name], "--to", "tds", "-o", "out")
    assert "1 record(s) have no text" in done.stderr
    rows = [json.loads(line) for line in Path("out").read_text().splitlines()]
    assert [row["meta"]["id"] for row in rows] == ["007", "007", "r2", "r3"]
    assert rows[3]["meta"] == {"id": "r3", "by": "a\nb"} and rows[3]["offsets"][0] == [3, 6]
    found = [{"text": each.text, **each.meta} for each in tds.read_documents("out")]
    assert found == RECORDS


def test_conllu_python_and_workers_have_the_fields(parse, neural, cluster, client):
    local = parse("a.csv", table(), "--to", "conllu").stdout
    metas = [json.loads(each.metadata["meta"]) for each in conllu.parse(local)]
    assert [meta["by"] for meta in metas] == ["Zoë", "Zoë", "", "a\nb"]
    cluster.workers("all")
    assert parse("a.csv", table(), "--to", "conllu", "--redis", cluster.url).stdout == local
    remote = client.fetch(client.submit("a.csv", neural.model, text=True)).documents()
    with pytest.warns(UserWarning, match="no text"):
        here = list(tds.Parser(neural.model).pipe(tds.read_records("a.csv")))
    assert [(d.text, d.meta) for d in remote] == [(d.text, d.meta) for d in here]
    assert here[2].sentences[0].meta["id"] == "r3"


def test_the_text_field_is_named_or_the_fields_are_listed(parse):
    assert "'id', 'body', 'by'" in parse("a.csv", table(field="body"), status=1).stderr
    flags = "--text-field", "BODY", "--input-format", "csv"
    assert parse("a.txt", table(field="body"), *flags).stdout == parse("a.csv", table()).stdout
    parses = parse("a.csv", table(), "--to", "tds").stdout
    assert "parses, not text" in parse("own.jsonl", parses, status=1).stderr


def test_tsv_with_no_quoting_is_read_as_it_is(parse):
    done = parse("a.tsv", 'id\ttext\n1\t"Go" he said\n2\tNo\n', "--to", "tds")
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ['"Go" he said', "No"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'id\ttext\n1\t"It was late.\n2\tWe left."\n3\tNo.\n', ['"It was late.', 'We left."', "No."]),
        ("a.tsv", 'id\ttext\n1\t"Two\nlines."\n2\tNo.\n', ["Two\nlines.", "No."]),
        ("a.csv", 'id, text\n1, "We left, then."\n2, No.\n', ["We left, then.", "No."]),
        ("a.csv", 'id,text\n1, "We left, then."\n', ["We left, then."]),
    ],
)  # fmt: skip
def test_quotes_and_spaces_as_programs_write_them(tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    expected = [(text, {"id": str(number)}) for number, text in enumerate(texts, 1)]
    assert list(tds.read_records(tmp_path / name)) == expected


def test_what_is_ambiguous_or_cut_short_is_refused_with_its_cause(parse):
    assert (
        "a.csv:2: the header seems to be here, under a title"
        in parse("a.csv", "My,long,title\nid,text\n1,Hi.\n", status=1).stderr
    )
    assert "the array is cut short" in parse("a.json", '[{"text": "Hi."},', status=1).stderr


def test_a_workbook_that_libreoffice_saved(parse):
    Path("r.csv").write_text('year,text,by\n1990,"Dogs bark, I think.",Zoë\n2000,12,\n')
    libreoffice("r.csv", "xlsx", "--infilter=CSV:44,34,76")
    assert list(tds.read_records("r.xlsx")) == [
        ("Dogs bark, I think.", {"year": 1990, "by": "Zoë"}),
        ("12", {"year": 2000, "by": ""}),
    ]
    assert "it is damaged" in parse("cut.xlsx", Path("r.xlsx").read_bytes()[:900], status=1).stderr


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.jsonl", b'{"text": "cut', "not a JSON object"),
        ("a.jsonl", b'{"text": 5}', "no string"),
        ("a.jsonl", b'{"text": "a", "id": 123456789012345678901234}', "64-bit"),
        ("a.jsonl", b'{"text": "a", "text": "b"}', "same name"),
        ("a.jsonl", b'{"text": "caf\xe9"}', "--encoding"),
        ("a.jsonl", b'{"text": "a\\u0000b\\u0000c\\u0000"}', "binary"),
        ("a.csv", b"2,a,b", "3 cell(s)"),
        ("a.csv", b'2,"a"b', "quotes"),
        ("a.csv", b"2,caf\xe9", "--encoding"),
    ],
)
def test_a_bad_record_is_named_and_can_be_skipped(parse, name, bad, cause):
    first, good = (b"id,text", b"1,Dogs bark.") if "csv" in name else (b"", b'{"text": "Hi."}')
    content = b"\n".join([first, good, bad, good])
    failed = parse(name, content, "-o", "out", status=1).stderr
    assert f"{name}:3: " in failed and cause in failed and not Path("out").exists()
    done = parse(name, content, "--skip-bad")
    assert f"{name}:3: " in done.stderr and done.stdout.count("(ROOT") == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings(parse, encoding):
    for name, text in ("a.csv", table()), ("a.txt", "Zoë sings."):
        assert "--encoding" in parse(name, text.encode(encoding), status=1).stderr
        assert (
            parse(name, text.encode(encoding), "--encoding", encoding).stdout
            == parse(name, text).stdout
        )
    assert "no text encoding" in parse("a.txt", "Hi", "--encoding", "hex", status=1).stderr


def test_a_file_that_cannot_be_read_is_named_and_can_be_skipped(parse):
    assert "a.doc: a .doc file cannot be read" in parse("a.doc", "Dogs bark.", status=1).stderr
    assert "a.PDF: it is damaged" in parse("a.PDF", "Dogs bark.", status=1).stderr
    Path("a.md").write_text("Dogs bark.")
    done = parse("b.txt", b"Dogs bark.\n\n" * 2000 + b"\xff", "a.md", "a.PDF", "--skip-bad")
    assert done.stdout.count("\n") == 1 and done.stderr.count("is left out") == 2


def test_a_backslash_is_written_so_that_nltk_and_we_read_it(parse):
    for flags in (), ("--to", "tds"):
        parse("a.txt", "Dogs \\ bark a\\", "--tokenized", *flags, "-o", "out")
        [document] = tds.read_documents("out")
        assert [token.form for token in document.sentences[0].tokens] == [
            "Dogs",
            "\\",
            "bark",
            "a\\",
        ]
    tree = json.loads(Path("out").read_text())["tree"]
    assert nltk.Tree.fromstring(tree).leaves() == ["Dogs", "\\", "bark", "a\\"]


def test_a_sheets_columns_with_no_name_are_all_kept(en, tmp_path):
    book = openpyxl.Workbook()
    for row in ["id", None, None, "text"], [1, "A", 0, "Hi."], [2, None, None, "Go.", 0]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    done = command("parse", path, "--to", "tds", "--skip-bad")
    assert json.loads(done.stdout)["meta"] == {"id": 1, "column B": "A", "column C": 0}
    assert "it has 5 cell(s)" in done.stderr
