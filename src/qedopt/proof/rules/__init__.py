"""Proofs of rewrite rules, and the checks that they fire and form no cycle."""
