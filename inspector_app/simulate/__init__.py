"""Rendered stereo photos with exact truth. Only `render` and what imports it are slow to load."""
