package projects

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

// Coverage says which files of a change the detected checks have tested.
type Coverage struct {
	layout Layout
	// tested has the projects with a check that ran, and untestable those with no check at all.
	tested, untestable Layout
}

// Coverage returns what the checks that ran cover. all has every check of the run, whether it ran or not.
func (l Layout) Coverage(all, ran []config.Check, changes []repo.Change) Coverage {
	c := Coverage{layout: slices.Concat(l, l.added(changes))}
	for _, p := range c.layout {
		// A linter that ran does not stand in for tests that did not.
		tests := func(c config.Check) bool { return p.Owns(c) && !testfiles.OnlyLints(c.Run) }
		if slices.ContainsFunc(ran, tests) || slices.ContainsFunc(ran, p.Owns) && !slices.ContainsFunc(all, tests) {
			c.tested = append(c.tested, p)
		} else if !slices.ContainsFunc(all, p.Owns) {
			c.untestable = append(c.untestable, p)
		}
	}
	return c
}

// Covers reports whether a check that ran may have tested a source file.
func (c Coverage) Covers(file string) bool {
	home, language := c.layout.Home(file), LanguageOf(file)
	owners := c.layout.at(home)
	speaks := func(p Project) bool { return p.Language == Any || language == "" || p.Language == language }
	if language == Go && passedOverByGo(strings.TrimPrefix(file, home+"/")) {
		return c.tested.at(home).has(Any)
	}
	if slices.ContainsFunc(c.tested.at(home), speaks) {
		return true
	}
	if len(c.untestable.at(home)) < len(owners) {
		return false
	}
	// A project with no checks is tested by those that use it, or by a build tool above it.
	auxiliary := slices.ContainsFunc(owners, func(p Project) bool { return p.Auxiliary })
	return slices.ContainsFunc(c.tested, func(p Project) bool {
		return speaks(p) && slices.Contains(p.Uses, home) || p.Language == Any && Within(p.Dir, file) && !auxiliary
	})
}

// Untested returns the projects that a change affects, other than by its prose, and whose tests did not run.
func (c Coverage) Untested(changes []repo.Change) Layout {
	var files []string
	for _, change := range changes {
		if !isProse(change.Path) {
			files = append(files, change.Path)
		}
	}
	return slices.DeleteFunc(c.layout.Affected(files), func(p Project) bool {
		return c.tested.at(p.Dir).has(p.Language)
	})
}

// RemovedBy reports whether a change deletes or moves the project, so that its checks have nothing to run on.
func (p Project) RemovedBy(changes []repo.Change) bool {
	deleted := 0
	for _, change := range changes {
		name, inside := strings.CutPrefix(change.Path, p.Dir+"/")
		switch {
		case !inside:
		case change.Status != "deleted" && rootFiles[name] == p.Language: // One manifest replaces another.
			return false
		case change.Status == "deleted" && slices.Contains(p.Manifests, name):
			deleted++
		}
	}
	return deleted > 0 && deleted == len(p.Manifests)
}

// passedOverByGo reports whether the pattern ./... leaves out a file of a module.
func passedOverByGo(file string) bool {
	dir := path.Dir(file)
	return dir != "." && !InFixtures(dir) && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
	})
}

// rootFiles begin a project. A change that adds one adds code that the frozen checks may never reach.
var rootFiles = map[string]Language{
	"go.mod": Go, "package.json": Node, "Cargo.toml": Rust, "pyproject.toml": Python, "setup.py": Python,
	"pom.xml": JVM, "build.gradle": JVM, "build.gradle.kts": JVM, "Gemfile": Ruby, "composer.json": PHP,
	"CMakeLists.txt": Any, "meson.build": Any,
}

// added returns the projects that a change adds, less those that it adds to a workspace.
func (l Layout) added(changes []repo.Change) (added Layout) {
	for _, change := range changes {
		dir, name := path.Dir(change.Path), path.Base(change.Path)
		language, begins := rootFiles[name]
		if !begins || change.Status != "added" || InFixtures(dir) || l.at(dir).has(language) {
			continue
		}
		joins := slices.ContainsFunc(l, func(p Project) bool {
			return p.Language == language && Within(p.Dir, dir) && p.takesIn(dir, name, changes)
		})
		if !joins {
			added = append(added, Project{Dir: dir, Language: language, Auxiliary: language == Go || language == Any})
		}
	}
	return added
}

// takesIn reports whether p's checks reach a new project in dir, whose manifest has that name.
func (p Project) takesIn(dir, manifest string, changes []repo.Change) bool {
	if config.Match(p.Members, dir) {
		return true
	}
	// These tools list their members in a manifest above them, so a change that adds one must edit that.
	listsMembers := p.Language == JVM || p.Language == Any || p.Language == Rust && len(p.Members) > 0
	return listsMembers && slices.ContainsFunc(changes, func(change repo.Change) bool {
		above, name := path.Dir(change.Path), path.Base(change.Path)
		return above != dir && Within(above, dir) && (name == manifest || strings.HasPrefix(name, "settings.gradle"))
	})
}
