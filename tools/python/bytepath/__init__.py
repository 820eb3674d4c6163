"""Reads bytepath's result files: the report, the gate and the check of a rack."""
