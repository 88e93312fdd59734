package web

import (
	"os/exec"
	"runtime"
	"syscall"

	"github.com/landrail/landrail/internal/base/proc"
)

// OpenBrowser shows an address in the person's browser, and reports whether there was a program to ask.
// It does not wait, and the browser outlives this process.
func OpenBrowser(env proc.Env, address string) bool {
	opener := env.Get("BROWSER")
	switch {
	case opener != "":
	case runtime.GOOS == "darwin":
		opener = "open"
	case env.Get("WSL_DISTRO_NAME") != "":
		opener = "wslview"
	case env.Get("DISPLAY") != "" || env.Get("WAYLAND_DISPLAY") != "":
		opener = "xdg-open"
	default: // xdg-open would spend the link on a text browser
		return false
	}
	command := exec.Command(opener, address)
	command.Env, command.Dir = env, "/"
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if command.Start() != nil {
		return false
	}
	go func() { _ = command.Wait() }() // the link is on screen whatever becomes of the browser
	return true
}
