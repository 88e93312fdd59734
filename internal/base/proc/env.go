package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Env is a list of NAME=value pairs. Methods return a new list.
type Env []string

// ErrNotFound is in the chain of the error for a program that is not on PATH.
var ErrNotFound = exec.ErrNotFound

// operational names the variables that any program needs and that hold no secret.
var operational = []string{
	"PATH", "HOME", "TMPDIR", "TMP", "TEMP", "LANG", "LANGUAGE", "SHELL", "USER", "LOGNAME", "TZ",
	"TERM", "COLORTERM", "NO_COLOR",
}

// Get returns the value of name, or "".
func (e Env) Get(name string) string {
	for _, pair := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// With sets NAME=value pairs, replacing earlier values.
func (e Env) With(pairs ...string) Env {
	out := slices.Clone(e)
	for _, pair := range pairs {
		out = append(out.Without(nameOf(pair)), pair)
	}
	return out
}

// Without drops the named variables.
func (e Env) Without(names ...string) Env {
	return e.keep(func(name string) bool { return !slices.Contains(names, name) })
}

// Only keeps the named variables.
func (e Env) Only(names ...string) Env {
	return e.keep(func(name string) bool { return slices.Contains(names, name) })
}

// Operational keeps what a child may inherit unasked, plus the declared names.
func (e Env) Operational(declared ...string) Env {
	return e.keep(func(name string) bool {
		return slices.Contains(operational, name) || strings.HasPrefix(name, "LC_") || slices.Contains(declared, name)
	})
}

// Outside drops the PATH entries that are relative or lead into workspace, so
// that a repository never chooses a program that we start.
func (e Env) Outside(workspace string) Env {
	resolved, err := filepath.EvalSymlinks(workspace)
	if err != nil {
		resolved = workspace
	}
	dirs := slices.DeleteFunc(filepath.SplitList(e.Get("PATH")), func(dir string) bool {
		target, _ := filepath.EvalSymlinks(dir)
		return !filepath.IsAbs(dir) || Within(workspace, dir) || Within(resolved, target)
	})
	if len(dirs) == 0 { // an empty PATH would mean the working folder
		return e.Without("PATH")
	}
	return e.With("PATH=" + strings.Join(dirs, string(filepath.ListSeparator)))
}

// LookPath finds an executable by absolute path, or by name in the absolute
// entries of PATH.
func (e Env) LookPath(name string) (string, error) {
	if filepath.IsAbs(name) && isExecutable(name) {
		return name, nil
	}
	if !strings.ContainsRune(name, filepath.Separator) {
		for _, dir := range filepath.SplitList(e.Get("PATH")) {
			if path := filepath.Join(dir, name); filepath.IsAbs(dir) && isExecutable(path) {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%q: %w", name, ErrNotFound)
}

func (e Env) keep(wanted func(name string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool { return !wanted(nameOf(pair)) })
}

func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
