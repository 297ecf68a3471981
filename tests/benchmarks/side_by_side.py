"""Measure LangState Review beside Label Studio in one run, and print the table. Needs Linux."""

import argparse
import os
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks import label_studio, ours
from tests.running import launch_chromium

# figure: (title, unit, how many times better than Label Studio it should be)
MEASURES = {
    "choice": ("Choice to painted", "ms", 2),
    "choice500": ("The same, ours with 500 fields", "ms", 2),
    "next": ("Finish a session to the next one painted", "ms", 20),
    "save": ("One decision on disk, over HTTP", "ms", 10),
    "import": ("Import", "s", 8),
    "export": ("Export, all decided", "s", 15),
    "list": ("Load the list of sessions", "ms", 1.5),
    "start": ("First start to first page", "s", 8),
    "memory": ("Peak memory", "MB", 3),
}


def shown(figure, unit):
    return f"{figure:,.0f} {unit}" if figure >= 100 else f"{figure:.3g} {unit}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="a virtual environment with Label Studio")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=40, help="of each key, click and save")
    args = parser.parse_args()
    sizes = (args.records, args.samples)
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as one,
        tempfile.TemporaryDirectory() as other,
    ):
        browser = launch_chromium(playwright)
        mine = ours.measure(browser, Path(one), *sizes)
        peer = label_studio.measure(browser, Path(other), args.peer, *sizes) if args.peer else None
        print(f"{args.records:,} sessions, {os.cpu_count()} cores, Chromium {browser.version}\n")
    print("| Measure | Label Studio | LangState Review | Ratio | Target |\n|---|---|---|---|---|")
    for name, (title, unit, target) in MEASURES.items():
        theirs = peer and peer[name.removesuffix("500")]
        beside = (shown(theirs, unit), f"{theirs / mine[name]:.1f}×") if theirs else ("", "")
        print(f"| {title} | {beside[0]} | {shown(mine[name], unit)} | {beside[1]} | {target}× |")


if __name__ == "__main__":
    main()
