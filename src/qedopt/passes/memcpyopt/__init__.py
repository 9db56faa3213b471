"""memcpyopt: stores become fills and copies, and copies are shortened or avoided."""
