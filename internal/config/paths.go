package config

import (
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// Paths are landrail's own folders.
type Paths struct {
	Config, State, Cache string
	// Home is the user's home folder, which ~ stands for; "" if they have none.
	Home string
}

// Locate finds the folders in LANDRAIL_HOME or else where XDG puts them. It
// creates nothing.
func Locate(host proc.Env) (Paths, error) {
	var paths Paths
	if home := host.Get("HOME"); filepath.IsAbs(home) {
		paths.Home = filepath.Clean(home)
	}
	const fix = "export LANDRAIL_HOME=<an absolute path>"
	if own := host.Get("LANDRAIL_HOME"); own != "" {
		if !filepath.IsAbs(own) {
			return Paths{}, fault.New(fault.InvalidConfig, "LANDRAIL_HOME is %q, which is not an absolute path", own).
				Then(fix)
		}
		own = filepath.Clean(own)
		paths.Config = own
		paths.State = own
		paths.Cache = filepath.Join(own, "cache")
		return paths, nil
	}
	xdg := func(variable, usual string) string {
		if dir := host.Get(variable); filepath.IsAbs(dir) { // XDG says to ignore a relative one
			return filepath.Join(dir, "landrail")
		}
		return filepath.Join(paths.Home, usual, "landrail")
	}
	paths.Config = xdg("XDG_CONFIG_HOME", ".config")
	paths.State = xdg("XDG_STATE_HOME", ".local/state")
	paths.Cache = xdg("XDG_CACHE_HOME", ".cache")
	if !filepath.IsAbs(paths.Config) || !filepath.IsAbs(paths.State) || !filepath.IsAbs(paths.Cache) {
		const message = "HOME is not set to an absolute path, so landrail has no place for its files"
		return Paths{}, fault.New(fault.InvalidConfig, message).Then(fix)
	}
	return paths, nil
}
