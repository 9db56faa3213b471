"""`--report`: one page about a run. `recording` watches the pipeline, and `page` writes what it saw."""
