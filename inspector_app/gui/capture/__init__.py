"""The Capture workspace, and the camera panel that it shares with the wizard."""
