"""Loop-invariant code motion."""
