"""The tds command in a fork of a process that has imported it, which saves most of its start."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        "nltk",
        "tds.api.public",
        "tds.training.stacking.retuning",
        "tds_services.cli.main",
        "tds_services.client.client",
    ]
)


def _main(arguments, env, cwd, folder):
    from tds_services.cli.main import main

    for number, mode in enumerate([os.O_RDONLY, os.O_WRONLY, os.O_WRONLY]):
        os.dup2(os.open(folder / str(number), mode), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["tds", *arguments]
    main()


def run_forked(arguments, env, timeout, input="", cwd="."):
    """As `subprocess.run` does, with text in and out."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, text in enumerate([input, "", ""]):
            (folder / str(number)).write_bytes(text.encode())
        child = _SERVER.Process(target=_main, args=(arguments, env, Path(cwd).resolve(), folder))
        child.start()
        child.join(timeout)
        if child.exitcode is None:
            child.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        output, errors = ((folder / name).read_text("utf-8") for name in "12")
        return subprocess.CompletedProcess(arguments, child.exitcode, output, errors)
