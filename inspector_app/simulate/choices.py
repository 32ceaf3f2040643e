"""What can be simulated. This module imports nothing slow."""

KINDS = ("part", "cell", "board")
# "rectified" has no distortion and no mounting errors.
LAYOUTS = ("parallel", "toed-in", "swapped", "vertical", "fisheye", "rectified")
MOST_PAIRS = 9999
MOST_MEGAPIXELS = 25
