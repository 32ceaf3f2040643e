"""The rendered plates that the window and the commands are timed on."""

import sys

from inspector_app.core.folders import cache_folder


def sizes_asked():
    words = sys.argv[1:] or ["640x480", "1280x960", "4000x3000"]
    return [tuple(map(int, word.split("x"))) for word in words]


def scene_files(size):
    """Return the left photo of a plate with nine defects, and the box of one."""
    folder = cache_folder() / "benchmarks" / "window-{}x{}".format(*size)
    if not (folder / "rig.yaml").exists():
        from tests import scenes

        rig = scenes.make_rig("parallel", size, focal_px=1.2 * size[0])
        scene = scenes.Scene(
            scenes.Part(scenes.EVERY_KIND, "rusty"),
            rig,
            sensor=scenes.Sensor(jpeg_quality=92),
            seed=77,
        )
        rendering = scenes.render(scene)
        scenes.write(rendering, folder)
        (folder / "box.txt").write_text(" ".join(map(str, rendering.defects[-1].box)))
    return next(folder.glob("left.*")), list(map(float, (folder / "box.txt").read_text().split()))
