"""The IR: types, values, instructions and modules, with their builder, verifier and printer."""
