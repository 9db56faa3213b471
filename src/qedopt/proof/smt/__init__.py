"""Solver-neutral terms, and the solvers that decide them."""
