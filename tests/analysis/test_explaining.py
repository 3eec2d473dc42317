import re

import pytest

from support.lists import write_lists
from support.processes import tds as command

HOSTILE = "<script>alert&'\"</script>\u202e"
PP = "(PP (IN with) (NP (DT a) (NN knife)))"
HIGH = f"(S (NP (PRP She)) (VP (VBD cut) (NP (DT the) (NN cake)) {PP}))"
LOW = f"(S (NP (PRP She)) (VP (VBD cut) (NP (NP (DT the) (NN cake)) {PP})))"
LAST = """
import tds
class Last(tds.Scorer):
    def score(self, candidates):
        return list(range(len(candidates)))
"""


@pytest.fixture
def explain(tmp_path, page):
    def show(*arguments, **options):
        command("explain", *arguments, "-o", tmp_path / "why.html", **options)
        page.goto((tmp_path / "why.html").as_uri())
        return page.locator("section").first

    return show


def exact(locator):
    return sum(map(float, locator.evaluate_all("cells => cells.map(cell => cell.dataset.exact)")))


def test_a_change_is_said_judged_drawn_and_given_its_reasons(explain, corpus, tmp_path):
    kbest = write_lists(tmp_path / "k", [[(-1.0, LOW), (-2.0, HIGH)]])
    job = kbest, "-m", corpus.model, "--scorer", "tds", "--gold", tmp_path / "gold"
    for gold, outcome, verdict in (
        (HIGH, "a gain", "agrees."),
        (LOW, "a loss", "agrees with the parser."),
    ):
        (tmp_path / "gold").write_text(gold.replace("(PRP She)", "(JJ She)"))
        section = explain(*job)
        assert outcome in section.locator("h2").inner_text()
        [change] = section.locator(".changes li").all_inner_texts()
        assert re.fullmatch(
            f"with a knife attaches to cut, and not to cake. . The gold {verdict}", change.strip()
        )
    assert "attaches to cut" in section.locator(".why h3").inner_text()
    section.locator(".each summary").click()
    assert (
        "knife with with is likelier under cut than under cake"
        in section.locator(".worded").inner_text()
    )
    features = section.locator(".why .pair svg")
    assert (
        features.count() == features.locator(".changed").count() == 2
        and "She" not in features.first.text_content()
    )
    assert "attaches to cut, and not to cake" in features.first.get_attribute("aria-label")
    assert (
        section.locator(".whole .wrong").count() == 2
        and not section.locator(".whole svg").first.is_visible()
    )
    assert section.locator(".trees mark").first.text_content() == "Δ NP"
    assert "the governing block" in section.locator(".glossary").text_content()


@pytest.mark.parametrize("kind", ["tuned", "encoder", "fused"])
def test_the_whole_page(explain, corpus, neural, kind, tmp_path, page):
    lists = [
        [(s, t.replace("(. .)", f"(. {HOSTILE})")) for s, t in kbest] for kbest in corpus.lists
    ]
    (tmp_path / "gold").write_text(corpus.gold.read_text().replace("(. .)", f"(. {HOSTILE})"))
    requests, model = [], corpus.model if kind == "tuned" else neural.model
    page.on("request", lambda request: requests.append(request.url))
    job = write_lists(tmp_path / "k", lists), "-m", model, "--gold", tmp_path / "gold"
    first = explain(*job, "--top", 4, *["--fuse"] * (kind == "fused"))
    assert len(requests) == 1 and page.locator("script, svg:not([aria-label])").count() == 0
    assert "<script>" in first.locator(".sentence").inner_text() and "\u202e" not in page.content()
    changed, _, *outcomes = map(int, re.findall(r"\d+", page.locator("p").first.inner_text()))
    assert changed == sum(outcomes)
    for index in page.locator(".index").all():
        figures = list(map(int, index.locator("td.number").all_inner_texts()))
        assert figures == sorted(figures, reverse=True)
    assert first.locator("h2 a").get_attribute("href") == "#top"
    assert ("Encoder" in first.locator(".brackets").first.text_content()) == (kind != "tuned")
    for section in page.locator("section").all() if kind != "fused" else ():
        lead = exact(section.locator(".difference"))
        assert exact(section.locator(".worded .number")) == pytest.approx(lead, abs=1e-4)
        raw = section.locator(".reasons tbody .number").all_text_contents()
        assert sum(map(float, raw)) == pytest.approx(lead, abs=0.01)
        assert ("wins with a lower score" in section.inner_text()) == (lead < 0)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in 390, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 20, 28)"


def test_one_sentence_and_no_gold(explain, corpus, page):
    job = corpus.kbest, "-m", corpus.model
    assert explain(*job, "--sentence", 3).locator(".whole svg").count() == 2
    explain(*job)
    leads = list(map(float, page.locator(".index td.number").all_inner_texts()))
    assert leads == sorted(leads, reverse=True) and len(leads) == 10
    assert "failed on sentence 8" in command("explain", *job, "--sentence", 8, status=1).stderr


def test_the_main_change_agrees_with_its_heading_and_says_what_the_gold_has(
    explain, page, data, en
):
    lists, gold = data / "craft/dev200.1000best.xz", data / "craft/dev200.gold.mrg"
    for flags in [], ["--fuse"]:
        explain(lists, "-k", 10, "-m", "en", "--gold", gold, "--top", 25, *flags)
        sections = page.locator("section").evaluate_all(
            "all => all.map(s => ['h2 span', '.changes span']"
            ".map(q => s.querySelector(q).className))"
        )
        assert len(sections) > 25 and all(heading == main for heading, main in sections)
        text = page.locator("body").text_content()
        assert "neither." not in text and not re.search(r"is better in [^,]*$", text, re.MULTILINE)
    threshold = int(re.search(r"is above (\d+)%", text)[1])
    for row in page.locator(".brackets tr:has(td)").all_text_contents():
        vote = int(re.findall(r"(\d+)%", row)[-1])
        is_usual = vote >= threshold if row.startswith("added") else vote <= threshold
        assert is_usual or re.search(r"\((it|a sentence) ", row), row


def test_each_reason_is_its_own_and_is_seen_with_the_difference(explain, page, data, en):
    lists, gold = data / "craft/dev200.1000best.xz", data / "craft/dev200.gold.mrg"
    explain(lists, "-k", 20, "-m", "en", "--gold", gold)
    page.set_viewport_size({"width": 1280, "height": 720})
    reasons = page.locator(".why .reason").all_inner_texts()
    assert len(set(reasons)) == len(reasons) == 20 and " moved " not in page.inner_text("body")
    assert sum("%" in reason for reason in reasons) >= 18
    for section in page.locator("section").all():
        top, sides = section.bounding_box(), section.locator(".why .sides").bounding_box()
        assert sides["y"] + sides["height"] - top["y"] <= 720


def test_brackets_are_judged_as_f1_counts_them(explain, tmp_path):
    gold = "(S (NP (NNS Cats)) (VP (VBP purr) (PRT (RP on))) (. .))"
    (tmp_path / "gold").write_text(gold)
    (tmp_path / "last.py").write_text(LAST)
    for old, new, said in (
        ("(NP (NNS Cats))", "(NP (NP (NNS Cats)))", "NP+NP, not NP. ✗ The gold agrees with the"),
        ("PRT", "ADVP", "F1 does not count"),
        ("on))) (. .))", "on)) (. .)))", "F1 does not count"),
    ):
        kbest = write_lists(tmp_path / "k", [[(-1.0, gold), (-2.0, gold.replace(old, new))]])
        job = kbest, "--scorer", "last:Last", "--gold", tmp_path / "gold", "--sentence", 1
        section = explain(*job, cwd=tmp_path)
        assert all(said in each for each in section.locator(".changes li").all_inner_texts())
        assert "has" not in section.locator(".brackets td").all_text_contents()
        assert section.locator(".place").inner_text().startswith(f"{kbest}, line ")


def test_a_changed_tag_does_not_take_the_reasons_of_a_bracket(explain, corpus, tmp_path):
    low = LOW.replace("(NP (PRP She))", "(NP (NP (NN She)))")
    kbest = write_lists(tmp_path / "k", [[(-1.0, low), (-2.0, LOW)]])
    section = explain(kbest, "-m", corpus.model, "--scorer", "pcfg", "--sentence", 1)
    bracket, tag = section.locator(".worded").all_text_contents()[:2]
    assert "make-up" in bracket and "make-up" not in tag
