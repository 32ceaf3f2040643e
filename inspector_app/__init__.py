"""Stereo Inspector's public names. Each is imported on first use, so that `--help` starts fast."""

from importlib import import_module
from typing import Any

from inspector_app.core.version import __version__

_HOMES = {
    "Refusal": "core.refusal",
    "read_pair": "core.photo_files",
    "read_rig": "calibration.rig_import",
    "write_rig": "core.rig_file",
    "read_disparity": "core.disparity_files",
    "write_disparity": "core.disparity_files",
    "match": "stereo.matching",
    "refine": "stereo.refine",
    "evaluate": "stereo.evaluate",
    "reconstruct": "stereo.reconstruct",
    "MatchSettings": "stereo.settings",
    "build_cloud": "stereo.cloud",
    "Annotation": "measure.annotation",
    "measure_annotation": "measure.tools",
    "Limit": "measure.annotation",
    "Shot": "inspection.document",
    "measure_shot": "inspection.compute",
    "Inspection": "inspection.document",
    "save_inspection": "inspection.archive",
    "load_inspection": "inspection.archive",
    "export": "inspection.exports",
    "run_batch": "inspection.batch",
    "list_cameras": "capture.cameras",
    "Setup": "capture.setup",
    "open_stream": "capture.stream",
    "take_pair": "capture.take",
    "plan_rig": "measure.planner",
    "ideal_rig": "measure.planner",
    "Board": "core.board",
    "write_board_pdf": "inspection.pdf.board",
    "calibrate": "calibration.solve",
    "verify": "measure.verification",
    "Scene": "simulate.scene",
    "Part": "simulate.part",
    "Defect": "simulate.defects",
    "render": "simulate.render",
    "scene_series": "simulate.series",
    "write_data_set": "stereo.data_sets",
}
__all__ = ["__version__"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
