"""Ray-cast stereo photos with exact truth."""
