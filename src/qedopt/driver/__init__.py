"""Reads modules, and runs pipelines over them with verification and observers."""
