"""Saving, recovering, exporting and batches, in the window."""
