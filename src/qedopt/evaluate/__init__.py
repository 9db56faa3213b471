"""What each operation computes on concrete values, and the constant folder and interpreter that stand on it."""
