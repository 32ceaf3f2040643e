import json

import numpy as np
import pytest

from inspector_app.cli.main import main
from inspector_app.core.refusal import Refusal
from inspector_app.measure.planner import expected_u95_mm, ideal_rig, plan_rig
from inspector_app.simulate.choices import LAYOUTS
from inspector_app.simulate.rigs import make_rig
from inspector_app.stereo.rectify import rectify


def test_the_papers_figures():
    robot = plan_rig(ideal_rig(336, 80, (955, 579)), 2.131).at(1200)
    assert (round(robot.standard_mm, 1), round(robot.u95_mm, 1)) == (114.2, 228.3)
    textbook = plan_rig(ideal_rig(700, 120), 0.25)
    assert round(textbook.at(1000).standard_mm) == 3
    assert round(textbook.at(10_000).standard_mm / 10) == 30


def test_parallel_cameras_by_hand():
    rig = ideal_rig(1400, 60)
    plan = plan_rig(rig)
    assert plan.nearest_mm == pytest.approx(84_000 / 640, rel=0.003)
    assert plan.at(350).overlap == pytest.approx(1 - 240 / 1280, abs=0.002)
    assert plan.at(350).pixel_mm == 0.25
    assert plan.at(50).overlap == 0
    assert expected_u95_mm(rig, 350) == plan.at(350).u95_mm
    yes, no = plan.resolve(0.2), plan.resolve(0.01)
    assert yes.possible and plan.at(yes.farthest_mm).u95_mm == pytest.approx(0.2)
    assert "to 410 mm" in yes.text
    assert not no.possible and no.farthest_mm is None and no.text.startswith("No")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_overlap_is_what_projection_counts(layout):
    rig = make_rig(layout)
    plan, view = plan_rig(rig), rectify(rig, rig.image_size).left
    rays = view.rays(view.from_photo(np.random.default_rng(0).random((4000, 2)) * [639, 479]))
    for distance_mm in plan.nearest_mm, 250, 900:
        right_xy = rig.project(rays * distance_mm)[1]
        seen = ((right_xy >= 0) & (right_xy <= [639, 479])).all(axis=1).mean()
        assert plan.at(distance_mm).overlap == pytest.approx(seen, abs=0.025)
    assert plan.at(plan.nearest_mm).overlap == pytest.approx(0.5, abs=0.002)


def test_crossed_views_part_again():
    plan = plan_rig(make_rig("toed-in", focal_px=3000.0))
    assert plan.nearest_mm < 250 < plan.resolve(50).farthest_mm == plan.farthest_mm < 700


@pytest.mark.parametrize(
    ("focal", "baseline", "noise", "named"),
    [
        (4, 60, 0.1, "in pixels"),
        (50, 60, 0.1, "in pixels"),
        (900, 0.06, 0.1, "baseline"),
        (900, 60, np.nan, "noise"),
    ],
)
def test_figures_in_the_wrong_unit_are_refused(focal, baseline, noise, named):
    with pytest.raises(Refusal, match=named):
        plan_rig(ideal_rig(focal, baseline), noise)


def test_the_command(capsys):
    words = ["plan", "--focal", "336", "--baseline", "80", "--noise", "2.131", "--distance", "1200"]
    assert main(words) == 0
    assert capsys.readouterr().out.splitlines()[-1].split()[:3] == ["1200", "114.2", "228.3"]
    assert main([*words, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["distances"][0]["u95_mm"] == pytest.approx(228.3, abs=0.05)
    assert printed["resolution"]["possible"] is False
    for wrong in words[:3], [*words, "--rig", "rig.yaml"], ["plan"]:
        with pytest.raises(SystemExit, match="2"):
            main(wrong)
