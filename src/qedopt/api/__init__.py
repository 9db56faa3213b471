"""The calls that `qedopt` exports. They check their arguments, which the layers below take on trust."""
