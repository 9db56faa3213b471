"""indvars: simplifies the induction variables of loops, and what is computed from them."""
