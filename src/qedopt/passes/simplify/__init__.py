"""The simplifications that a rule cannot say. Each gives a constant or an existing value, and changes nothing."""
