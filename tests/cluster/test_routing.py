"""Workers that differ, and those that a scheduler starts."""

import shutil
from itertools import groupby

from support.processes import PLUGINS, tds, until
from tds.core.runtime_kind import runtime_kind

QUICK = PLUGINS | {"SCORER_WAIT": "0"}


def version_2(folder):
    shutil.copytree(PLUGINS["PYTHONPATH"], folder, ignore=shutil.ignore_patterns("__pycache__"))
    (next(folder.glob("*.dist-info")) / "METADATA").write_text(
        "Name: tds-test-scorers\nVersion: 2.0\n"
    )
    return QUICK | {"PYTHONPATH": str(folder)}


def runs_of(worker):
    return {event["run"] for event in worker.events("finished") if "scorer" in event["stage"]}


def test_a_run_that_nobody_can_serve_waits_says_why_and_holds_none_back(cluster, client, corpus):
    (plain,) = cluster.workers("all", env={})
    needy = client.submit(corpus.kbest, scorer="waits", batch_size=1)
    other = client.submit(corpus.kbest, corpus.model, batch_size=6000)
    assert (
        client.fetch(other).trees
        == tds("rerank", corpus.kbest, "-m", corpus.model).stdout.splitlines()
    )
    assert client.status(needy).waiting == ["no scorer worker has plug-in waits"]
    assert (
        "no worker has it either"
        in cluster.tds("rerank", corpus.kbest, "--scorer", "waits", status=1).stderr
    )
    (able,) = cluster.workers("scorer", env=QUICK)
    assert client.fetch(needy).trees == corpus.last
    assert (
        cluster.tds("rerank", corpus.kbest, "--scorer", "waits").stdout.splitlines() == corpus.last
    )
    assert runs_of(plain) == {other} and needy in runs_of(able)
    shown = cluster.tds("status", needy).stdout
    assert (
        "plug-in waits==1.0" in shown
        and "CPU seconds" in shown
        and client.status(needy).cpu_seconds > 0
    )


def test_a_run_keeps_to_one_version_of_a_plugin(cluster, client, corpus, tmp_path):
    newer = version_2(tmp_path / "newer")
    cluster.workers("converter", "evaluator")
    old, new = (cluster.workers("scorer", env=env)[0] for env in (QUICK, newer))
    job = "submit", corpus.kbest, "--scorer", "waits", "--batch-size", 1
    pinned, unpinned = (cluster.tds(*job, env=env).stdout.strip() for env in (newer, {}))
    for run in pinned, unpinned:
        assert client.fetch(run).trees == corpus.last
    assert pinned not in runs_of(old) and (unpinned in runs_of(old)) != (unpinned in runs_of(new))


def test_a_run_waits_for_its_device(cluster, client, corpus, neural):
    cluster.workers("all")
    asking = cluster.tds(
        "submit", corpus.kbest, "-m", corpus.model, "--device", "cuda"
    ).stdout.strip()
    encoding = client.submit(corpus.kbest, neural.model)
    assert client.status(asking).waiting == ["no scorer worker has device cuda"]
    refused = cluster.tds("worker", "scorer", "--device", "cuda", status=1)
    assert "--device cuda needs" in refused.stderr
    assert client.wait(encoding).state == "done" and not client.status(asking).ended


def test_a_report_names_the_kinds_of_runtime_and_a_run_can_ask_for_one(
    cluster, client, corpus, neural, tmp_path
):
    (tmp_path / "site/onnxruntime_gpu-9.9.dist-info").mkdir(parents=True)
    (tmp_path / "site/onnxruntime_gpu-9.9.dist-info/METADATA").write_text("Version: 9.9\n")
    [other], own = (
        cluster.workers("all", env={"PYTHONPATH": str(tmp_path / "site")}),
        runtime_kind(),
    )
    mixed = client.submit(corpus.kbest, neural.model, seal=False)
    asking = client.submit(corpus.kbest, neural.model, runtime="here")
    until(lambda: client.status(mixed).done == 120)
    assert client.status(asking).waiting == [f"no scorer worker has runtime {own}"]
    other.kill()
    cluster.workers("all")
    client.add(mixed, corpus.kbest, seal=True)
    assert client.fetch(asking).report["runtimes"] == [own]
    report = client.fetch(mixed).report
    assert report["runtimes"] == [own, f"9.9-{own.split('-')[1]}"]
    assert any("--runtime" in warning for warning in report["warnings"])
    local = "rerank", corpus.kbest, "-m", neural.model, "--runtime", "9.9-avx"
    assert f"this machine has {own}" in tds(*local, status=1).stderr


def test_an_idle_worker_exits_but_not_while_work_may_come_to_it(cluster, client, corpus):
    run = client.submit(corpus.kbest, scorer="waits")
    cluster.worker("converter")
    slow = cluster.worker("scorer", env=PLUGINS | {"SCORER_WAIT": "5"})
    slow.says('"claimed"')
    assert cluster.worker("evaluator", "converter", "--exit-when-idle", 1).wait() == 0
    assert client.status(run).state == "done"


def test_four_models_are_loaded_once_unless_the_cache_must_evict(cluster, client, corpus, tmp_path):
    trees = corpus.gold.read_text().splitlines()
    models = []
    for size in range(9, 13):
        (tmp_path / "trees").write_text("\n".join(trees[:size]))
        tds("train", tmp_path / "trees", "-o", tmp_path / f"{size}")
        models.append(tmp_path / f"{size}")
    cluster.workers("converter", "converter", "evaluator")
    for cache, evicts in ("2GB", False), ("1", True):
        runs = [client.submit(corpus.kbest, model, batch_size=12_000) for model in models]
        scorer = cluster.worker("scorer", "--model-cache", cache)
        assert {client.wait(run).state for run in runs} == {"done"}
        turns = [run for run, _ in groupby(event["run"] for event in scorer.events("claimed"))]
        assert len(turns) > 4 and len(scorer.events("model_loaded")) == (
            len(turns) if evicts else 4
        )
        scorer.signal(15)
        scorer.wait()


def test_a_model_goes_with_its_last_run(cluster, client, corpus):
    brief, long = (client.submit(corpus.kbest, corpus.model, keep=keep) for keep in (100, 9000))
    (key,) = cluster.redis.keys("tds:model:*")
    client.cancel(brief)
    assert cluster.redis.ttl(key) == -1
    client.cancel(long)
    assert cluster.redis.ttl(key) > 8000
    client.delete(long)
    assert 0 < cluster.redis.ttl(key) <= 100
    client.delete(brief)
    assert not cluster.redis.exists(key)
