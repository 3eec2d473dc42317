import json
import resource
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import tds
from support.lists import EXAMPLES
from support.processes import TDS, Process, environment, hiding, until
from support.processes import tds as command
from tds.ranking.scoring.ready.catalogue import DATA, cards
from tds.ranking.scoring.ready.pretrained import pretrained_files

QUESTION = "Where did Ann and Tom put the old keys?\n"
KBEST, GOLD = EXAMPLES / "dev.kbest", EXAMPLES / "dev.gold.mrg"


@pytest.fixture(scope="module")
def tree(en):
    return command("parse", "-", input=QUESTION).stdout


@pytest.fixture
def offline(tmp_path):
    """Empty caches, and no hub."""
    places = {"TDS_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub")}
    return places | {"HF_HUB_OFFLINE": "1"}


@pytest.fixture
def hub(en, offline):
    """A stand-in for the hub on loopback. Unless `go` is set, it stalls in the weights."""
    paths, encoder = pretrained_files("en").paths, cards()["en"]["encoder"]

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if status := server.refusal(self.headers.get("Authorization")):
                self.send_error(status)
                return
            if not (file := encoder["files"].get(self.path.rpartition("/")[2])):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("X-Repo-Commit", encoder["revision"])
            self.send_header("ETag", file["sha256"])
            self.send_header("Content-Length", file["bytes"])
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if (name := self.path.rpartition("/")[2]) in paths:
                server.fetched.append(name)
                data = paths[name].read_bytes()
                self.wfile.write(data[:1_000_000])
                if len(data) > 1_000_000:
                    server.go.wait(90)
                    self.wfile.write(data[1_000_000:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        server.env = offline | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": address}
        server.fetched, server.go, server.handle_error = [], threading.Event(), lambda *_: None
        server.refusal = lambda token: token and 401
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.go.set()
        server.shutdown()


def test_a_sentence_is_parsed_as_installed(tree, tmp_path):
    assert tree.startswith("(ROOT (SBARQ (WHADVP (WRB Where)) (SQ (VBD did) (NP (NNP Ann) (CC and)")
    env = hiding(tmp_path / "site", "torch", "transformers", "onnx") | {"HF_HUB_OFFLINE": "1"}
    done = command("parse", "-", input=QUESTION, env=env)
    assert (done.stdout, done.stderr) == (tree, "")


def test_the_default_model_keeps_its_accuracy(en, data):
    documents = tds.read_documents(data / "masc/dev")
    gold = [s for document in documents for s in document.sentences if s.tokens][::6]
    parsed = en.tokens([token.form for token in each.tokens] for each in gold).sentences
    trees = ([each.tree for each in side] for side in (gold, parsed))
    assert tds.evaluate(*trees, lenient=True).f1.f_score > 90


def test_workers_give_the_local_bytes(en, cluster, tmp_path):
    (text := tmp_path / "text").write_text(f"{QUESTION}Put them back, and don't be late.\n\n" * 9)
    cluster.workers("parser", "converter", "scorer", "evaluator")
    local = command("parse", text, "--to", "tds").stdout
    assert local.count("\n") == 18
    assert command("parse", text, "--to", "tds", "--redis", cluster.url).stdout == local


def test_the_first_use_survives_a_kill_and_a_crowd_and_later_ones_a_damaged_cache(
    hub, tree, offline, tmp_path
):
    (text := tmp_path / "text").write_text(QUESTION)
    first = Process([*TDS, "parse", text], tmp_path / "first", hub.env)
    until(lambda: "model.safetensors" in hub.fetched)
    first.kill()
    assert f"all-MiniLM-L6-v2 (90.9 MB) from {hub.env['HF_ENDPOINT']}" in first.output()
    hub.fetched.clear(), hub.go.set()
    crowd = [Process([*TDS, "parse", text], tmp_path / str(n), hub.env) for n in range(3)]
    assert [each.wait() for each in crowd] == [0] * 3
    assert all(each.output().endswith(tree) for each in crowd)
    assert hub.fetched == ["model.safetensors"]
    [cached] = (tmp_path / "cache").glob("*.model")
    whole = cached.read_bytes()
    cached.write_bytes(whole[:9_000_000] + bytes(64) + whole[9_000_064:])
    assert command("parse", text, env=offline).stdout == tree
    assert cached.read_bytes() == whole


def test_a_refusal_is_named_and_a_stale_token_stops_nothing(hub, tree):
    hub.go.set()
    accepting, hub.refusal = hub.refusal, lambda token: 403
    failed = command("parse", "-", input=QUESTION, env=hub.env, status=1).stderr
    assert "refused it (403)" in failed and "no network" not in failed
    hub.refusal, env = accepting, hub.env | {"HF_TOKEN": "hf_stale"}
    assert command("parse", "-", input=QUESTION, env=env).stdout == tree


def test_missing_certificates_are_named(hub):
    env = hub.env | {"SSL_CERT_FILE": "gone.pem"}
    assert "SSL_CERT_FILE names gone.pem" in command("models", "en", env=env, status=1).stderr


def test_a_full_disk_is_named(hub, tree, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))

    hub.go.set()
    failed = command("parse", "-", input=QUESTION, env=hub.env, preexec_fn=limit, status=1)
    assert "File too large" in failed.stderr and "HF_HOME" in failed.stderr
    env = {"TDS_CACHE": hub.env["TDS_CACHE"]}
    done = command("parse", "-", input=QUESTION, env=env, preexec_fn=limit)
    assert done.stdout == tree and "TDS_CACHE names another folder" in done.stderr
    assert [path.name for path in (tmp_path / "cache").iterdir()] in ([], ["lock"])


def test_with_no_network_the_encoder_or_a_model_is_brought(tree, offline, tmp_path):
    message = command("parse", "-", input=QUESTION, env=offline, status=1).stderr
    assert "--encoder FOLDER" in message and "tds models en -o en.model" in message
    assert " no " in command("models", env=offline).stdout.splitlines()[1]
    refused = command("models", "en", "--encoder", tmp_path, env=offline, status=1)
    assert "tokenizer.json is missing" in refused.stderr
    folder, brought = pretrained_files("en").paths["tokenizer.json"].parent, tmp_path / "en.model"
    command("models", "en", "--encoder", folder, "-o", brought, env=offline)
    assert " yes " in command("models", env=offline).stdout.splitlines()[1]
    bare = offline | {"TDS_CACHE": str(tmp_path / "none")}
    assert command("parse", "-", "-m", brought, input=QUESTION, env=bare).stdout == tree


def test_the_generative_scorers_and_the_card_need_no_download(offline):
    job = "rerank", KBEST, "-m", "en-large", "--scorer", "tds-tagged"
    assert command(*job, env=offline).stdout.count("\n") == 12
    card = command("info", "en-large", env=offline).stdout
    assert all(word in card for word in ("MASC", "CC BY", "NML", "roberta-large", "MCTB"))


def test_other_parsers_lists_are_judged_by_it(en, tmp_path):
    chosen = tmp_path / "chosen.mrg"
    command("rerank", KBEST, "-m", "en", "-o", chosen)
    first = command("rerank", KBEST, "--scorer", "parser").stdout.splitlines()
    gold = list(tds.read_treebank(GOLD))
    better, worse = (tds.evaluate(gold, t).f1.f_score for t in (tds.read_treebank(chosen), first))
    assert better > worse
    assert command("combine", KBEST, chosen, "-m", "en").stdout.count("\n") == 12
    command("explain", KBEST, "-m", "en", "-o", tmp_path / "why.html")
    assert "<svg" in (tmp_path / "why.html").read_text()


@pytest.mark.parametrize("given, expected", [(None, "1"), ("0", "0")])
def test_telemetry_is_off_unless_the_user_says(given, expected):
    names = "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"
    env = {k: v for k, v in environment().items() if k not in names}
    env |= dict.fromkeys(names, given) if given else {}
    code = f"import tds, os, sys; print(*map(os.getenv, {names}), 'onnxruntime' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert said.split() == [expected, expected, "False"]


def test_the_models_are_small_and_the_manual_has_their_figures():
    assert sum(path.stat().st_size for path in DATA.iterdir()) <= 30_000_000
    manual = (Path(__file__).parents[2] / "docs/results.md").read_text()
    for card in json.loads((DATA / "catalogue.json").read_text()).values():
        assert len(card["figures"]) == 2
        assert all(f"{figure:.2f}" in manual for figure in card["figures"].values())
