"""simplifycfg: makes the control-flow graph smaller. `driver` runs the families of transforms, one to a file."""
