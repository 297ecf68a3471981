"""Many reviewers on one server, each deciding once a second, while a large import goes on.

Arguments: reviewers, seconds, and how the import is made (command, http or none).
"""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import msgspec
from websockets.asyncio.client import connect

from langstate import Workspace
from tests.benchmarks import workload
from tests.running import LANGSTATE, Server

IMPORTED = 100_000


class Client:
    """Bare HTTP on one connection, as the reviewers share the machine with the server."""

    async def open(self, port, token):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        self.head = (
            f"host: 127.0.0.1\r\nauthorization: Bearer {token}\r\ncontent-type: application/json"
        )
        return self

    async def call(self, method, route, body=b"", **query):
        line = f"{method} /api/v1/{route}?{urlencode(query)} HTTP/1.1\r\n{self.head}"
        self.writer.write(f"{line}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body)
        head = await self.reader.readuntil(b"\r\n\r\n")
        reply = await self.reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        assert head.startswith(b"HTTP/1.1 200"), reply
        return msgspec.json.decode(reply)


async def review(port, token, end, saves, seen):
    """As a desk does, it keeps a seat, claims a session ahead, and looks again at its own."""
    client, place = await Client().open(port, token), {"project": "work", "tab": "t"}
    address = f"ws://127.0.0.1:{port}/api/v1/desk/seat?{urlencode(place)}"
    await asyncio.sleep(random.uniform(0, len(workload.FIELDS)))
    async with connect(
        address, additional_headers={"authorization": f"Bearer {token}"}, proxy=None, max_queue=None
    ) as seat:
        ahead, due = (await client.call("POST", "desk/next", **place))["view"], time.monotonic()
        while time.monotonic() < end:
            view = ahead
            assert view["id"] not in seen
            seen.add(view["id"])
            ahead = (await client.call("POST", "desk/next", after=view["id"], **place))["view"]
            await client.call("GET", "desk/view", project="work", session=view["id"])
            claims = [[view["id"], ""], [ahead["id"], ""]]
            for field in view["fields"]:
                await seat.send(
                    json.dumps({"shown": view["id"], "ahead": ahead["id"], "claims": claims})
                )
                await asyncio.sleep((due := due + 1) - time.monotonic())
                decide = {
                    "type": "decide",
                    "field": field["key"],
                    "text": field["candidates"][0]["json"],
                }
                envelope = {
                    "id": field["key"] + view["id"],
                    "project": "work",
                    "session": view["id"],
                    "command": decide,
                }
                start = time.monotonic()
                reply = await client.call(
                    "POST", "commands", json.dumps({"commands": [envelope], "views": True}).encode()
                )
                saves.append((start, time.monotonic() - start))
                assert "error" not in reply["outcomes"][0]


async def import_over_http(port, token, file):
    client = await Client().open(port, token)
    with file.open("rb") as lines:
        while batch := b"".join(islice(lines, 1000)):
            await client.call("POST", "sessions", batch, project="more")


def resident_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 // 10**6


def summary(name, saves):
    cuts = statistics.quantiles([1000 * seconds for _, seconds in saves], n=100)
    times = f"median {cuts[49]:.1f}, p95 {cuts[94]:.1f}, p99 {cuts[98]:.0f} ms"
    print(f"{name}: {len(saves):,} saves; {times}")


async def measure(server, db, file, tokens, seconds, how):
    saves, seen, memory, end = [], set(), [], time.monotonic() + seconds
    async with asyncio.TaskGroup() as tasks:
        for token in tokens:
            tasks.create_task(review(server.port, token, end, saves, seen))

        async def watch():
            while time.monotonic() < end:
                await asyncio.sleep(min(60, seconds / 4))
                memory.append(resident_mb(server.process))

        tasks.create_task(watch())
        await asyncio.sleep(15)
        start = time.monotonic()
        if how == "command":
            command = [LANGSTATE, "import", file, "-p", "more", "--db", db]
            await asyncio.to_thread(subprocess.run, command, check=True)
        elif how == "http":
            await import_over_http(server.port, tokens[0], file)
        during = [save for save in saves if save[0] >= start]
        took = time.monotonic() - start
    if how != "none":
        summary(f"During the import ({took:.0f} s)", during)
    summary(f"{len(tokens)} reviewers in all, no errors", saves)
    print(f"The server's memory over time, in MB: {memory}")


def main(reviewers=100, seconds=600, how="command"):
    reviewers, seconds = int(reviewers), int(seconds)
    with tempfile.TemporaryDirectory() as folder:
        db, file = Path(folder, "review.db"), Path(folder, "work.jsonl")
        with Workspace(db) as workspace:
            needed = reviewers * (seconds // len(workload.FIELDS) + 8)
            workspace.import_files("work", workload.write_sessions(file, needed))
            workspace.project("more", create=True)
            names = [
                workspace.accounts.add(f"simulated {n}", "reviewer").name for n in range(reviewers)
            ]
            tokens = list(map(workspace.accounts.add_token, names))
        workload.write_sessions(file, IMPORTED if how != "none" else 0)
        with Server.on(db) as server:
            asyncio.run(measure(server, db, file, tokens, seconds, how))


if __name__ == "__main__":
    main(*sys.argv[1:])
