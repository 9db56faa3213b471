"""Alias analysis. Start at `queries.AliasAnalysis`."""
