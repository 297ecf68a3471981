"""Measure certified auto-accept: `work` on MultiWOZ, the `bound` in simulation, and `speed`."""

import os
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from langstate import Agreement, Workspace, loads
from langstate.state.values import as_text
from tests import simulated
from tests.benchmarks import ours, workload
from tests.benchmarks.measuring import timed

LIMIT, ANSWERS = 0.05, 1000


def multiwoz():
    folder = Path(os.environ["LANGSTATE_PUBLIC_DATA"], "multiwoz")
    lines = map(loads, (folder / "gold.jsonl").read_bytes().splitlines())
    return folder, {line["id"]: line["data"] for line in lines}


def keys_to_decide(field, truth):
    """A digit or x; else e, the value's characters, and Enter."""
    offered = truth is None or truth in [c.value for c in field.candidates[:9]]
    return 1 if offered else len(as_text(truth)) + 2


def keys_per_session(project, gold):
    """Of a reviewer who is always right: one field at a time, and n after each session seen."""
    keys = 0
    for listed in project.sessions():
        fields = project.session(listed.id).fields.values()
        own = [f for f in fields if f.status in ("open", "confirmed")]
        keys += sum(keys_to_decide(f, gold[listed.id].get(f.path)) for f in own)
        keys += any(f.status == "open" for f in own)
    return keys / project.progress().total


def work(seeds=100):
    folder, gold = multiwoz()

    def measure(prepare, schema):
        with Workspace(":memory:") as workspace:
            workspace.import_files("p", folder / "sessions.jsonl", schema=schema)
            project = workspace.project("p")
            prepare(project)
            accepted, wrong, left = simulated.outcome(project, gold)
            return (
                left / (left + accepted),
                wrong / (accepted or 1),
                keys_per_session(project, gold),
            )

    def show(name, runs):
        left, error, keys = map(statistics.median, zip(*runs, strict=True))
        print(f"{name}: {left:.1%} left, {error:.1%} of accepted wrong, {keys:.2f} keys a session")

    def certified(seed):
        def prepare(project):
            simulated.audit(project, gold, ANSWERS, seed)
            project.auto_accept(LIMIT)

        return prepare

    show("Review everything", [measure(lambda _: None, None)])
    for count in (3, 2):
        show(f"{count} of 3 agree", [measure(lambda p, n=count: p.reduce(Agreement(n)), None)])
    for schema in (None, folder / "schema.json"):
        runs = [measure(certified(seed), schema) for seed in range(seeds)]
        show(f"Certified, {'with' if schema else 'without'} the schema", runs)
        show("  in the first 20 seeds", runs[:20])
        print(f"  nothing accepted: {sum(run[0] == 1 for run in runs)} of {seeds}")
        print(f"  over the limit: {sum(run[1] > LIMIT for run in runs)} of {seeds}", flush=True)


def bound(runs=200):
    """It looks after 300, 700 and 1,000 answers, and a run fails if any look accepts too much."""
    kinds = ("scored", "overconfident", "unscored", "correlated", "useless")
    failures, shares = Counter(), {kind: [] for kind in kinds}
    for seed in range(runs):
        kind = kinds[seed % len(kinds)]
        records, gold = simulated.sessions(kind, 600, seed)
        with Workspace(":memory:") as workspace:
            workspace.import_records("p", records)
            project, failed = workspace.project("p"), False
            for more in (300, 400, 300):
                simulated.audit(project, gold, more, seed)
                project.auto_accept(LIMIT)
                accepted, wrong, left = simulated.outcome(project, gold)
                failed |= wrong > LIMIT * accepted
        failures[kind] += failed
        shares[kind].append(accepted / (accepted + left))
    for kind in kinds:
        share = statistics.median(shares[kind])
        over = f"over the limit in {failures[kind]} of {len(shares[kind])}"
        print(f"{kind}: {over}; accepts {share:.0%}")


def speed(count=100_000):
    with tempfile.TemporaryDirectory() as folder:
        db, file = Path(folder, "r.db"), workload.write_sessions(Path(folder, "w.jsonl"), count)
        importing, _ = ours.command("import", file, "-p", "p", "--db", db)
        with Workspace(db) as workspace:
            project, questions = workspace.project("p"), []
            drawing = timed(lambda: questions.extend(project.audit_sample(ANSWERS, seed=0)))
            for session, path in questions:  # the first candidate is always right
                best = project.session(session).fields[path].candidates[0]
                project.session(session).confirm(path, best.value, reviewer="simulated")
        applying, memory = ours.command("auto-accept", "-p", "p", "--db", db)
        with Workspace(db) as workspace:
            complete = workspace.project("p").progress().complete
    print(f"Import {importing:.1f} s; draw {drawing:.1f} s; certify and apply {applying:.1f} s")
    print(f"({applying / importing:.1f}×, {memory:.0f} MB); {complete:,} sessions complete")


if __name__ == "__main__":
    {"work": work, "bound": bound, "speed": speed}[sys.argv[1]](*map(int, sys.argv[2:]))
