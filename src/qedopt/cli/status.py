"""Exit statuses."""

DONE = 0
REFUTED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERNAL_ERROR = 70
# What a shell reports for a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141
