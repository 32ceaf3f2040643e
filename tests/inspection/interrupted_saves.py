"""Saves that are killed or run out of room. Run `python -m tests.inspection.interrupted_saves N`.

It forks, so it runs in a process of its own with no other threads.
"""

import os
import random
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from inspector_app.core.refusal import Refusal
from inspector_app.inspection.archive import load_inspection, save_inspection
from tests.inspection.examples import contents, invented


def main(rounds):
    old, new = (invented(seed, (320, 240)) for seed in (1, 2))
    known, found, chance = [contents(old), contents(new)], Counter(), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "part.inspection")
        for _ in range(rounds):
            started = time.monotonic()
            save_inspection(old, path)
            delay = chance.uniform(0, 2 * (time.monotonic() - started))
            if (child := os.fork()) == 0:
                try:
                    for _ in range(1000):
                        save_inspection(new, path)
                finally:
                    os._exit(0)
            time.sleep(delay)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            found[("old", "new")[known.index(contents(load_inspection(path)))]] += 1

        save_inspection(old, path)
        before, size = set(Path(folder).iterdir()), path.stat().st_size
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        for room in (0, size - 2000, *(chance.randrange(size - 2000) for _ in range(rounds))):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
            try:
                save_inspection(new, path)
            except Refusal:
                found["refused for room"] += 1
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, usual)
            assert contents(load_inspection(path)) == known[0]
            assert set(Path(folder).iterdir()) == before
    print(f"always whole: {dict(found)}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
