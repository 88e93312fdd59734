package launcher

// LowerPriority does nothing on macOS, where the priority is lowered from outside the sandbox.
func LowerPriority() {}
