"""The verifier: `functions` checks a body, and `modules` everything else."""
