"""The Calibrate workspace: a wizard from a board to a verified rig."""
