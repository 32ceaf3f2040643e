"""How surfaces look."""

from dataclasses import dataclass

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Finish:
    """A colour (linear RGB) with patches of another, a grain, and a highlight."""

    colour: Colour
    patch_colour: Colour = (0.0, 0.0, 0.0)
    patch_level: float = 9.0  # patches lie where unit noise exceeds this
    patch_mm: float = 4.0
    grain: float = 0.15  # relative contrast of the finest texture
    streak: float = 1.0  # how many times longer than wide the grain is
    gloss: float = 0.02  # brightness of the highlight; 1 saturates
    roughness: float = 0.3  # the highlight's half-width, in radians of tilt


FINISHES = {
    "rusty": Finish((0.36, 0.125, 0.04), (0.12, 0.065, 0.05), 0.25, 3.0, 0.2, gloss=0.01),
    "millscale": Finish((0.115, 0.125, 0.16), (0.24, 0.22, 0.2), 0.9, 2.5, 0.13, 1.6, 0.05),
    "blasted": Finish((0.23, 0.23, 0.235), (0.2, 0.2, 0.2), 0.3, 12.0, 0.16, gloss=0.07),
    "brushed": Finish((0.11, 0.11, 0.115), grain=0.11, streak=24.0, gloss=0.85, roughness=0.09),
    "painted": Finish((0.05, 0.19, 0.12), grain=0.015, gloss=0.1, roughness=0.14),
}
# What a defect may show in place of the part's own finish.
DEFECT_FINISHES = {
    "corroded": Finish((0.2, 0.062, 0.02), (0.07, 0.033, 0.022), 0.3, 0.9, 0.25, gloss=0.0),
    "bare": Finish((0.4, 0.4, 0.42), grain=0.12, streak=2.0, gloss=0.3, roughness=0.25),
}
CONCRETE = Finish((0.2, 0.195, 0.175), (0.11, 0.11, 0.1), 0.2, 7.0, 0.2, gloss=0.0)
