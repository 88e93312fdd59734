// Package projects describes the projects of a repository, and says which of them a change affects.
// It reads no file, so that a decider can use it. Package detect finds the projects.
package projects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// A Project is a folder that is built and tested on its own. A member of a workspace whose root
// tests it is a part of that root, and no Project. Its JSON is a stored format.
type Project struct {
	// Dir is a slash path, and "." for the repository's root.
	Dir      string   `json:"dir"`
	Language Language `json:"language"`
	// Uses has the folders of the projects that this one depends on directly.
	Uses []string `json:"uses,omitempty"`
	// Members has patterns for the folders in which its checks would test a new project.
	Members []string `json:"members,omitempty"`
	// Manifests has the files, from Dir, that make a folder below the root a project.
	Manifests []string `json:"manifests,omitempty"`
	// Early means that its checks are tried in the first baseline even if they are deferred.
	// What they need is asked for then, but their failure does not stop the run.
	Early bool `json:"early,omitempty"`
	// Auxiliary marks an example, a documentation site or the like. Only a change to its own files affects it.
	Auxiliary bool `json:"auxiliary,omitempty"`
}

// Owns reports whether c is one of the project's detected checks.
func (p Project) Owns(c config.Check) bool {
	return c.Language == string(p.Language) && c.Folder() == p.Dir
}

// A Layout is all the projects of a repository.
type Layout []Project

// RunsAtOnce reports whether the first baseline runs a check.
func (l Layout) RunsAtOnce(c config.Check) bool {
	return !c.Deferred || slices.ContainsFunc(l, func(p Project) bool { return p.Early && p.Owns(c) })
}

// Nested returns the folders of the projects below the root, less the auxiliary ones.
func (l Layout) Nested() (dirs []string) {
	for _, p := range l {
		if p.Dir != "." && !p.Auxiliary {
			dirs = append(dirs, p.Dir)
		}
	}
	return dirs
}

// Within reports whether a slash path is dir or lies below it.
func Within(dir, name string) bool {
	return dir == "." || strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}

// Home returns the folder of the project that a file belongs to, or "" if there is none. That is the
// nearest project in the file's language, or failing that the nearest of any language.
func (l Layout) Home(file string) string {
	language := LanguageOf(file)
	return cmp.Or(
		l.nearest(file, func(p Project) bool { return p.Language == language }),
		l.nearest(file, func(Project) bool { return true }),
	)
}

func (l Layout) nearest(file string, counts func(Project) bool) (dir string) {
	for _, p := range l {
		if Within(p.Dir, file) && (dir == "" || Within(dir, p.Dir)) && counts(p) {
			dir = p.Dir
		}
	}
	return dir
}

// at returns the projects in one folder.
func (l Layout) at(dir string) (found Layout) {
	for _, p := range l {
		if p.Dir == dir {
			found = append(found, p)
		}
	}
	return found
}

func (l Layout) has(language Language) bool {
	return slices.ContainsFunc(l, func(p Project) bool { return p.Language == language })
}

// isProse reports whether a file is, by its name, written for people or for the forge.
func isProse(file string) bool {
	name := strings.ToLower(path.Base(file))
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".txt"), ".md")
	top, _, _ := strings.Cut(file, "/")
	switch {
	case InFixtures(path.Dir(file)):
		return false
	case top == ".github", top == ".changeset", top == ".vscode":
		return true
	}
	return slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name)) ||
		slices.Contains([]string{"readme", "license", "notice", "authors", "changelog", "codeowners"}, stem)
}

// InFixtures reports whether a folder holds, by its name or that of a folder above it, data for tests.
func InFixtures(dir string) bool {
	for name := range strings.SplitSeq(strings.ToLower(dir), "/") {
		name = strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")
		if strings.HasSuffix(name, "fixtures") || slices.Contains(fixtureFolders, name) {
			return true
		}
	}
	return false
}

var fixtureFolders = []string{
	"fixture", "testdata", "testcases", "testprojects", "testresources", "snapshots", "mocks", "golden",
}
