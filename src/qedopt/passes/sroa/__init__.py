"""Scalar replacement of aggregates. The pass is `driver.run`."""
