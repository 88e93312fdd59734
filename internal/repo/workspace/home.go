package workspace

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// HoldsHome reports whether dir is the home folder or lies above it, by whatever path either is reached.
func HoldsHome(host proc.Env, dir string) bool {
	candidate, err := os.Stat(dir)
	if err != nil {
		return false
	}
	home := cmp.Or(host.Get("HOME"), "/")
	for _, at := range []string{filepath.Clean(home), proc.Resolved(home)} {
		for below := ""; at != below; at, below = filepath.Dir(at), at {
			if info, err := os.Stat(at); err == nil && at != "." && os.SameFile(info, candidate) {
				return true
			}
		}
	}
	return false
}

// RefuseHome refuses a repository whose files, at root, include the home folder.
func RefuseHome(host proc.Env, root string) *fault.Error {
	if !HoldsHome(host, root) {
		return nil
	}
	return fault.New(fault.UnsafePath,
		"the git repository at %s holds your home folder, so agents would be given your personal files; "+
			"a project needs a repository of its own, and dotfiles need a clone in another folder", root).
		Then("cd <your project> && git init")
}

// CheckRoot applies RefuseHome to this checkout, and to the folder that its core.worktree names.
func (r *Repo) CheckRoot() error {
	for _, dir := range []string{r.root, r.workTree} {
		if refusal := RefuseHome(r.host, dir); refusal != nil {
			return refusal
		}
	}
	return nil
}
