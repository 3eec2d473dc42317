import json
import os
import re
import signal
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import redis
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from support.processes import PLUGINS, STAGES, TDS, free_port, get, program, tds, until
from tds_services.protocol.connection import url_file

SLOW = PLUGINS | {"SCORER_WAIT": "0.2"}
expect.set_options(timeout=60_000)


def samples(url):
    families = text_string_to_metric_families(get(url + "metrics"))
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def address(process, name):
    return until(lambda: re.search(rf"{name}: +(\S+)\n", process.output()))[1]


@pytest.fixture
def monitor(cluster):
    return address(cluster.start("monitor", "--port", 0), "Monitor")


def test_metrics_are_fixed_in_number_never_fall_and_change_nothing(
    cluster, client, corpus, monitor
):
    assert monitor.startswith("http://127.0.0.1:")
    names = set(samples(monitor))
    run = client.submit(corpus.kbest, scorer="parser", batch_size=1)
    changes = cluster.redis.info()["rdb_changes_since_last_save"]
    queued = samples(monitor)
    assert json.loads(get(monitor + "state"))["advice"].startswith("Start a worker")
    assert cluster.redis.info()["rdb_changes_since_last_save"] == changes
    assert (queued["tds_queued_batches", "converter"], queued["tds_runs", "running"]) == (120, 1)
    assert queued["tds_oldest_batch_age_seconds", "converter"] > 0
    cluster.workers()
    client.wait(run)
    client.delete(run)
    after = samples(monitor)
    assert set(after) == names
    assert {
        key[1]: n for key, n in after.items() if key[0] == "tds_sentences_total"
    } == dict.fromkeys(STAGES, 120)
    assert after["tds_candidates_total", "scorer"] == sum(map(len, corpus.lists))
    cluster.server.kill()
    assert samples(monitor) == {("tds_redis_up",): 0}


def test_promtool_passes_the_metrics_and_a_worker_serves_its_own(cluster, client, corpus, monitor):
    port = free_port()
    cluster.workers("converter", "evaluator")
    scorer = cluster.start("worker", "scorer", "--metrics-port", port)
    client.fetch(client.submit(corpus.kbest, corpus.model))
    own = f"http://127.0.0.1:{port}/"
    until(lambda: samples(own)["tds_worker_batch_duration_seconds_count", "scorer"] == 1)
    assert samples(own)["tds_worker_model_loads_total", "scorer"] == 1
    assert re.search(r'^\S+ info finished stage="scorer" .* candidates=\d+', scorer.output(), re.M)
    for url in monitor, own:
        subprocess.run(
            [program("promtool"), "check", "metrics"],
            input=get(url + "metrics"),
            text=True,
            check=True,
        )


def test_the_page_follows_a_run(cluster, client, corpus, monitor, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(monitor)
    expect(page.locator("#advice")).to_have_class("hint")
    expect(page.locator("#advice")).to_contain_text("no run can go on")
    cluster.workers(env=SLOW)
    name = "<script>alert(1)</script>"
    client.wait(client.submit(corpus.kbest, scorer="raises", name="poisoned"))
    expect(page.locator("#failures")).to_contain_text("cannot stomach <b>this</b>")
    client.submit(
        [corpus.kbest] * 10, gold=[corpus.gold] * 10, scorer="waits", name=name, batch_size=1
    )
    row = page.locator("#runs tr", has_text=name)
    expect(row.locator(".name")).to_have_text(name)
    done = page.locator("#evaluator .done")
    for _ in range(2):
        expect(done).not_to_have_text(done.inner_text())
    expect(page.locator("#advice")).to_contain_text("Add scorers")
    time_left = row.locator("td").nth(3)
    expect(time_left).to_have_text(re.compile(r"\d+ (s|min)"))
    expect(row).to_contain_text(re.compile(r"\d of 1,200 sentences\d+\.\d\d"))
    expect(page.locator("#workers td.scorer")).to_have_count(1)
    cluster.worker("scorer", env=SLOW)
    expect(page.locator("#workers td.scorer")).to_have_count(2)
    cluster.server.kill()
    expect(page.locator("#advice")).to_contain_text("Redis is down")
    assert all(url.startswith(monitor) for url in requests)


def test_on_loopback_it_answers_only_to_its_own_names(monitor):
    port = urlsplit(monitor).port
    for host, status in (f"localhost:{port}", 200), ("127.0.0.1", 200), (f"a.example:{port}", 421):
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/state", headers={"Host": host})
            assert connection.getresponse().status == status


def test_up_has_a_password_keeps_its_runs_and_refuses_a_second(cluster, corpus, tmp_path):
    command = [*TDS, "up", "--redis-port", port := free_port(), "--port", 0, "--parsers", 0]
    env = {"XDG_DATA_HOME": str(tmp_path)}
    url = address(up := cluster.spawn(command, env), "Redis")
    assert url == f"redis://127.0.0.1:{port}"
    run = tds("submit", corpus.kbest, "--scorer", "parser", "--redis", url).stdout.strip()
    with pytest.raises(redis.AuthenticationError), redis.Redis.from_url(url) as stranger:
        stranger.keys()
    other = {"XDG_STATE_HOME": str(tmp_path / "other")}
    assert "password" in tds("runs", "--redis", url, env=other, status=1).stderr
    files = [*(tmp_path / "tds").rglob("*.*"), url_file(port)]
    assert len(files) > 2 and not any(path.stat().st_mode & 0o077 for path in files)
    assert "another `tds up`" in tds("up", "--redis-port", 0, env=env, status=1).stderr
    up.signal(signal.SIGINT)
    assert up.wait() == 0
    address(up := cluster.spawn(command, env), "Redis")
    assert tds("fetch", run, "--wait", "--redis", url).stdout.count("\n") == 120
    tds("delete", run, "--redis", url)
    up.signal(signal.SIGINT)
    assert up.wait() == 0
    stored = b"".join(path.read_bytes() for path in (tmp_path / "tds").rglob("*.*"))
    assert f"{run}:input".encode() not in stored and f"{run}:results".encode() not in stored


def test_the_monitor_quotes_no_input(cluster, client, tmp_path):
    (path := tmp_path / "a").write_text("1 x\n-1.0\n(S (NN a) secret (NN b))\n")
    cluster.workers("all")
    assert "secret" in client.wait(client.submit(path, scorer="parser")).error
    state = get(address(cluster.start("monitor", "--port", 0), "Monitor") + "state")
    assert "secret" not in state and "a:3" in state


def test_nor_a_quotation_that_was_cut_short(cluster, client, tmp_path):
    (path := tmp_path / "a").write_text(f"1 x\n-1.0\n(S (NN poison) (NN {'secret' * 500}))\n")
    cluster.worker("all", env=PLUGINS)
    run = cluster.tds("submit", path, "--scorer", "quotes", env=PLUGINS).stdout
    assert "secret" in client.wait(run.strip()).failures[0].cause
    state = get(address(cluster.start("monitor", "--port", 0), "Monitor") + "state")
    assert "secret" not in state and "ValueError" in state


def test_up_outlives_a_hang_up_under_nohup(cluster, corpus):
    up = cluster.spawn([program("nohup"), *TDS, "up", "--redis", cluster.url, "--port", 0])
    monitor = address(up, "Monitor")
    up.signal(signal.SIGHUP)
    run = cluster.tds("submit", corpus.kbest, "--scorer", "parser").stdout.strip()
    until(lambda: not up.alive() or "done" in cluster.tds("status", run).stdout)
    assert up.alive() and run in get(monitor + "state")


def children(pid):
    listed = subprocess.run([program("pgrep"), "-P", str(pid)], capture_output=True, text=True)
    return set(map(int, listed.stdout.split()))


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_up_restarts_workers_and_leaves_nothing_behind(cluster, corpus, tmp_path, stop):
    up = cluster.spawn(
        [*TDS, "up", "--scorers", 2, "--port", 0, "--redis-port", 0, "--log-format", "json"],
        {"XDG_DATA_HOME": str(tmp_path)},
    )
    url, monitor = address(up, "Redis"), address(up, "Monitor")
    until(lambda: len(up.events("started")) == 5)
    os.kill(int(up.events("started")[0]["worker"].split(":")[1]), signal.SIGKILL)
    until(lambda: len(up.events("started")) == 6)
    assert (
        len(tds("rerank", corpus.kbest, "-m", corpus.model, "--redis", url).stdout.splitlines())
        == 120
    )
    assert samples(monitor)["tds_sentences_total", "evaluator"] == 120
    started = children(up.popen.pid)
    assert len(started) >= 6
    up.signal(stop)
    assert up.wait() == (0 if stop == signal.SIGINT else -stop)
    until(lambda: not any(map(running, started)))


def test_workers_and_a_monitor_go_on_when_up_starts_again(cluster, corpus, tmp_path):
    none = (f"--{stage}s=0" for stage in ("parser", "converter", "scorer", "evaluator"))
    command = [*TDS, "up", "--port", 0, "--data", tmp_path / "data", *none]
    env = {"TDS_REDIS_URL": address(up := cluster.spawn(command), "Redis")}
    worker = cluster.worker("all", env=env)
    monitor = address(cluster.start("monitor", "--port", 0, env=env), "Monitor")
    worker.says('"started"')
    up.signal(signal.SIGTERM)
    assert up.wait() == 0
    up = cluster.spawn(command)
    assert address(up, "Redis") == env["TDS_REDIS_URL"]
    assert (
        cluster.tds("rerank", corpus.kbest, "--scorer", "parser", env=env).stdout.count("\n") == 120
    )
    assert "advice" in get(f"{monitor}state")
    up.signal(signal.SIGTERM)
    assert up.wait() == 0
