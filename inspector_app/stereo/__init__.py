"""From a pair and its rig to a metric reconstruction."""
