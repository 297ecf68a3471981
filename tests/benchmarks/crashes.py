"""Kill the product 200 times. A loss, or a `check` that is not clean, stops the run."""

import tempfile
from collections import Counter
from pathlib import Path

from tests.crashing import MOMENTS, crash

if __name__ == "__main__":
    kept = Counter()
    for seed in range(200):
        moment = MOMENTS[seed % len(MOMENTS)]
        with tempfile.TemporaryDirectory() as folder:
            kept[moment.__name__] += crash(moment, Path(folder), seed)
    print(f"200 kills. Acknowledged decisions, all kept: {dict(kept)}")
