package proc

import "syscall"

// dieWithParent uses SIGTERM, not SIGKILL, so that git removes its lock files.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
