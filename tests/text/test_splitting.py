"""How the default model splits text. The cases are model-labelled."""
# ruff: noqa: E501

import json
import runpy
from importlib.metadata import distribution

import pytest

from support.lists import split_text
from tds.ranking.scoring.model import contents_of

WIDE = "The board met on a cold and rainy day to talk about the old bridge, the new school, the park and what they would cost the town"
CASES = [
    ("We met Ann. Bob came too. So did I. It was fun.", "We met Ann . ¶ Bob came too . ¶ So did I . ¶ It was fun ."),
    ("No. Go. Why? Ok.", "No . ¶ Go . ¶ Why ? ¶ Ok ."),
    ("Prof. J. R. Lee of Acme Inc. saw No. 5, e.g. Rome.", "Prof. J. R. Lee of Acme Inc. saw No. 5 , e.g. Rome ."),
    ("He left the U.S. She stayed in St. Louis.", "He left the U.S. ¶ She stayed in St. Louis ."),
    ("Bring pens, ink, etc. We have paper.", "Bring pens , ink , etc . ¶ We have paper ."),
    ("It rang. ‘Come in,’ he said. [It was late.] Tom left.", "It rang . ¶ ‘ Come in , ’ he said . ¶ [ It was late . ] ¶ Tom left ."),
    ('"Who?" Tom asked. "Me!" Ann ran.', '" Who ? " Tom asked . ¶ " Me ! " ¶ Ann ran .'),
    ("It fell (or sank. Nobody knows. We left.", "It fell ( or sank . ¶ Nobody knows . ¶ We left ."),
    ("It fell (why? Who knows) last year.", "It fell ( why ? Who knows ) last year ."),
    ("It shut.² Ann left.[note 1] Tom came.* He sat.", "It shut . ² ¶ Ann left . [ note 1 ] ¶ Tom came . * ¶ He sat ."),
    ("« Stop ! » Nobody did.", "« Stop ! » ¶ Nobody did ."),
    ("Steps:\n1. Boil the water\n2. Add rice\n\na) Stir\nb) wait", "Steps : ¶ 1. Boil the water ¶ 2. Add rice ¶ a ) Stir ¶ b ) wait"),
    ("1. Boil the water" + " " * 45 + "2. Add salt", "1. Boil the water ¶ 2. Add salt"),
    ("• one\n• two", "• one ¶ • two"),
    ("Results\nPatients slept better, and most of them went\nhome early.", "Results ¶ Patients slept better , and most of them went home early ."),
    ("# Notes\nall is well", "# Notes ¶ all is well"),
    ("She wrote a long letter and posted it to old\nMary Smith, who had moved away last winter.", "She wrote a long letter and posted it to old Mary Smith , who had moved away last winter ."),
    (f"{WIDE}\ncouncil.", f"{WIDE.replace(',', ' ,')} council ."),
    (f"{WIDE}, said Mr.\nLee.", f"{WIDE.replace(',', ' ,')} , said Mr. Lee ."),
    ("ok so we left. nobody came! tom did? yes.", "ok so we left . ¶ nobody came ! ¶ tom did ? ¶ yes ."),
    ("Wait... what was that? It was... I forget.", "Wait ... what was that ? ¶ It was ... I forget ."),
    ("We won!They lost.Nobody cared.", "We won ! ¶ They lost . ¶ Nobody cared ."),
    ("Open README.md, data.tar.gz or bbc.co.uk/news.", "Open README.md , data.tar.gz or bbc.co.uk/news ."),
    ("(See http://a.org/x_(y).) Mail a.b@c.org.", "( See http://a.org/x_(y) . ) ¶ Mail a.b@c.org ."),
    ("Come at 9:05, or by 23:59:59.", "Come at 9:05 , or by 23:59:59 ."),
    ("Thanks @a_b, nice ;) <3 #big_day!", "Thanks @a_b , nice ;) <3 #big_day !"),
    ("Great day. :D We ate.", "Great day . :D ¶ We ate ."),
    ("Go🇫🇷🇩🇪👍🏽👨‍👩‍👧 now 1️⃣", "Go 🇫🇷 🇩🇪 👍🏽 👨‍👩‍👧 now 1️⃣"),
    ("A well-\nknown com-\r\n  pany, in\xad\nside.", "A well - known company , inside ."),
    ("\x1b[31mIt failed.\x1b[0m We\x07left.\x00", "It failed . ¶ We left ."),
    ("It doesnt fit, I cant go and she wont come.", "It does nt fit , I ca nt go and she wo nt come ."),
    ("im late. theyre not. DONT wait, ive said. Thats it", "i m late . ¶ they re not . ¶ DO NT wait , i ve said . ¶ That s it"),
    ("we were well and its shell was gonna crack", "we were well and its shell was gon na crack"),
    ("He rose, as was his wont, and mocked the cant of an IM.", "He rose , as was his wont , and mocked the cant of an IM ."),
    ("ok ill go, lets see. The ill get well, and he lets go of the id.", "ok i ll go , let s see . ¶ The ill get well , and he lets go of the id ."),
    ("See www.dont.com or #cant.", "See www.dont.com or #cant ."),
    ("She has a Ph.D. in law and an M.Sc. He has an LL.B. too.", "She has a Ph.D. in law and an M.Sc. ¶ He has an LL.B. too ."),
    ("At six o'clock O’Neill's d'Artagnan said, ma'am, I'll go.", "At six o'clock O’Neill 's d'Artagnan said , ma'am , I 'll go ."),
    ("„It is shut.“ Nobody came. ‚Why?‘ We left.", "„ It is shut . “ ¶ Nobody came . ¶ ‚ Why ? ‘ ¶ We left ."),
    ("It shut. “Go home,” he said.", "It shut . ¶ “ Go home , ” he said ."),
    ("It rained.\u200e We left\u200f. \u202aNobody came.\u202c", "It rained . ¶ We left . ¶ Nobody came ."),
    ("1) Boil the water 2) Add rice 3) Wait", "1 ) Boil the water ¶ 2 ) Add rice ¶ 3 ) Wait"),
    ("1. Go on to step 2. Then rest.", "1. Go on to step 2 . ¶ Then rest ."),
    ("We met John I. Smith. You and I. Smith left.", "We met John I. Smith . ¶ You and I . ¶ Smith left ."),
]  # fmt: skip


@pytest.fixture(scope="module")
def split(en):
    segmenter = contents_of(en.model).segmenter
    return lambda text: " ¶ ".join(" ".join(s.tokens) for s in split_text(text, segmenter))


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_a_case(split, text, expected):
    assert split(text) == expected


def test_the_reported_kinds(split, data):
    for line in (data / "splitting.tsv").read_text("utf-8").splitlines():
        text, expected = map(json.loads, line.split("\t")[1:])
        assert split(text) == expected


def test_pysbds_golden_rules(en):
    """Its package has them as a Python file."""
    path = distribution("pysbd").locate_file("benchmarks/english_golden_rules.py")
    rules = runpy.run_path(str(path))["GOLDEN_EN_RULES"]
    right = [[each.text for each in en(text).sentences] == expected for text, expected in rules]
    assert [number for number, is_right in enumerate(right, 1) if not is_right] == [18, 48]


def test_a_broken_word_has_offsets_over_its_break(en):
    token = en("The govern-\nment fell.").sentences[0].tokens[1]
    assert (token.form, token.start, token.end) == ("government", 4, 16)


def test_the_network_sees_ligatures_folded(en):
    one, other = (en(text).sentences[0] for text in ("Staﬀ ﬂew home.", "Staff flew home."))
    assert one.tokens[0].form == "Staﬀ" and one.confidence == other.confidence
    assert [t.lemma for t in one.tokens] == [t.lemma for t in other.tokens]
