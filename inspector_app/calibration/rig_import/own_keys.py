"""The keys that `rig.yaml` has beside OpenCV's."""

from dataclasses import replace

import numpy as np

from inspector_app.calibration.rig_import.entries import Entries, damaged
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig, Verification
from inspector_app.core.rig_file import FORMAT_VERSION, checksum


def is_ours(file: Entries) -> bool:
    if file.number("rigformat", default=0) > FORMAT_VERSION:
        raise Refusal(f"{file.name} is from a newer Stereo Inspector.", "Update the program.")
    return ("rigformat",) in file or file.text("checksum").startswith("crc")


def with_own_keys(rig: Rig, file: Entries) -> Rig:
    rig = replace(rig, provenance=file.text("provenance"), verifications=_verifications(file))
    if ("covariance",) in file:
        count = len(rig.parameters)
        covariance = file.numbers("covariance", count=count**2).reshape(count, count)
        if np.linalg.eigvalsh(covariance)[0] < -1e-9 * np.trace(covariance):
            raise damaged(f"The covariance in {file.name} is not a covariance.")
        rig = replace(rig, covariance=covariance)
    if ("coveredxy",) in file:
        outline = file.numbers("coveredxy", count=2 * int(file.number("coveredxy", "rows")))
        rig = replace(rig, covered_xy=outline.reshape(-1, 2))
    if ("checksum",) in file and file.text("checksum") != checksum(rig):
        raise Refusal(
            f"The values in {file.name} have changed since it was written.",
            "Copy the file again. If you edited it on purpose, delete its 'checksum' line.",
        )
    return rig


def _verifications(file: Entries) -> tuple[Verification, ...]:
    times = file.words.get(("verifications", "time"))
    if not times:
        return ()
    known, measured, u95, passed = (
        file.numbers("verifications", name, count=len(times)).tolist()
        for name in ("knownmm", "measuredmm", "u95mm", "passed")
    )
    return tuple(map(Verification, times, known, measured, u95, map(bool, passed), strict=True))
