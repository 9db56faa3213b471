"""Inlining: whether it may be done, whether it pays, and doing it."""
