"""From a reconstruction and an annotation to sizes with their uncertainty."""
