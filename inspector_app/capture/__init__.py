"""Stereo frames from USB cameras, a video file or the simulator, behind one interface."""
