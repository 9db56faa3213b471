"""The folds of instcombine that move lanes, or that depend on which lanes are used."""
