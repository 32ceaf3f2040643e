"""The Review workspace: where the matching went wrong, and what was done about it."""
