"""The page of `-o hits.html`, in a real browser."""

import json
from pathlib import Path

import pytest

from support.processes import tds as command

MARKUP = '</script><img src=x onerror="alert(1)"><b>'
TEXTS = [
    "The lid never closed.",
    "Ann said that the fan broke.",
    f"Tom wrote {MARKUP} there.",
    "Zoe fixed the pump.",
]


@pytest.fixture
def opened(en, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.json").write_text(json.dumps([{"text": text, MARKUP: MARKUP} for text in TEXTS]))
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    def written(*job):
        command(*job, "-j", 1, "-o", "hits.html")
        page.goto((tmp_path / "hits.html").as_uri())
        return page

    yield written
    assert all(url.endswith("hits.html") for url in asked)


def test_rows_are_filtered_sorted_and_opened_by_keyboard_and_markup_stays_text(opened):
    page = opened("search", "r.json", "--block", "role=subject")
    assert MARKUP in page.inner_text("table") and not page.locator("img").count()
    page.get_by_role("button", name="text", exact=True).press("Enter")
    assert page.locator("td.text").all_inner_texts()[:3] == ["Ann", "the fan", "The lid"]
    page.focus("#filter")
    page.keyboard.type("text:fan")
    assert page.locator("tr.row").count() == 1
    page.locator(".opener").press("Enter")
    assert page.locator(".structure mark").all_inner_texts() == ["the", "fan"]
    assert "subject" in page.inner_text(".block.marked")


def test_what_is_no_fact_looks_it(opened):
    page = opened("extract", "r.json")
    assert page.locator("tr.doubtful td.lemma").all_inner_texts() == ["not close", "break"]
    assert "reported" in page.locator("tr.doubtful").last.inner_text()
    page.select_option("#held", "facts")
    assert not page.locator("tr.doubtful").count() and "fix" in page.inner_text("#rows")


def test_ten_thousand_rows_on_a_phone(opened):
    trees = (f"(S (NP (NN w{number})) (VP (VBD left)))\n" for number in range(10_000))
    Path("a.mrg").write_text("".join(trees))
    page = opened("search", "a.mrg", "--tree", "NP")
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.inner_text("#count") == "10,000 of 10,000 rows"
    assert page.locator("tr.row").count() == 200
    page.fill("#filter", "w9876")
    page.click(".opener")
    assert page.inner_text(".structure mark") == "w9876"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
