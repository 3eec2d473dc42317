"""Where processes are spawned, as on macOS, and where plug-ins run in threads."""

import os
import sys
import threading

import tds
from support.lists import EXAMPLES
from support.processes import tds as command

KBEST, GOLD = EXAMPLES / "dev.kbest", EXAMPLES / "dev.gold.mrg"


def test_tuned_votes_reach_spawned_processes_and_can_be_given_again(neural, tmp_path):
    code = "import tds.pipeline.pool as p, types\np.sys = types.SimpleNamespace(platform='darwin')"
    (tmp_path / "sitecustomize.py").write_text(code)
    job = "combine", KBEST, "-m", neural.model
    tuned = command(*job, "--tune", GOLD, "-j", 2, env={"PYTHONPATH": str(tmp_path)})
    flags = tuned.stderr.split(" give ")[1].split(", with")[0].split()
    assert command(*job, *flags).stdout == tuned.stdout != command(*job, "--threshold", 0.99).stdout


def test_plugins_in_two_threads_give_standard_output_back():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    class Waits(tds.Scorer):
        def score(self, candidates):
            is_first = threading.current_thread() is not threading.main_thread()
            (first_in if is_first else second_in).set()
            (second_in if is_first else first_out).wait(60)
            return [0] * len(candidates)

    def first():
        list(tds.rerank(lists, None, scorer=Waits))
        first_out.set()

    lists, before = [next(tds.read_kbest(KBEST))], (sys.stdout, os.fstat(1))
    (thread := threading.Thread(target=first)).start()
    first_in.wait(60)
    list(tds.rerank(lists, None, scorer=Waits))
    thread.join()
    assert sys.stdout is before[0] and os.path.samestat(os.fstat(1), before[1])
