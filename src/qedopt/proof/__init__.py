"""Proofs: terms and solvers, the meaning of the IR, and refinement between two functions."""
