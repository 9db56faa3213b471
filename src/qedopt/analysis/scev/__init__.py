"""Scalar evolution: what the integers and pointers of loops are, as functions of the iteration."""
