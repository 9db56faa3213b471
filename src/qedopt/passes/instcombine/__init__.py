"""instcombine: the rules, and in code the folds that a pattern cannot say."""
