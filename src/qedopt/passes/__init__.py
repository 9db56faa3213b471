"""The passes, one to a file or folder, and the pipeline syntax that names them."""
