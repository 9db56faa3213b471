"""LLVM's middle end in Python, with proofs."""
