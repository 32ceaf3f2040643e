"""Values and files that every other layer shares."""
