"""Timing and memory, taken the same way for both products."""

import statistics
import sys
import time
from pathlib import Path

PAUSE_MS = 700  # between actions, so that one does not queue behind the last

# Times are taken inside the page, so Playwright's own latency is not counted.
# "Painted" is the first task after the animation frame in which a condition holds.
PROBE_JS = """
window.probe = {
  painted: (condition) => new Promise((resolve, reject) => {
    const deadline = performance.now() + 120000;
    const frame = () => {
      if (condition()) {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now());
        channel.port2.postMessage(0);
      } else if (performance.now() > deadline) reject(new Error("never painted"));
      else requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }),
  arm(type, accept, condition) {
    this.result = new Promise((resolve, reject) => {
      const listener = (event) => {
        if (!accept(event)) return;
        removeEventListener(type, listener, true);
        this.painted(condition).then((end) => resolve(end - event.timeStamp), reject);
      };
      addEventListener(type, listener, true);
      setTimeout(() => reject(new Error("no input event")), 150000);
    });
  },
};
"""


def new_page(browser, script):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(120_000)
    context.add_init_script(PROBE_JS + script)
    return context.new_page()


def list_load_ms(page, url):
    """The median of five loads with a warm cache. The page's script sets `probe.rows`."""
    loads = []
    for _ in range(1 + 5):
        page.goto(url)
        loads.append(page.evaluate("probe.rows"))
        page.wait_for_timeout(PAUSE_MS)
    return statistics.median(loads[1:])


def log(message):
    print(f"[{time.strftime('%H:%M:%S')}] {message}", file=sys.stderr, flush=True)


def timed(action, *args):
    start = time.perf_counter()
    action(*args)
    return time.perf_counter() - start


def peak_mb(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e6
