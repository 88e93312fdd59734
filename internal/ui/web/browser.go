package web

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// OpenBrowser shows an address in the person's browser, and reports whether there was a program to ask.
// It does not wait, and the browser outlives this process.
func OpenBrowser(env proc.Env, address string) bool {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer null.Close()
	for _, opener := range openers(env) {
		// A path may hold spaces, and a command may have arguments.
		for _, words := range [][]string{{opener}, strings.Fields(opener)} {
			if len(words) == 0 {
				continue
			}
			if program, err := env.LookPath(words[0]); err == nil {
				args := append([]string{program}, withAddress(words[1:], address)...)
				return proc.Detach(args, env, "/", null, null) == nil
			}
		}
	}
	return false
}

// openers lists the commands to try. By convention, BROWSER holds several with colons between them.
func openers(env proc.Env) []string {
	switch {
	case env.Get("BROWSER") != "":
		return strings.Split(env.Get("BROWSER"), ":")
	case runtime.GOOS == "darwin":
		return []string{"open"}
	case env.Get("WSL_DISTRO_NAME") != "":
		return []string{"wslview"}
	case env.Get("DISPLAY") != "" || env.Get("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open"}
	}
	return nil // without a desktop, xdg-open would spend the link on a text browser
}

// withAddress puts the address in the place of the argument %s, or else last.
func withAddress(args []string, address string) []string {
	if at := slices.Index(args, "%s"); at >= 0 {
		args[at] = address
		return args
	}
	return append(args, address)
}
