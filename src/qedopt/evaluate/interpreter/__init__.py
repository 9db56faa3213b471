"""The interpreter. Start at `machine.interpret`; docs/interpreter.md describes it."""
