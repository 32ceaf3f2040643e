"""From photos of a board, or another tool's files, to a rig."""
