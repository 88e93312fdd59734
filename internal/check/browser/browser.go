// Package browser runs a browser check. Outside the sandbox, Prepare makes the
// check's program landrail itself; inside, Drive starts the server and Chromium
// and plays the scenarios.
//
// No file leaves the sandbox. The plan goes in on stdin, the log comes out on
// stderr, and screenshots come out on stdout, where [Screenshots] validates each.
package browser

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
)

// Command is the hidden command of landrail that calls Drive.
const Command = "browser-driver"

// driverInside is where the sandbox shows our own binary.
const driverInside = "/run/landrail-browser/landrail"

const planVersion = 1

// A plan is what the driver is asked to do. The binary may be upgraded during a run, hence the version.
type plan struct {
	Version  int            `json:"version"`
	Chromium string         `json:"chromium"`
	Check    config.Browser `json:"check"`
}

var programs = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}

var applications = []string{
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Find returns the real path of the user's Chromium. The repository at root has no say in it.
func Find(env proc.Env, root string) (string, error) {
	candidates := programs
	if runtime.GOOS == "darwin" {
		candidates = slices.Concat(programs, applications)
	}
	for _, name := range candidates {
		if path, err := env.Outside(root).LookPath(name); err == nil {
			return filepath.EvalSymlinks(path)
		}
	}
	const format = "a browser check needs Chromium, and PATH has none of %s"
	return "", fault.New(fault.CheckEnvironment, format, strings.Join(programs, ", ")).
		Then("install Chromium (on Debian: sudo apt-get install chromium), then: landrail doctor")
}

// installation lists what Chromium needs beyond the system folders.
func installation(chromium string) (mounts []sandbox.Mount) {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	// The start scripts of Linux distributions read these.
	for _, settings := range []string{"/etc/chromium.d", "/etc/chromium/chromium.conf"} {
		if exists(settings) {
			mounts = append(mounts, sandbox.Mount{Source: settings})
		}
	}
	switch bundle, _, bundled := strings.Cut(chromium, ".app/"); {
	case proc.Within("/usr", chromium), proc.Within("/nix/store", chromium):
		return mounts
	case bundled:
		return append(mounts, sandbox.Mount{Source: bundle + ".app"})
	case exists(filepath.Join(filepath.Dir(chromium), "icudtl.dat")): // The folder is Chromium's own.
		return append(mounts, sandbox.Mount{Source: filepath.Dir(chromium)})
	}
	return append(mounts, sandbox.Mount{Source: chromium})
}

// Prepare sets spec's program and input to those of the check. A check with no
// Start only tries Chromium and the scenarios' selectors.
func Prepare(backend sandbox.Backend, spec sandbox.Spec, chromium string, check config.Browser) (sandbox.Spec, error) {
	self, err := os.Executable()
	if err != nil {
		return spec, err
	}
	input, err := json.Marshal(plan{Version: planVersion, Chromium: chromium, Check: check})
	if err != nil {
		return spec, err
	}
	driver := sandbox.Mount{Source: self, Target: driverInside}
	if sandbox.Unmounted(backend) {
		driver.Target = self
	}
	spec.Mounts = slices.Concat(spec.Mounts, installation(chromium), []sandbox.Mount{driver})
	spec.Args, spec.Stdin = []string{driver.Target, Command}, bytes.NewReader(input)
	return spec, nil
}
