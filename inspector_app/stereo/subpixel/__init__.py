"""Sub-pixel disparity and its uncertainty, from the intensities, as in image correlation."""
