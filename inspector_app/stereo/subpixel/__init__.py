"""Sub-pixel disparity and its uncertainty, from the intensities, as image correlation finds them."""
