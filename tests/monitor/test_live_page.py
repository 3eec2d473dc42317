"""The ways in which the monitor's page could mislead."""

import json
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from support.processes import PLUGINS, get, until

expect.set_options(timeout=60_000)


@pytest.fixture
def shown(cluster, page):
    def show(**env):
        monitor = cluster.start("monitor", "--port", 0, env=env)
        page.goto(until(lambda: re.search(r"Monitor: +(\S+)\n", monitor.output()))[1])
        return page.locator("#advice")

    return show


def test_a_new_failure_comes_before_many_older_runs(shown, cluster, client, corpus, page, tmp_path):
    for _ in range(55):
        client.cancel(client.submit(corpus.kbest, scorer="parser", k=1))
    cluster.workers()
    name = "a rather long name\u202e for a run"
    client.wait(
        run := client.submit(
            corpus.kbest, scorer="miscounts", name=name, keep=600, gold=corpus.gold
        )
    )
    expect(shown()).to_contain_text(f"Run {run} (a rather")
    expect(page.locator("#runs tr")).to_have_count(50)
    expect(page.locator("#runs .name").first).to_have_text(name.replace("\u202e", r"\u202e"))
    expect(page.locator("#runs td[data-title=Age]").first).to_have_text(re.compile(r"\d+ s"))
    expect(page.locator("#failures")).to_contain_text(run)
    page.click("#more")
    expect(page.locator("#runs tr")).to_have_count(56)
    for width in 390, 820, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        until(lambda w=width: page.evaluate("document.documentElement.scrollWidth") <= w)
        height = "query => document.querySelector(query).getBoundingClientRect().height"
        assert page.evaluate(height, "#chart text") >= 11
        assert page.evaluate(height, "#runs .name") < 50


def test_an_open_run_from_no_workers_to_health(shown, cluster, client, corpus, page):
    run, advice = (
        client.submit([corpus.kbest] * 9, scorer="waits", seal=False, batch_size=1),
        shown(),
    )
    expect(advice).to_contain_text("no workers at all")
    expect(advice).to_have_class("trouble")
    cluster.workers(env=PLUGINS | {"SCORER_WAIT": "0.05"})
    expect(page.locator("#runs .left")).to_contain_text("at least")
    expect(page.locator("#workers")).to_contain_text("plug-in waits==1.0")
    page.locator("#runs .id").select_text()
    client.submit(corpus.kbest, scorer="parser", seal=False)
    expect(page.locator("#runs tr")).to_have_count(2)
    assert page.evaluate("getSelection().toString()") == run
    client.cancel(run)
    expect(advice).to_contain_text("Waiting for input")
    expect(advice).to_have_class("healthy")
    assert page.evaluate("getSelection().toString()") == run


def test_a_long_batch_is_named_with_no_advice_to_cancel(shown, cluster, client, corpus):
    _, scorer, _ = cluster.workers()
    client.submit(corpus.kbest, scorer="hangs")
    name = scorer.events("started")[0]["worker"]
    advice = shown()
    expect(advice).to_contain_text(re.compile(rf"scorer {name} has held its batch .* for \d+ s\.$"))
    expect(advice).to_have_class("hint")


def test_a_loss_and_a_failure_are_named_until_they_are_read(shown, cluster, client, corpus, page):
    lost = client.submit(corpus.kbest, scorer="parser", name="first try")
    expect(advice := shown()).to_contain_text("Start a worker")
    cluster.restart_redis(empty=True)
    expect(advice).to_contain_text(lost)
    next(each for each in cluster.processes if "Monitor" in each.output()).kill()
    shown()
    cluster.workers("all")
    failed = client.wait(client.submit(corpus.kbest, scorer="miscounts")).id
    client.wait(client.submit(corpus.kbest, scorer="parser"))
    expect(page.locator("#runs td.done")).to_have_count(1)
    expect(advice).to_contain_text(
        re.compile(rf"{lost} \(first try\) has been lost.*{failed} .* failed")
    )
    expect(advice).to_have_class("trouble")
    page.click("#dismiss")
    expect(advice).to_have_class("healthy")
    expect(advice).to_be_focused()
    page.reload()
    expect(advice).to_have_class("healthy")


def test_an_open_run_is_red_from_its_first_failure_and_the_banner_leads_to_it(
    shown, cluster, client, corpus, page
):
    cluster.workers("all")
    client.submit(corpus.kbest, scorer="parser", seal=False, name="well")
    expect(advice := shown()).to_have_class("healthy")
    expect(page.locator("#runs .note code")).to_contain_text("tds seal")
    assert not page.locator("#runs .reason").count()
    client.submit(corpus.kbest, scorer="raises", seal=False, name="ill")
    expect(advice).to_contain_text("1 failed sentence(s) so far")
    expect(advice).to_have_class("trouble")
    expect(page.locator("#runs tr", has_text="cannot stomach")).to_contain_text("1 failed")
    page.set_viewport_size({"width": 800, "height": 300})
    advice.get_by_role("link").click()
    expect(page.locator("#failures")).to_be_in_viewport()


def test_a_pause_is_named_by_the_page_by_status_and_by_fetch(shown, cluster, client, corpus, page):
    cluster.workers("all")
    cluster.redis.set("rq:suspended", 1)
    run = client.submit(corpus.kbest, scorer="parser")
    expect(shown().locator("code").last).to_have_text("rq resume")
    expect(page.locator("#workers")).to_contain_text("paused")
    assert "rq resume" in cluster.tds("status", run).stdout
    cluster.start("fetch", run, "--wait").says("rq resume")


def test_a_stage_that_no_run_needs_is_not_missed(shown, cluster, client, corpus, page):
    converter, *_ = cluster.workers(env=PLUGINS | {"SCORER_WAIT": "600"})
    run = client.submit(corpus.kbest, scorer="waits")
    until(lambda: client.status(run).progress["converter"])
    converter.signal(signal.SIGTERM)
    assert converter.wait() == 0
    advice = shown()
    expect(page.locator("#workers tr")).to_have_count(2)
    assert advice.get_attribute("class") != "trouble"
    needy = client.submit(corpus.kbest, scorer="parser")
    expect(advice).to_contain_text(f"no converter, so run {needy} cannot finish")


def test_a_full_disk_is_named_and_the_figures_stay(shown, cluster, client, corpus, page):
    client.submit(corpus.kbest, scorer="parser")
    cluster.redis.config_set("save", "3600 1")
    shutil.rmtree(cluster.folder / "redis")
    cluster.redis.bgsave()
    expect(shown()).to_contain_text("its disk may be full")
    expect(page.locator("#runs .id")).to_have_count(1)
    assert "tds_redis_up 1" in get(f"{page.url}metrics")


def test_failed_runs_hide_no_live_one_and_live_ones_no_failure(
    shown, cluster, client, corpus, page
):
    cluster.workers("all")
    name = "می\u200cرود 👩\u200d🔬"
    stuck = client.submit(corpus.kbest, scorer="absent", k=1, name=name)
    failed = [client.submit(corpus.kbest, scorer="miscounts", k=1) for _ in range(3)]
    causes = [client.wait(run).error for run in failed]
    expect(shown()).to_contain_text(f"Run {stuck} waits")
    expect(page.locator("#runs .name").first).to_have_text(name)
    expect(page.locator("#runs tr").last).to_contain_text(causes[0])
    client.submit(corpus.kbest, scorer="parser", k=1, seal=False)
    with ThreadPoolExecutor() as tabs:
        states = list(tabs.map(lambda n: json.loads(get(f"{page.url}state?runs={n}")), [1, 2] * 4))
    assert [len(state["runs"]) for state in states] == [1, 2] * 4
    assert stuck in states[0]["advice"] and states[0]["further"][-1]["id"] == failed[-1]


def test_a_frozen_redis_shows_the_age_and_leaves_a_gap(shown, cluster, page):
    advice, lines = shown(), page.locator("#chart .line.scorer")
    expect(lines).to_have_count(1)
    cluster.server.signal(signal.SIGSTOP)
    expect(advice).to_contain_text("not answering")
    expect(page.locator("#age")).to_contain_text(re.compile(r"[3-9] s old"))
    cluster.server.signal(signal.SIGCONT)
    expect(lines).to_have_count(2)
    cluster.restart_redis(pause=2)
    expect(lines).to_have_count(3)
    expect(page.locator("#age")).to_be_empty()


def test_a_wrong_password_is_named(shown, cluster):
    cluster.redis.config_set("requirepass", "right")
    advice = shown(TDS_REDIS_URL=cluster.url.replace("//", "//:wrong@"))
    expect(advice).to_contain_text("refused the user name or password")
    expect(advice).not_to_contain_text("down")
