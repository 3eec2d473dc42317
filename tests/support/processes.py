"""Real processes on loopback: the tds command, redis-server and workers."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import redis

from support.forked import run_forked

TDS = [sys.executable, "-m", "tds_services"]
STAGES = ("converter", "scorer", "evaluator")
PLUGINS = {"PYTHONPATH": str(Path(__file__).parent / "plugins")}


def environment(extra=None):
    """This environment, less whatever would point a test at the user's own Redis or a proxy."""
    kept = {
        k: v for k, v in os.environ.items() if not k.startswith("TDS_") and "proxy" not in k.lower()
    }
    return kept | (extra or {})


def tds(*arguments, env=None, status=0, **options):
    """Run the command to its end. It must exit as expected and never show a traceback.

    It gets a new interpreter only if its environment or its streams are the point.
    """
    words, timeout = [*map(str, arguments)], options.pop("timeout", 300)
    if {*(env or ()), *options} <= {"TDS_REDIS_URL", "input", "cwd"}:
        done = run_forked(words, environment(env), timeout, **options)
    else:
        options |= {"capture_output": True, "encoding": "utf-8", "timeout": timeout}
        done = subprocess.run([*TDS, *words], env=environment(env), **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=90):
    """Wait for a true value and return it. The limit only guards against a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
        return response.read().decode()


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not installed; tests/install-tools.sh says how to get it"
    return found


class Process:
    """A background process whose output goes to a file."""

    def __init__(self, command, log, env=None, **options):
        self.log = log
        with open(log, "ab") as file:
            self.popen = subprocess.Popen(
                list(map(str, command)), env=environment(env), stdout=file, stderr=file, **options
            )

    def output(self):
        return self.log.read_text(errors="replace")

    def events(self, name):
        """A worker's log lines of one kind."""
        lines = [json.loads(line) for line in self.output().split("\n")[:-1] if line[:1] == "{"]
        return [line for line in lines if line["event"] == name]

    def says(self, text):
        until(lambda: text in self.output())

    def signal(self, number):
        self.popen.send_signal(number)

    def wait(self):
        return self.popen.wait(90)

    def alive(self):
        return self.popen.poll() is None

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Cluster:
    """A private redis-server with an append-only file, and the processes started around it."""

    def __init__(self, folder, *settings, lease=1.0, port=None):
        self.folder, self.lease, self.processes = Path(folder), lease, []
        self.port, self.settings = port or free_port(), settings
        self.url = f"redis://127.0.0.1:{self.port}"
        self.redis = redis.Redis.from_url(self.url)
        self.start_redis()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.kill()
        self.redis.close()

    def spawn(self, command, env=None, **options):
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process(command, log, env, **options))
        return self.processes[-1]

    def start_redis(self):
        data = self.folder / "redis"
        data.mkdir(exist_ok=True)
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port]
        command += ["--dir", data, "--save", "", "--appendonly", "yes", *self.settings]
        self.server = self.spawn(command)
        until(lambda: "eady to accept" in self.server.output() or not self.server.alive())
        assert self.server.alive(), self.server.output()

    def restart_redis(self, empty=False, pause=0.0):
        self.server.kill()
        if empty:
            shutil.rmtree(self.folder / "redis")
        time.sleep(pause)
        self.start_redis()

    def start(self, *arguments, env=None, **options):
        """Start a tds command against this Redis, and leave it running."""
        return self.spawn([*TDS, *arguments], {"TDS_REDIS_URL": self.url} | (env or {}), **options)

    def worker(self, stage, *arguments, env=PLUGINS, **options):
        lease = ["--lease", self.lease] if self.lease else []
        return self.start(
            "worker", stage, "--log-format", "json", *lease, *arguments, env=env, **options
        )

    def workers(self, *stages, **options):
        """Start workers, by default one a stage, and wait until they have started."""
        started = [self.worker(stage, **options) for stage in stages or STAGES]
        for process in started:
            process.says('"started"')
        return started

    def tds(self, *arguments, env=None, **options):
        return tds(*arguments, env={"TDS_REDIS_URL": self.url} | (env or {}), **options)

    def keys(self):
        return sorted(key.decode() for key in self.redis.scan_iter())


def hiding(folder, *modules):
    """An environment in which some modules are not installed."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update({dict.fromkeys(modules)})\n"
    )
    return {"PYTHONPATH": str(folder)}
