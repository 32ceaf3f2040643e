import numpy as np
import pytest

from inspector_app.core.quantity import Contribution, Quantity
from inspector_app.measure.annotation import Limit
from inspector_app.measure.measurement import Measurement
from inspector_app.measure.verdict import judge, overall


def quantity(value, u95, unit="mm", at_least=False):
    return Quantity(value, unit, (Contribution("Noise", u95 / 2),), at_least)


def outcome(measurement, *limit):
    (verdict,) = judge(measurement, [Limit(*limit)])
    return verdict.outcome


@pytest.mark.parametrize(
    ("depth", "limit", "upper", "lower"),
    [
        (quantity(1, 0.25), 1.5, "pass", "fail"),
        (quantity(1, 0.25), 1.25, "pass", "undecided"),
        (quantity(1, 0.25), 1.1, "undecided", "undecided"),
        (quantity(1, 0.25), 0.9, "undecided", "undecided"),
        (quantity(1, 0.25), 0.75, "undecided", "pass"),
        (quantity(1, 0.25), 0.5, "fail", "pass"),
        (quantity(-1, 0.25), 0.5, "fail", "pass"),
        (quantity(1, 0.25, at_least=True), 0.9, "fail", "pass"),
        (quantity(1, 0.25, at_least=True), 100, "undecided", "undecided"),
        (quantity(1, np.nan), 100, "undecided", "undecided"),
    ],
)
def test_the_guard_band(depth, limit, upper, lower):
    measurement = Measurement("box", quantities={"depth": depth})
    assert [outcome(measurement, "depth", limit, side) for side in (False, True)] == [upper, lower]


def test_a_reason_names_the_limit_with_its_unit():
    (verdict,) = judge(
        Measurement("area", None, {"area": quantity(9, 0.5, "mm2")}), [Limit("area", 2)]
    )
    assert verdict.reason == "9.0 ± 0.5 mm² breaks the limit of 2 mm²."


def test_what_was_not_measured_is_undecided_with_its_cause():
    for result in Measurement("box", "Glare."), Measurement("box", withheld={"depth": "Glare."}):
        (verdict,) = judge(result, [Limit("depth", 1)])
        assert (verdict.outcome, verdict.reason) == ("undecided", "Glare.")


def test_sound_metal_passes_only_a_depth_that_would_have_been_seen():
    sound = Measurement("box", kind="none", detection_limit_mm=0.2)
    assert outcome(sound, "depth", 0.5) == outcome(sound, "length", 3) == "pass"
    assert outcome(sound, "depth", 0.1) == outcome(sound, "length", 3, True) == "undecided"


def test_the_worst_verdict_rules_and_other_tools_limits_do_not_count():
    result = Measurement("length", quantities={"length": quantity(10, 1)})
    limits = [Limit("volume", 1), Limit("length", 20), Limit("length", 10), Limit("length", 5)]
    outcomes = [overall(judge(result, limits[:count])) for count in (1, 2, 3, 4)]
    assert outcomes == [None, "pass", "undecided", "fail"]


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (quantity(2.4567, 0.123), "2.46 ± 0.13 mm"),
        (quantity(2.4567, 0.41), "2.5 ± 0.5 mm"),
        (quantity(2.4567, 0.07), "2.46 ± 0.07 mm"),
        (quantity(12345.6, 432, "mm3"), "12300 ± 500 mm³"),
        (quantity(-0.001, 0.2), "0.00 ± 0.20 mm"),
        (quantity(89.96, 0.5, "deg"), "90.0 ± 0.5°"),
        (quantity(2.49, 0.5, at_least=True), "at least 2.4 mm"),
        (Quantity(1.23456, "mm2"), "1.235 mm²"),
    ],
)
def test_a_value_is_rounded_to_its_uncertainty(given, text):
    assert str(given) == text


def test_rounding_never_narrows_the_interval_or_raises_a_bound():
    for value, u95 in 10 ** np.random.default_rng(0).uniform(-3, 4, (500, 2)):
        shown, _, shown_u95, _ = str(quantity(value, u95)).split()
        assert u95 <= float(shown_u95) <= 1.34 * u95
        assert abs(float(shown) - value) <= u95 / 6
        assert float(str(quantity(value, u95, at_least=True)).split()[2]) <= value
