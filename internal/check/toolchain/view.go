package toolchain

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

var (
	// systemFolders are visible in every sandbox already.
	systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"}
	// Neither a broad folder nor one above it is shown, though a part of it may be.
	broadFolders = []string{
		"/tmp",
		"/var/tmp",
		"/var/lib",
		"/etc",
		"/opt",
		"/srv",
		"/mnt",
		"/media",
		"/home",
		"/root",
		"/Users",
	}
	broadInHome = []string{
		".local/share", ".local/state", ".config", ".cache", "go/src", "src",
		"Desktop", "Documents", "Downloads", "Library/Application Support",
	}
	// No part of a closed folder is shown.
	closedFolders = []string{"/run", "/var/run", "/proc", "/sys", "/dev"}
	closedInHome  = []string{".ssh", ".gnupg", ".aws", ".kube", ".password-store"}
	// xdgFolders gives each variable's default, below the home folder.
	xdgFolders = map[string]string{
		"XDG_CONFIG_HOME": ".config",
		"XDG_CACHE_HOME":  ".cache",
		"XDG_STATE_HOME":  ".local/state",
		"XDG_DATA_HOME":   ".local/share",
	}
	// credentialFiles are hidden in each folder that is shown.
	credentialFiles = []string{
		".env",
		".envrc",
		".netrc",
		".git-credentials",
		".git",
		"credentials",
		"credentials.toml",
		"credentials.json",
		"auth.json",
		".npmrc",
		"npmrc",
		"etc/npmrc",
		".yarnrc.yml",
		".pypirc",
		"pip.conf",
		".condarc",
		"condarc",
		"condarc.d",
		".mambarc",
		"pkgs/urls",
		"pkgs/urls.txt",
		"conda-meta/state",
		"settings.xml",
		"gradle.properties",
	}
)

// A view collects the host paths that a sandbox shows read-only. A path keeps
// its spelling, and the sandbox makes the symlinks along it again.
type view struct {
	host          proc.Env
	home          string // resolved, as are the next three
	repo          string // "" if there is none
	broad, closed []string

	paths   map[string]bool
	covered []string          // resolved folders that are shown whole
	roots   []string          // those of them that are the system or a whole installation
	secrets []string          // to hide wherever they would be visible
	visited map[string]bool   // folders and programs that were examined
	folders map[string]string // the answers of resolvedFolder
}

func newView(host proc.Env, repo string) *view {
	v := &view{
		host: host, home: resolved(host.Get("HOME")), repo: resolved(repo),
		paths: map[string]bool{}, visited: map[string]bool{}, folders: map[string]string{},
		covered: slices.Clone(systemFolders), roots: slices.Clone(systemFolders),
	}
	broad := slices.Concat(
		broadFolders,
		below(v.home, broadInHome),
		[]string{v.home, host.Get("TMPDIR"), cargoHome(host)},
	)
	closed := slices.Concat(
		closedFolders,
		below(v.home, closedInHome),
		[]string{repo, host.Get("LANDRAIL_HOME"), host.Get("XDG_RUNTIME_DIR")},
	)
	for name := range xdgFolders {
		broad = append(broad, xdg(host, name))
		closed = append(closed, filepath.Join(xdg(host, name), "landrail"))
	}
	for _, dir := range broad {
		v.broad = append(v.broad, resolved(dir))
	}
	for _, dir := range closed {
		v.closed = append(v.closed, resolved(dir))
	}
	v.secrets = slices.Concat(
		below(cargoHome(host), []string{"credentials", "credentials.toml", "config", "config.toml"}),
		[]string{"/usr/etc/npmrc", "/usr/local/etc/npmrc", "/usr/pip.conf", "/usr/local/pip.conf"},
		npmrcFiles(host), pipFiles(host),
	)
	return v
}

// permits reports whether path exists and may be shown.
func (v *view) permits(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) || v.inRepo(path) {
		return false
	}
	holds := func(dir string) bool { return proc.Within(target, dir) }
	overlaps := func(dir string) bool { return holds(dir) || proc.Within(dir, target) }
	return !slices.ContainsFunc(v.broad, holds) && !slices.ContainsFunc(v.closed, overlaps)
}

// inRepo reports whether path, or a folder on the way to it, is in the
// repository, whose symlinks must not choose what is shown.
func (v *view) inRepo(path string) bool {
	for ; v.repo != "" && path != filepath.Dir(path); path = filepath.Dir(path) {
		if proc.Within(v.repo, resolved(path)) {
			return true
		}
	}
	return false
}

// show adds path if it may be shown, and reports whether it now is.
func (v *view) show(path string) bool {
	if v.paths[path] {
		return true
	}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() || !v.permits(path) {
		return false
	}
	target := resolved(path)
	if target == path && v.covers(path) {
		return true
	}
	v.paths[path] = true
	if info.IsDir() {
		v.covered = append(v.covered, target)
		v.secrets = append(v.secrets, slices.DeleteFunc(below(target, credentialFiles), missing)...)
	}
	return true
}

func (v *view) covers(path string) bool { return within(v.covered, path) }

func within(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return proc.Within(dir, path) })
}

// visit reports whether path is met for the first time.
func (v *view) visit(path string) bool {
	first := !v.visited[path]
	v.visited[path] = true
	return first
}

func (v *view) mounts() []sandbox.Mount {
	var mounts []sandbox.Mount
	for _, path := range slices.Sorted(maps.Keys(v.paths)) {
		if !missing(path) { // a version may have been removed during a long run
			mounts = append(mounts, sandbox.Mount{Source: path})
		}
	}
	return mounts
}

// hidden lists the credential files that the mounts would show.
func (v *view) hidden() []string {
	var hide []string
	for _, path := range v.secrets {
		if target, err := filepath.EvalSymlinks(path); err == nil && v.covers(target) {
			hide = append(hide, target)
		}
	}
	slices.Sort(hide)
	return slices.Compact(hide)
}

// resolved follows the symlinks in an absolute path that exists, and returns
// any other path as it is.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
		return target
	}
	return path
}

func below(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

func inHome(host proc.Env, name string) string { return filepath.Join(host.Get("HOME"), name) }

func xdg(host proc.Env, name string) string {
	return cmp.Or(host.Get(name), inHome(host, xdgFolders[name]))
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
