"""The container files. There may be no Docker engine, so their commands run as plain processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from support.processes import STAGES, TDS, Cluster, environment, free_port, get, program, until
from tds import __version__

DEPLOY = Path(__file__).parents[2] / "deploy"
PASSWORD = "s3cret"


@pytest.fixture(scope="module")
def services():
    command = [program("docker-compose"), "-f", DEPLOY / "docker-compose.yml", "config"]
    text = subprocess.check_output(command, env=environment({"REDIS_PASSWORD": PASSWORD}))
    return yaml.safe_load(text)["services"]


def test_compose_accepts_the_file_and_it_is_careful(services):
    assert set(services) == {"redis", "parser", *STAGES, "monitor", "prometheus", "grafana"}
    for name, service in services.items():
        assert service["healthcheck"]["test"], name
        assert all("127.0.0.1" in str(port) for port in service.get("ports", ()))
        assert "build" in service or service["image"].count(".") >= 2
    assert not {"ports", "container_name"} & set(services["scorer"]), "it could not be scaled"
    assert "\nUSER 10001" in (DEPLOY / "Dockerfile").read_text()


@pytest.mark.parametrize("check", ["check config prometheus.yml", "test rules alerts.test.yml"])
def test_promtool_passes_the_configuration_and_the_alerts(check):
    done = subprocess.run(
        [program("promtool"), *check.split()], cwd=DEPLOY / "prometheus", capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def start_service(cluster, service):
    """Its command, environment and health check, with loopback for every host and a free port."""
    port = str(free_port())

    def local(text):
        text = text.replace("@redis:6379", f"@127.0.0.1:{cluster.port}")
        return text.replace("0.0.0.0", "127.0.0.1").replace("9108", port)

    assert service["command"][0] == "tds"
    env = {name: local(value) for name, value in service["environment"].items()}
    cluster.url = env["TDS_REDIS_URL"]
    cluster.spawn([*TDS, *map(local, service["command"][1:])], env)
    check = [TDS[0], *map(local, service["healthcheck"]["test"][2:])]
    until(lambda: subprocess.run(check, env=environment(), capture_output=True).returncode == 0)
    return f"127.0.0.1:{port}"


def manifest(name):
    return next(yaml.safe_load_all((DEPLOY / f"kubernetes/{name}.yaml").read_text()))


def test_the_kubernetes_containers_and_the_slurm_script_do_a_run(cluster, client, corpus):
    run = client.submit(corpus.kbest, corpus.model)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    env = path | {"TDS_REDIS_URL": cluster.url, "TDS_IDLE_SECONDS": "1"}
    assert cluster.spawn(["bash", DEPLOY / "slurm/workers.sbatch"], env).wait() == 0
    assert client.status(run).state == "done"
    assert manifest("kustomization")["images"][0]["newTag"] == __version__
    assert (
        manifest("scaler")["spec"]["scaleTargetRef"]["name"]
        == manifest("workers")["metadata"]["name"]
    )
    for name in "workers", "monitor":
        (container,), port = (
            manifest(name)["spec"]["template"]["spec"]["containers"],
            str(free_port()),
        )
        words = (
            w.replace("0.0.0.0", "127.0.0.1").replace("9108", port) for w in container["command"]
        )
        cluster.spawn(list(words), env).says("started" if name == "workers" else "Monitor")
        assert "tds_" in get(
            f"http://127.0.0.1:{port}{container['readinessProbe']['httpGet']['path']}"
        )
    assert client.fetch(client.submit(corpus.kbest, corpus.model)) == client.fetch(run)


def start_prometheus(cluster, monitor, workers):
    """With the deployed configuration, but for its targets and its pace."""
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "500ms"
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    assert config["scrape_configs"][1].pop("dns_sd_configs")[0]["names"] == ["parser", *STAGES]
    for job, targets in zip(config["scrape_configs"], ([monitor], workers), strict=True):
        job["static_configs"] = [{"targets": targets}]
    path, place = cluster.folder / "prometheus.yml", f"127.0.0.1:{free_port()}"
    path.write_text(yaml.safe_dump(config))
    flags = [
        f"--config.file={path}",
        f"--storage.tsdb.path={cluster.folder}/tsdb",
        f"--web.listen-address={place}",
    ]
    cluster.spawn([program("prometheus"), *flags]).says("Server is ready to receive")
    return lambda query: json.loads(
        get(f"http://{place}/api/v1/query?{urlencode({'query': query})}")
    )["data"]["result"]


@pytest.mark.parametrize("has_one_kind", [False, True])
def test_the_services_do_a_run_and_every_dashboard_query_has_data(
    services, corpus, tmp_path, has_one_kind
):
    if has_one_kind:
        command = services["scorer"]["command"]
        every = services["scorer"] | {"command": [w.replace("scorer", "all") for w in command]}
        services = services | dict.fromkeys(STAGES, every)
    with Cluster(tmp_path, *services["redis"]["command"][1:]) as cluster:
        check = services["redis"]["healthcheck"]["test"][1].replace(
            "redis-cli", f"redis-cli -p {cluster.port}"
        )
        subprocess.run(
            check, shell=True, env=environment(services["redis"]["environment"]), check=True
        )
        monitor, *workers = (
            start_service(cluster, services[name]) for name in ("monitor", *STAGES, "scorer")
        )
        query = start_prometheus(cluster, monitor, workers)
        until(lambda: len(query("up == 1")) == 5)
        trees = cluster.tds("rerank", corpus.kbest, "-m", corpus.model, "--batch-size", 6000).stdout
        assert len(trees.splitlines()) == 120
        until(lambda: [row["value"][1] for row in query("tds_sentences_total > 0")] == ["120"] * 3)
        panels = json.loads((DEPLOY / "grafana/dashboards/tds.json").read_text())["panels"]
        for expression in (target["expr"] for panel in panels for target in panel["targets"]):
            assert until(lambda e=expression: [r for r in query(e) if r["value"][1] != "NaN"]), (
                expression
            )
        (trigger,) = manifest("scaler")["spec"]["triggers"]
        until(lambda: [row["value"][1] for row in query(trigger["metadata"]["query"])] == ["0"])
        cluster.tds("submit", corpus.kbest, "--scorer", "absent", "--batch-size", 1)
        until(lambda: "120" in [row["value"][1] for row in query("tds_pending_batches")])
        assert [row["value"][1] for row in query(trigger["metadata"]["query"])] == ["0"]
        assert trigger["metadata"]["ignoreNullValues"] == "false"
        assert not any(PASSWORD in process.output() for process in cluster.processes)


def test_a_slurm_task_requeues_itself_at_its_time_limit(cluster, tmp_path):
    (tmp_path / "scontrol").write_text('#!/bin/sh\necho "scontrol $*"\n')
    (tmp_path / "scontrol").chmod(0o755)
    path = os.pathsep.join(map(str, [tmp_path, Path(sys.executable).parent, os.environ["PATH"]]))
    env = {"PATH": path, "TDS_REDIS_URL": cluster.url, "SLURM_JOB_ID": "7"}
    env |= {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "0"}
    task = cluster.spawn(["bash", script := DEPLOY / "slurm/workers.sbatch"], env)
    task.says('"started"')
    assert "--signal=B:USR1@" in script.read_text()
    task.signal(signal.SIGUSR1)
    assert task.wait() == 0 and task.output().endswith("scontrol requeue 7_0\n")
