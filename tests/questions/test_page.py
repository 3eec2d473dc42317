"""The page of `-o hits.html`, in a real browser."""
# ruff: noqa: E501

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


def test_one_negation_is_shown_once(opened):
    Path("a.txt").write_text(
        "Nobody came. I saw no reason. We did not pay. She left without paying Tom."
    )
    page = opened("extract", "a.txt")
    assert page.locator("td.lemma").all_inner_texts() == [
        "come",
        "see",
        "not pay",
        "leave",
        "not pay",
    ]
    assert page.locator("tr.doubtful").count() == 4
    Path("a.txt").write_text("We did not pay Tom. Acme denied that it sold the data.")
    page = opened("extract", "a.txt", "--triples")
    assert page.locator("td.relation").all_inner_texts() == ["did not pay", "denied", "not sold"]


def test_the_filter_searches_what_is_shown_and_takes_tests(opened):
    Path("reviews").mkdir()
    Path("reviews/a.txt").write_text(
        "Ann didn’t read the review. " + "Tom left. " * 11 + "We fly tomorrow."
    )
    page = opened("extract", "reviews", "--triples")
    counts = {
        "review": 1,
        "negated": 1,
        "n't": 1,
        "sentence:1": 1,
        "sentence >= 12": 2,
        "negated=false": 12,
    }
    for term, count in (
        counts | {"tense=future": 1, '"the review"': 1, "source:reviews": 13}
    ).items():
        page.fill("#filter", term)
        assert (term, page.locator("tr.row").count()) == (term, count)
    page.fill("#filter", "stat=asserted")
    assert "No column is called “stat”" in page.inner_text("#problem")
    page.fill("#filter", "")
    page.select_option("#held", "facts")
    assert page.locator("tr.row").count() == 11
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(100)
    assert page.locator("tr.row").count() == (11 if page.input_value("#held") else 13)


def test_on_a_phone_every_field_sorts_and_a_structure_opens_at_its_match(opened):
    text = "In the long wet spring of that year, after the old men and the young women had left, Tom was hired."
    records = [{"text": text, **{f"f{n}": n * k for n in range(8)}} for k in (1, 2)]
    Path("r.json").write_text(json.dumps(records))
    page = opened("search", "r.json", "--block", "lemma=Tom")
    page.set_viewport_size({"width": 360, "height": 640})
    page.select_option("#sort", label="f7")
    page.check("#downwards")
    assert page.locator("td[data-title=f7]").all_inner_texts() == ["14", "7"]
    page.locator(".opener").first.click()
    assert 0 < page.locator(".block.head").bounding_box()["x"] < 340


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
