"""Kill the product at random moments, and check what is left."""

import random
import subprocess
import sys
import threading
import time
from itertools import count

import httpx

from langstate import Threshold, Workspace
from tests.benchmarks import workload
from tests.running import Server

SESSIONS = 1500

# It says when it is about to begin, so that the kill falls in the work and not in the start-up.
WORKER = """
import sys, itertools
from langstate import Threshold, Workspace
kind, db, file = sys.argv[1:]
Workspace(":memory:").close()
print(flush=True)
for n in itertools.count():
    with Workspace(f"{db}{n}" if kind == "migration" else db) as workspace:
        if kind == "import":
            workspace.import_files(f"p{n}", file)
        elif kind == "reduction":
            workspace.project("p").configure(policy=None if n % 2 else Threshold(0.4))
"""


def kill_worker(kind, db, file, seconds):
    command = [sys.executable, "-c", WORKER, kind, db, file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        time.sleep(seconds)
        assert worker.poll() is None
        worker.kill()


def during_review(db, file, rng):
    """Gives how many decisions had been acknowledged."""
    with Workspace(db) as workspace:
        workspace.import_files("p", file)
    acknowledged = []

    def review(first):
        for number in count(first, 4):
            query = {"project": "p", "session": f"REC-{number % SESSIONS:06d}"}
            decision = {"path": f"f{number}", "value": number}
            try:
                reply = httpx.post(
                    f"{server.url}/api/v1/decisions",
                    params=query,
                    json=decision,
                    trust_env=False,
                    verify=False,
                )
            except httpx.TransportError:
                return
            assert reply.is_success
            acknowledged.append((query["session"], number))

    with Server.on(db, stderr=subprocess.DEVNULL) as server:
        reviewers = [threading.Thread(target=review, args=[n]) for n in range(4)]
        for each in reviewers:
            each.start()
        while not acknowledged:
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.6))
        server.kill()
        for each in reviewers:
            each.join()
    with Workspace(db) as workspace:
        project = workspace.project("p")
        assert all(project.session(name).data[f"f{n}"] == n for name, n in acknowledged)
        assert workspace.check().rebuilt == 0
    return len(acknowledged)


def during_import(db, file, rng):
    kill_worker("import", db, file, rng.uniform(0.1, 0.9))
    with Workspace(db) as workspace:
        assert workspace.check().rebuilt == 0
        report = workspace.import_files("p0", file)
        assert (report.new + report.unchanged, report.updated) == (SESSIONS, 0)
    return 0


def during_reduction(db, file, rng):
    with Workspace(db) as workspace:
        workspace.import_files("p", file)
        project = workspace.project("p")
        decided = [f"REC-{n:06d}" for n in rng.sample(range(SESSIONS), 20)]
        for name in decided:
            project.session(name).confirm("total", "mine", reviewer="ana")
    kill_worker("reduction", db, file, rng.uniform(0, 1.2))
    with Workspace(db) as workspace:
        project = workspace.project("p")
        assert all(project.session(name).data["total"] == "mine" for name in decided)
        assert workspace.check().rebuilt == 0
        finished = project.settings.plan.policy == Threshold(0.4)
        assert project.progress().complete == (SESSIONS if finished else 0)
    return len(decided)


def during_migration(db, file, rng):
    kill_worker("migration", db, file, rng.uniform(0, 0.1))
    for path in db.parent.glob(f"{db.name}*[0-9]"):
        with Workspace(path) as workspace:
            assert (workspace.check().rebuilt, workspace.import_records("p", [{"a": 1}]).new) == (
                0,
                1,
            )
    return 0


MOMENTS = (during_review, during_import, during_reduction, during_migration)


def crash(moment, folder, seed):
    file = workload.write_sessions(folder / "work.jsonl", SESSIONS)
    return moment(folder / "review.db", file, random.Random(seed))
