package toolchain

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// activateManagedVenv does what `poetry run` or `pipenv run` would, for a root
// project whose virtual environment that tool keeps outside the repository.
func (s *Set) activateManagedVenv() {
	if s.project.venv() != "" || s.env.Get("VIRTUAL_ENV") != "" || !s.project.usesPython() {
		return
	}
	venvs := append(s.poetryVenvs(), s.pipenvVenvs()...)
	venvs = slices.DeleteFunc(venvs, func(dir string) bool {
		return missing(filepath.Join(dir, "pyvenv.cfg")) || !s.view.permits(dir)
	})
	if len(venvs) == 0 {
		return
	}
	// There is one for each version of Python, and the last to be installed into is the one in use.
	venv := slices.MaxFunc(venvs, func(a, b string) int { return cmp.Compare(lastInstall(a), lastInstall(b)) })
	bin := filepath.Join(venv, "bin")
	s.view.pathEntry(bin)
	s.path, s.env = slices.Insert(s.path, 0, bin), s.env.With("VIRTUAL_ENV="+venv)
}

// poetryVenvs goes by the hash of the project's folder, which Poetry puts in an environment's name.
func (s *Set) poetryVenvs() []string {
	cache := filepath.Join(xdg(s.host, "XDG_CACHE_HOME"), "pypoetry")
	if runtime.GOOS == "darwin" {
		cache = inHome(s.host, "Library/Caches/pypoetry")
	}
	usual := filepath.Join(cmp.Or(s.host.Get("POETRY_CACHE_DIR"), cache), "virtualenvs")
	hash := sha256.Sum256([]byte(resolved(s.root)))
	pattern := "*-" + base64.URLEncoding.EncodeToString(hash[:])[:8] + "-py*"
	return glob(cmp.Or(s.host.Get("POETRY_VIRTUALENVS_PATH"), usual), pattern)
}

// pipenvVenvs goes by the file in which an environment names its project's folder.
func (s *Set) pipenvVenvs() []string {
	if !s.project.has("Pipfile") {
		return nil
	}
	parent := cmp.Or(s.host.Get("WORKON_HOME"), filepath.Join(xdg(s.host, "XDG_DATA_HOME"), "virtualenvs"))
	return slices.DeleteFunc(glob(parent, "*"), func(dir string) bool {
		return resolved(strings.TrimSpace(ReadText(os.DirFS(dir), ".project"))) != resolved(s.root)
	})
}

func lastInstall(venv string) (nanoseconds int64) {
	for _, dir := range glob(venv, "lib/*/site-packages") {
		if info, err := os.Stat(dir); err == nil {
			nanoseconds = max(nanoseconds, info.ModTime().UnixNano())
		}
	}
	return nanoseconds
}

// uvRunSettings keeps `uv run` in a check from building the project again, which takes a network. If
// the environment holds a copy of the project, uv must replace that, or the check would test the copy.
func (s *Set) uvRunSettings() []string {
	if s.project.venv() != ".venv" || HoldsProjectCopy(os.DirFS(filepath.Join(s.root, ".venv"))) {
		return nil
	}
	return []string{"UV_NO_SYNC=1"}
}
