"""Runs in Redis, when nothing goes wrong with the machines."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from support.lists import EXAMPLES, write_lists
from support.processes import PLUGINS, STAGES, Cluster, free_port, program, tds, until
from tds import InputError, Parser, search
from tds_services import Client, RunError

SMALL = 6000
QUICK = PLUGINS | {"SCORER_WAIT": "0.05"}


@pytest.fixture(scope="module")
def local(corpus, tmp_path_factory):
    """The trees and report of the tuned scorer, run without Redis."""
    report = tmp_path_factory.mktemp("local") / "report.json"
    trees = tds(
        "rerank", corpus.kbest, "-m", corpus.model, "--gold", corpus.gold, "--report", report
    ).stdout
    return trees.splitlines(), json.loads(report.read_text())


def test_client_and_workers_share_no_files(cluster, corpus, local, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir()
    there.mkdir()
    names = [
        shutil.copy(path, here) and path.name for path in (corpus.kbest, corpus.model, corpus.gold)
    ]
    submit = [
        "submit",
        names[0],
        "-m",
        names[1],
        "--gold",
        names[2],
        "--batch-size",
        SMALL,
        "--ranked",
    ]
    run = cluster.tds(*submit, cwd=here).stdout.strip()
    shutil.rmtree(here)
    assert "no scorer worker" in cluster.tds("status", run).stdout
    assert "not finished" in cluster.tds("fetch", run, status=1).stderr
    scorer = cluster.workers(cwd=there)[1]
    done = cluster.tds(
        "fetch", run, "--wait", "--report", tmp_path / "report", "--ranked", tmp_path / "ranked"
    )
    assert (done.stdout.splitlines(), json.loads((tmp_path / "report").read_text())) == local
    assert len((tmp_path / "ranked").read_text().splitlines()) == 120
    assert len(scorer.events("model_loaded")) == 1
    assert not list(there.iterdir())
    status = json.loads(cluster.tds("status", run, "--watch", "--json").stdout)
    assert (status["state"], status["progress"]) == ("done", dict.fromkeys(STAGES, 120))
    assert status["results"]["metrics"] == local[1]["metrics"]
    assert f"{run}  done" in cluster.tds("runs").stdout


def test_the_example_plugin_and_a_worker_that_lacks_it(cluster, client, corpus, tmp_path):
    package = shutil.copytree(EXAMPLES / "plugin", tmp_path / "package")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", package], check=True)
    installed = {"PYTHONPATH": str(tmp_path / "site")}
    expected = tds("rerank", corpus.kbest, "--scorer", "short-links", env=installed).stdout
    assert expected != tds("rerank", corpus.kbest, "--scorer", "parser").stdout
    _, lacking, _ = cluster.workers()
    error = cluster.tds("rerank", corpus.kbest, "--scorer", "short-links", status=1).stderr
    assert "the scorer 'short-links' is not installed" in error
    lacking.kill()
    cluster.worker("scorer", env=installed)
    assert not client.runs()
    run = client.submit(corpus.kbest, scorer="short-links")
    assert client.fetch(run).trees == expected.splitlines()


def test_the_client_names_a_stage_with_no_worker_and_waits(cluster, corpus, local):
    cluster.workers("converter", "scorer")
    waiting = cluster.start("rerank", corpus.kbest, "-m", corpus.model)
    waiting.says("there is no evaluator worker")
    cluster.worker("evaluator")
    assert waiting.wait() == 0
    assert waiting.output().splitlines()[-120:] == local[0]


def test_an_open_run_takes_files_and_a_live_pipe_until_sealed(
    cluster, client, corpus, local, tmp_path
):
    parts = [write_lists(tmp_path / str(n), corpus.lists[n : n + 30]) for n in range(0, 120, 30)]
    cluster.workers()
    run = cluster.tds("submit", *parts[:2], "-m", corpus.model, "--open").stdout.strip()
    piped = cluster.start("submit", "-", "--to", run, "--open", stdin=subprocess.PIPE)
    piped.popen.stdin.write(parts[2].read_bytes())
    piped.popen.stdin.flush()
    until(lambda: client.status(run).progress["evaluator"] == 90)
    assert "unfinished submission" in cluster.tds("seal", run, status=1).stderr
    piped.popen.stdin.close()
    assert piped.wait() == 0
    assert (
        "another --scorer"
        in cluster.tds("submit", parts[3], "--to", run, "--scorer", "pcfg", status=1).stderr
    )
    with pytest.raises(InputError):
        client.add(run, tmp_path / "absent")
    client.add(run, parts[3])
    assert client.status(run).state == "open"
    cluster.tds("seal", run)
    assert client.fetch(run).trees == local[0]
    with pytest.raises(RunError, match="is done"):
        client.add(run, parts[3])


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_submission_waits_at_its_budget_and_resumes(
    cluster, client, corpus, local, tmp_path, stop
):
    job = [corpus.kbest, "-m", corpus.model, "--gold", corpus.gold]
    first = cluster.start("submit", *job, "--batch-size", SMALL, "--budget", "3kb")
    first.says("reached its budget")
    first.signal(stop)
    assert first.wait() != 0
    (status,) = client.runs()
    assert 0 < status.sentences < 120
    assert (f"submit --resume {status.id}" in first.output()) == (stop == signal.SIGINT)
    early, late = (
        [*corpus.lists[:n], corpus.lists[n][:-1], *corpus.lists[n + 1 :]] for n in (1, 119)
    )
    again = ["--gold", corpus.gold, "--resume", status.id]
    changed = cluster.tds("submit", write_lists(tmp_path / "late", late), *again, status=1)
    assert "the files have changed" in changed.stderr
    text = write_lists(tmp_path / "early", early).read_text()
    assert (
        "it differs from <stdin>:1"
        in cluster.tds("submit", "-", *again, input=text, status=1).stderr
    )
    cluster.workers()
    for _ in range(2):
        cluster.tds("submit", *job, "--resume", status.id)
    result = client.fetch(status.id)
    assert (result.trees, result.report) == local


def test_mended_input_is_resumed(cluster, client, corpus, tmp_path):
    run, text = client.submit(corpus.kbest, scorer="parser", seal=False), corpus.kbest.read_text()
    (path := tmp_path / "more").write_text(text + "2 broken\n-1.0\n")
    assert "--resume" in cluster.tds("submit", path, "--to", run, status=1).stderr
    path.write_text(text)
    cluster.tds("submit", path, "--resume", run)
    assert client.status(run).sentences == 240


def test_text_that_no_worker_has_read_is_counted_to_seal_it(client, neural):
    run = client.submit(model=neural.model, texts=["Dogs bark. Cats sleep."], seal=False)
    client.seal(run, expect=2)
    assert (client.status(run).sealed, client.status(run).sentences) == (True, 2)


def test_fetching_leaves_the_outputs_that_the_run_had_no_need_to_make(cluster, corpus, tmp_path):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(corpus.kbest, folder / "a")
    (folder / "b").write_text("1 x\n-1.0\n(S (NN broken\n")
    job, out = ["rerank", folder, "--scorer", "parser"], f"{tmp_path}/out/"
    tds(*job, "-o", out, status=1)
    shutil.copy(corpus.kbest, folder / "b")
    first = cluster.start(*job, "-o", out)
    until(lambda: [each for each in Client(cluster.url).runs() if each.sealed])
    first.kill()
    cluster.workers("all")
    cluster.tds("fetch", Client(cluster.url).runs()[0].id, "--wait", "-o", out)
    assert [len((tmp_path / "out" / n).read_text().splitlines()) for n in "ab"] == [120, 120]


def test_a_followed_run_goes_when_its_command_is_stopped(cluster, client, corpus):
    job = "rerank", "-", "--scorer", "parser", "--follow"
    started = cluster.start(*job, stdin=subprocess.PIPE)
    until(lambda: [each for each in client.runs() if each.submitting])
    started.signal(signal.SIGINT)
    assert started.wait() != 0 and not client.runs()


def test_a_small_run_passes_a_large_one_and_tasks_are_bounded(cluster, client, corpus, local):
    large = client.submit([corpus.kbest] * 10, scorer="waits", batch_size=1)
    cluster.workers(env=QUICK)
    small = client.submit(corpus.kbest, corpus.model)
    assert client.fetch(small).trees == local[0]
    until(lambda: client.status(large).seconds_left)
    status = client.status(large)
    assert status.state == "running"
    assert status.progress["converter"] - status.progress["evaluator"] <= 8


def test_cancel_retry_and_delete(cluster, client, corpus):
    cluster.workers(env=QUICK)
    run = client.submit(corpus.kbest, scorer="waits", batch_size=SMALL)
    until(lambda: client.status(run).progress["evaluator"])
    client.cancel(run)
    assert "was cancelled" in cluster.tds("fetch", run, "--wait", status=1).stderr
    client.retry(run)
    assert client.fetch(run).trees == corpus.last
    assert client.status(run).progress == dict.fromkeys(STAGES, 120)
    cluster.tds("delete", run)
    assert "no run" in cluster.tds("status", run, status=1).stderr
    assert (
        "is cancelled"
        in cluster.tds("cancel", client.submit(corpus.kbest, scorer="waits", seal=False)).stderr
    )


def test_only_the_counters_stay(cluster, client, corpus):
    workers = cluster.workers()
    held = client.submit(corpus.kbest, corpus.model, keep=1, seal=False)
    for run in (
        client.submit(corpus.kbest, corpus.model, keep=1),
        client.submit(corpus.kbest, scorer="raises", keep=1),
    ):
        until(lambda run=run: not cluster.redis.exists(f"tds:run:{run}"))
    assert [cluster.redis.ttl(key) for key in cluster.redis.keys("tds:model:*")] == [-1]
    for worker in workers:
        worker.kill()
    client.delete(held)
    client.cancel(client.submit(corpus.kbest, corpus.model, keep=1))
    until(lambda: cluster.redis.keys("tds:*") == [b"tds:counters"])
    for job in cluster.redis.keys("rq:job:*"):  # RQ's tools show those that failed, for a minute.
        assert cluster.redis.hget(job, "status") == b"failed" and 0 < cluster.redis.ttl(job) <= 60


def test_a_broken_tree_fails_its_run_by_file_and_line(cluster, client, corpus, tmp_path):
    lines = corpus.kbest.read_text().splitlines(keepends=True)
    broken, short = tmp_path / "broken", tmp_path / "short"
    broken.write_text("".join([*lines[:4], lines[4].replace("(. .)", "(.)"), *lines[5:]]))
    short.write_text("".join(lines[:-3]))
    assert (
        "cut short"
        in cluster.tds("submit", short, "--scorer", "parser", "--batch-size", 1, status=1).stderr
    )
    assert client.runs() == []
    cluster.workers()
    assert (
        "broken:5: the tag" in cluster.tds("rerank", broken, "--scorer", "parser", status=1).stderr
    )


def test_tls_an_acl_user_and_a_prefix(corpus, local, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [program("openssl"), *request.split(), "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    settings = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key]
    settings += ["--tls-auth-clients", "no", "--requirepass", "other"]
    settings += ["--user", "ann", "on", ">hunter2/@", "~lab:*", "~rq:*", "+@all", "-@dangerous"]
    with Cluster(tmp_path, *settings) as cluster:
        place = f"127.0.0.1:{port}?ssl_ca_certs={certificate}"
        cluster.url, prefix = f"rediss://ann:hunter2%2F%40@{place}", {"TDS_REDIS_PREFIX": "lab"}
        workers = cluster.workers(env=prefix)
        done = cluster.tds("rerank", corpus.kbest, "-m", corpus.model, "--keep", 99, env=prefix)
        assert done.stdout.splitlines() == local[0]
        assert len(Client(cluster.url, prefix="lab").runs()) == 1
        said = [done.stderr, cluster.tds("runs", status=1).stderr]
        for url in (
            f"rediss://ann:hunter2@{place}",
            f"rediss://ann:hunter2/@@{place}",
            f"rediss://ann:hunter2@127.0.0.1:{port}",
        ):
            said.append(tds("runs", "--redis", url, status=1).stderr)
        assert "refused the user name or password" in said[2]
        assert "hunter2" not in "".join([*said, *(worker.output() for worker in workers)])


def test_a_pipe_that_breaks_off_keeps_its_run(cluster, client, corpus):
    text = corpus.kbest.read_text()
    flags = ["--batch-size", 6000, "--open"]
    cut = text[: text.index("(", len(text) // 2)]
    broken = cluster.tds("submit", "-", "--scorer", "parser", *flags, input=cut, status=1)
    run = broken.stdout.strip()
    assert f"tds submit --resume {run} --open" in broken.stderr
    assert 0 < client.status(run).sentences < 120
    cluster.tds("submit", "-", "--resume", run, *flags, input=text)
    assert (client.status(run).state, client.status(run).sentences) == ("open", 120)


def test_a_run_can_be_kept_for_ever_through_a_url_that_asks_for_text(cluster, corpus):
    cluster.workers()
    client = Client(f"{cluster.url}?decode_responses=True", prefix="tds")
    run = client.submit(corpus.kbest, scorer="parser", keep=float("inf"))
    assert len(client.fetch(run).trees) == 120


def test_a_run_in_one_go_is_deleted_once_its_output_is_safe(cluster, client, corpus, neural):
    cluster.workers("all")
    job = "rerank", corpus.kbest, "-m", corpus.model
    cluster.tds(*job)
    rows = search(EXAMPLES / "texts", find="clauses", parser=Parser(neural.model), workers=client)
    assert next(rows) and len(client.runs()) == 1
    del rows
    assert not client.runs() and not cluster.redis.keys("tds:run:*")
    cluster.tds(*job, "-o", "/dev/full", status=1)
    assert [run.state for run in client.runs()] == ["done"]


def test_a_model_is_sent_once_and_small_files_share_a_batch(cluster, client, corpus, tmp_path):
    def received():
        return cluster.redis.info("stats")["total_net_input_bytes"]

    (folder := tmp_path / "many").mkdir()
    for number, kbest in enumerate(corpus.lists):
        write_lists(folder / f"{number:03}", [kbest])
    client.submit(corpus.kbest, corpus.model)
    before, run = received(), client.submit(folder, corpus.model)
    assert client.status(run).batches == 1
    assert received() - before < corpus.model.stat().st_size / 2


def test_a_worker_goes_straight_on_to_the_stages_that_it_serves(cluster, client, corpus, local):
    (worker,) = cluster.workers("all")
    run = client.submit(corpus.kbest, corpus.model, gold=corpus.gold, batch_size=SMALL)
    result, status = client.fetch(run), client.status(run)
    assert (result.trees, result.report) == local and status.progress == dict.fromkeys(STAGES, 120)
    assert int(cluster.redis.hget("tds:counters", "jobs")) == status.batches
    assert {event["stage"] for event in worker.events("finished")} == {" ".join(STAGES)}


def test_the_input_of_all_runs_together_keeps_within_redis(cluster, client, corpus):
    client.submit([corpus.kbest] * 3, scorer="parser")
    held = int(cluster.redis.hget("tds:counters", "bytes"))
    run = client.submit(corpus.kbest, scorer="parser", seal=False)
    assert int(cluster.redis.hget(f"tds:run:{run}", "room")) > 0
    cluster.redis.hset(f"tds:run:{run}", "room", held)
    adding = cluster.start("submit", corpus.kbest, "--to", run)
    adding.says("the input of all runs")
    cluster.workers("all")
    assert adding.wait() == 0 and len(client.fetch(run).trees) == 240
    assert int(cluster.redis.hget("tds:counters", "bytes")) == 0


@pytest.mark.parametrize("has_receipt", [True, False])
def test_input_that_a_crash_lost_is_noticed(cluster, client, corpus, tmp_path, has_receipt):
    run = client.submit(corpus.kbest, scorer="parser", seal=False)
    cluster.redis.config_set("appendfsync", "always")
    cluster.redis.set("flushed", 1)
    shutil.copytree(cluster.folder / "redis", tmp_path / "before")
    cluster.tds("submit", corpus.kbest, "--to", run, "--open")
    cluster.server.kill()
    shutil.copytree(tmp_path / "before", cluster.folder / "redis", dirs_exist_ok=True)
    cluster.start_redis()
    env = {} if has_receipt else {"XDG_STATE_HOME": str(tmp_path / "elsewhere")}
    assert "lost" in cluster.tds("seal", run, env=env, status=1).stderr
    assert "lost" in cluster.tds("seal", run, env=env, status=1).stderr
    cluster.tds("submit", corpus.kbest, "--to", run, "--open", env=env)
    cluster.tds("seal", run, "--expect", 240, env=env)


def test_lists_are_lists_whatever_flags_for_text_come_with_them(cluster, corpus):
    cluster.workers("all")
    job = corpus.kbest, "--scorer", "parser"
    run = cluster.tds("submit", *job, "--skip-bad", "--encoding", "utf-8").stdout.strip()
    assert cluster.tds("fetch", run, "--wait").stdout == cluster.tds("rerank", *job).stdout


def test_submitted_lists_and_their_gold_are_read_in_one_encoding(cluster, client, tmp_path):
    tree, lists, gold = "(S (NP (NNP Zoë)) (VP (VBD left)))", tmp_path / "k", tmp_path / "g"
    lists.write_text(f"1 x\n-1.0\n{tree}\n", "cp1252")
    gold.write_text(tree, "cp1252")
    cluster.workers("all")
    flags = "--gold", gold, "--encoding", "cp1252", "--scorer", "parser"
    runs = [cluster.tds("submit", lists, *flags).stdout.strip()]
    runs += [client.submit(lists, gold=gold, encoding="cp1252", scorer="parser")]
    for result in map(client.fetch, runs):
        assert result.trees == [tree] and result.report["metrics"]["f1"] == 100
