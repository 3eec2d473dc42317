import json
import pickle

import pytest
from hypothesis import given

import tds
from support.processes import tds as command
from support.releases import RELEASES
from support.trees import notation, trees
from tds.conversion.mending import as_scored, mended
from tds.conversion.single import convert_tree
from tds.formats.nltk_trees import to_text

ROLES = {
    "a time before the subject": (
        "(S (NP (JJ Last) (NN year)) (NP (PRP we)) (VP (VBD won)))",
        "[WON [adverbial: YEAR [modifier: LAST]] [subject: WE]]",
    ),
    "a vocative before a command": (
        "(S (NP (NNP Ann)) (, ,) (VP (VB come) (NP (NN home))))",
        "[COME [aside: ANN] [adverbial: HOME]]",
    ),
    "a clause as the subject": (
        "(S (S (VP (VBG Running))) (VP (VBZ is) (NP (NN fun))))",
        "[IS [subject: RUNNING] [predicative: FUN]]",
    ),
    "a purpose after an object": (
        "(VP (VBD sold) (NP (PRP it)) (S (VP (TO to) (VP (VB eat)))))",
        "[SOLD [object: IT] [adverbial: to EAT]]",
    ),
    "a controlled infinitive": (
        "(VP (VBD told) (NP (PRP him)) (S (VP (TO to) (VP (VB eat)))))",
        "[TOLD [object: HIM] [complement: to EAT]]",
    ),
    "a reflexive is no second object": (
        "(VP (VBD did) (NP (PRP it)) (NP (PRP myself)))",
        "[DID [object: IT] [adverbial: MYSELF]]",
    ),
    "function tags overrule the shape": (
        "(S (NP-SBJ (NN Today)) (NP-TMP (NN noon)) (VP (VBZ proves) (NP-PRD (NN fun))))",
        "[PROVES [subject: TODAY] [adverbial: NOON] [predicative: FUN]]",
    ),
    "relative that is a subject": (
        "(NP (NP (NN dog)) (SBAR (WHNP (WDT that)) (S (VP (VBD bit) (NP (PRP me))))))",
        "[DOG [relative: BIT [subject: THAT] [object: ME]]]",
    ),
    "relative which is an object": (
        "(NP (NP (NN lid)) (SBAR (WHNP (WDT which)) (S (NP (PRP I)) (VP (VBD broke)))))",
        "[LID [relative: BROKE [object: WHICH] [subject: I]]]",
    ),
    "a stranded preposition joins the word that it governs": (
        "(SBARQ (WHNP (WP Who)) (SQ (VBP are) (NP (PRP you)) (VP (VBG going) (PP (IN with)))))",
        "[are GOING [adverbial: WHO with] [subject: YOU]]",
    ),
    "a hearer before a clause": (
        "(VP (VB Tell) (NP (PRP me)) (SBAR (WHADVP (WRB how)) (S (NP (PRP it)) (VP (VBZ works)))))",
        "[TELL [indirect-object: ME] [complement: how WORKS [subject: IT]]]",
    ),
    "a shared there": (
        "(S (NP (EX There)) (VP (VP (VBZ is) (NP (NN tea))) (CC or) (VP (VBD was) (NP (NN rum)))))",
        "{there &or =[IS [predicative: TEA]] =[WAS [predicative: RUM]]}",
    ),
    "be has no object, whatever the tags": (
        "(S (NP-SBJ (PRP It)) (VP (VBZ is) (NP (NN fun))))",
        "[IS [subject: IT] [predicative: FUN]]",
    ),
}


@pytest.mark.parametrize(("tree", "expected"), ROLES.values(), ids=ROLES)
def test_roles(tree, expected):
    assert notation(tds.convert(tree), roles=True) == expected


@pytest.mark.parametrize(
    ("tree", "kind"),
    [
        ("(NP (NN tea) (CC or) (NN rum))", "coordination"),
        ("(NP (NP (NNP Rex)) (, ,) (NP (DT a) (NN dog)))", "apposition"),
        ("(NP (NP (NN tea)) (, ,) (NP (NN milk)) (, ,) (NP (NN rum)))", "coordination"),
        ("(S (CC But) (NP (PRP I)) (VP (VBD went)))", "opening"),
    ],
)
def test_kinds(tree, kind):
    assert tds.convert(tree).root.kind == kind


SHARING = """(S (NP (NNP Ann)) (VP (VP (VBD cooked) (CC and) (VBD ate) (NP (NN rice))) (CC and)
    (VP (VBD gave) (NP (PRP me)) (NP (NN tea)))))"""


def test_a_frame_has_what_its_verb_shares_through_junctions():
    structure = pickle.loads(pickle.dumps(tds.convert(SHARING)))
    found = {}
    for block in structure.blocks():
        if block.content and (frame := structure.frame(block)):
            actants = block, frame.subject, *frame.objects
            verb, *others = (structure.words[each.content[0]] for each in actants)
            found[verb] = others
    assert found == {
        "cooked": ["Ann", "rice"],
        "ate": ["Ann", "rice"],
        "gave": ["Ann", "me", "tea"],
    }


def test_conllu_names_them_beside_role_and_kind():
    rows = command("convert", "-", "--to", "conllu", input=SHARING).stdout.splitlines()
    misc = {
        row[1]: dict(pair.split("=") for pair in row[9].split("|"))
        for row in (line.split("\t") for line in rows if line[:1].isdigit())
    }
    assert [misc["Ann"][name] for name in ("Relation", "Role", "Kind")] == [
        "subject", "content", "standard",
    ]  # fmt: skip
    assert misc["and"]["Type"] == misc["cooked"]["JunctionType"] == "coordination"


def test_a_file_without_roles_opens_and_gains_none():
    path = RELEASES / "e09f3f4/dev.tds.jsonl"
    blocks = [block for structure in tds.read_structures(path) for block in structure.blocks()]
    assert {(block.role, block.kind) for block in blocks} == {(None, None)}
    assert command("convert", path).stdout == path.read_text()


TAGGED = "(ROOT (S (NP-SBJ-1 (PRP I)) (VP (VBD left) (NP-TMP=2 (NN noon)))))"


def test_a_tds_file_keeps_function_tags_and_trees_do_if_asked():
    kept = "(ROOT (S (NP-SBJ (PRP I)) (VP (VBD left) (NP-TMP (NN noon)))))"
    trees = ["convert", "-", "--to", "trees"]
    assert command(*trees, "--keep-function-tags", input=TAGGED).stdout == kept + "\n"
    assert "-" not in command(*trees, input=TAGGED).stdout
    assert json.loads(command("convert", "-", input=TAGGED).stdout)["tree"] == kept
    blind = command("convert", "-", "--no-function-tags", "--keep-function-tags", input=TAGGED)
    assert json.loads(blind.stdout)["root"]["dependents"][1]["role"] == "object"


def test_function_tags_pass_through_workers_and_change_no_choice(cluster, tmp_path):
    release = RELEASES / "05526cb"
    tagged = tmp_path / "tagged.kbest"
    tagged.write_text((release / "dev.kbest").read_text().replace("(S (NP ", "(S (NP-SBJ "))
    job = ["-m", release / "tuned.model", "--fuse"]
    plain = command("rerank", release / "dev.kbest", *job).stdout
    assert command("rerank", tagged, *job).stdout.replace("-SBJ", "") == plain
    kept = command("rerank", tagged, *job, "--keep-function-tags").stdout
    assert kept.count("(S (NP-SBJ ") == plain.count("(S (NP ") > 5
    assert kept.replace("-SBJ", "") == plain
    (tmp_path / "a").write_text(TAGGED)
    (tmp_path / "b").write_text(TAGGED.replace("-TMP=2", ""))
    members = ["combine", tmp_path / "b", tmp_path / "a", tmp_path / "a"]
    assert "(NP-TMP" in command(*members, "--keep-function-tags").stdout
    cluster.workers()
    assert cluster.tds("rerank", tagged, *job, "--keep-function-tags").stdout == kept


def test_a_junction_of_verbs_has_a_frame(en):
    junction = en("Ann washed the cups and dried the plates.").sentences[0].blocks()[0]
    assert junction.is_junction and junction.frame.subject.text == "Ann"
    assert [each.text for each in junction.frame.objects] == ["the cups", "the plates"]


@given(trees)
def test_the_scorers_structure_comes_back_from_the_users(tree):
    scored = convert_tree(to_text(tree)).structure
    assert notation(as_scored(mended(scored))) == notation(as_scored(scored))
