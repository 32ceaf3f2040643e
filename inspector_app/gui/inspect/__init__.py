"""The Inspect workspace: mark a defect and read its size."""
