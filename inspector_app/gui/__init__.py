"""The window: it turns gestures into values and computes nothing."""
