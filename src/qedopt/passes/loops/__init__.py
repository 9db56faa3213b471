"""The loop passes. Each is a function pass that first puts the loops in the form that it needs."""
