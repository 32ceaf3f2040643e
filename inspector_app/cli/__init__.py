"""The command line: it turns arguments into values and computes nothing."""
