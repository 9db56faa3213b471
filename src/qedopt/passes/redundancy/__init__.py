"""early-cse and gvn: what has been computed or loaded once is used again."""
