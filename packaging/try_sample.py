"""Take a sample through an installed program to a report: `try_sample.py PROGRAM SAMPLES`.

The program gets an empty path and an empty home, so that it can lean on nothing else.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def try_sample(program: Path, samples: Path) -> None:
    sample = min(samples.glob("*/truth.json")).parent
    defect = json.loads((sample / "truth.json").read_bytes())["defects"][0]
    box = ",".join(map(str, defect["box"]))
    measure = "measure", next(sample.glob("left.*")), "--rig", sample / "rig.yaml", "--box", box
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        bare = {"PATH": "", "HOME": scratch, "LANG": "C.UTF-8"}
        bare |= {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}

        def run(*words: object, folder: Path = home) -> bytes:
            command = [str(word) for word in (program, *words)]
            return subprocess.check_output(command, cwd=folder, env=bare)

        def compiled() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in home.rglob("*.nb[ci]")}

        (found,) = json.loads(run(*measure, "--save", "a.inspection", "--json"))["measurements"]
        length, true = found["quantities"]["length"]["value"], defect["sizes"]["length"]
        require(
            abs(length / true - 1) < 0.05, f"a length of {true:.1f} mm measures {length:.1f} mm"
        )
        run("export", "a.inspection", "-o", "report.pdf")
        require(b"/Image" in (home / "report.pdf").read_bytes(), "the report has its pictures")
        if sys.platform == "linux":  # Elsewhere the cache does not follow HOME.
            first = compiled()
            run(*measure, folder=sample)
            require(bool(first) and compiled() == first, "the second start compiles nothing")


def require(holds: bool, claim: str) -> None:
    print(f"{'ok' if holds else 'FAILED'}: {claim}")
    if not holds:
        sys.exit(1)


if __name__ == "__main__":
    try_sample(*(Path(word).absolute() for word in sys.argv[1:]))
