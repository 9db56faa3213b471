"""`qedopt check` over many files: finding the work, doing it here or on a cluster, and resuming it."""
