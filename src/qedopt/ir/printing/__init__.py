"""The parts of the printer. `qedopt.ir.printer` is its front."""
