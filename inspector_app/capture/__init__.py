"""Cameras, videos and the simulated camera behind one interface."""
