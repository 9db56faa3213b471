"""Sparse conditional constant propagation."""
