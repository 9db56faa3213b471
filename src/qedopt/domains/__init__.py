"""Abstract values and their transfer functions. Nothing here knows the IR."""
