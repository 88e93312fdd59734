package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// joinWorkspaces makes each project that another's checks already test a part of that one.
func (r *Repository) joinWorkspaces() {
	r.separateGoModules()
	r.dropBorrowedPythonTests()
	for _, p := range r.all {
		for parent := range r.above(p) {
			if whole := parent.whole(); whole.hasTests() && r.testsReach(parent, p) {
				p.partOf = whole
				break
			}
		}
		if root := r.projectAt(
			".",
			projects.Any,
		); p.partOf == nil && p.Dir != "." && root != nil &&
			r.testsIn(root, p) {
			p.checks = nil // Its files stay its own, and the root's checks run for every change.
		}
		if p.partOf == nil && p.hasTests() {
			p.Members = r.futureMembers(p)
		}
	}
}

// whole returns the project whose checks test p.
func (p *project) whole() *project {
	if p.partOf != nil {
		return p.partOf
	}
	return p
}

// testsOf returns what a project's tests lead to.
func (r *Repository) testsOf(p *project) *trace {
	if p.tests == nil {
		p.tests = r.traceOf(p, false)
	}
	return p.tests
}

// testsReach reports whether testing the parent tests p, which lies inside it and has its language.
func (r *Repository) testsReach(parent, p *project) bool {
	name := below(parent.Dir, p.Dir)
	switch p.ecosystem {
	case toolchain.Go:
		return false
	case toolchain.Node:
		return r.nodeTestsReach(parent, p)
	case toolchain.Python:
		return !p.hasTests() && !p.Auxiliary || r.pytestCollects(parent, name)
	case toolchain.Cargo:
		return r.cargoTests(parent, p)
	case toolchain.Maven:
		return strings.Contains(strings.ReplaceAll(r.text(parent.Dir, "pom.xml"), "/</", "</"), "<module>"+name+"<")
	case toolchain.Gradle:
		return parent.ecosystem == p.ecosystem && !r.exists(p.Dir, "settings.gradle") &&
			!r.exists(p.Dir, "settings.gradle.kts")
	case toolchain.CMake:
		return parent.ecosystem == p.ecosystem && (strings.Contains(r.text(parent.Dir, "CMakeLists.txt"), name) ||
			!cmakeProject().MatchString(r.text(p.Dir, "CMakeLists.txt")))
	case toolchain.DotNet:
		return slices.ContainsFunc(r.manifests[parent.Dir], func(manifest string) bool {
			return strings.Contains(strings.ReplaceAll(r.text(parent.Dir, manifest), `\`, "/"), name+"/")
		})
	case toolchain.Meson, toolchain.Autotools, toolchain.Deno:
		return parent.ecosystem == p.ecosystem
	}
	return !p.hasTests() && !p.Auxiliary
}

var cmakeProject = lazyregexp.New(`(?im)^\s*project\s*\(`)

// testsIn reports whether the root's make, just or Task target enters p's folder and tests there.
func (r *Repository) testsIn(root, p *project) bool {
	return p.Language != projects.Any && !p.Auxiliary &&
		slices.ContainsFunc(r.testsOf(root).commands, func(c command) bool {
			return c.dir == p.Dir && c.from("make") == nil && c.from("test", "pytest", "unittest", "rspec") != nil &&
				c.words[0] != "test"
		})
}

// futureMembers returns patterns for the folders in which p's checks would test a project that a change adds.
func (r *Repository) futureMembers(p *project) (patterns []string) {
	var members []string
	switch p.ecosystem {
	case toolchain.Cargo:
		members = r.cargoManifest(p.Dir).tested()
	case toolchain.Python:
		if r.pytestCollects(p, "") {
			members = []string{"**"}
		}
	case toolchain.Node:
		if slices.ContainsFunc(r.testsOf(p).commands, func(c command) bool {
			selectors, inMembers := memberSelection(c)
			return inMembers && len(selectors) == 0 || c.dir == p.Dir && r.collectsMembers(c, r.testsOf(p))
		}) {
			members = r.scripts.nodePackage(p.Dir).members
		}
	}
	for _, member := range members {
		if !strings.HasPrefix(member, "!") {
			patterns = append(patterns, path.Join(p.Dir, member))
		}
	}
	return patterns
}

// A cargoManifest is the part of a Cargo.toml that says which crates are in its workspace.
type cargoManifest struct {
	Workspace *struct {
		Members []string `toml:"members"`
		Default []string `toml:"default-members"`
		Exclude []string `toml:"exclude"`
	} `toml:"workspace"`
}

func (r *Repository) cargoManifest(dir string) (manifest cargoManifest) {
	_ = bounded.UnmarshalTOML([]byte(r.text(dir, "Cargo.toml")), &manifest) // Cargo will say what is wrong with it.
	return manifest
}

// tested returns patterns for the crates that the workspace's check tests.
func (m cargoManifest) tested() []string {
	switch {
	case m.Workspace == nil:
		return nil
	case m.Workspace.Default != nil:
		return m.Workspace.Default
	}
	return m.Workspace.Members
}

func (r *Repository) cargoTests(parent, p *project) bool {
	manifest, name := r.cargoManifest(parent.Dir), below(parent.Dir, p.Dir)
	if manifest.Workspace == nil || r.cargoManifest(p.Dir).Workspace != nil ||
		slices.ContainsFunc(manifest.Workspace.Exclude, func(dir string) bool {
			return projects.Within(path.Clean(dir), name)
		}) {
		return false
	}
	// A crate that the root names by its path is a member without being listed.
	return selects(manifest.tested(), name) ||
		manifest.Workspace.Default == nil && slices.Contains(r.namedPaths(parent), p.Dir)
}

var (
	pytestSection = lazyregexp.New(`(?m)^\[(tool[.:])?pytest`)
	pytestLimits  = lazyregexp.New(`(?m)^\s*(testpaths|norecursedirs)\s*=|--ignore|collect_ignore`)
	testPaths     = lazyregexp.New(`(?m)^\s*testpaths\s*=\s*(\[[^\]]*\]|.*(\n[ \t]+\S.*)*)`)
)

func (r *Repository) pytestSettings(dir string) (text string) {
	for _, name := range []string{"pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "conftest.py"} {
		text += r.text(dir, name) + "\n"
	}
	return text
}

// pytestCollects reports whether p's check collects the tests in a folder below it.
func (r *Repository) pytestCollects(p *project, folder string) bool {
	if !slices.ContainsFunc(p.checks, func(c proposal) bool {
		_, arguments, isPytest := strings.Cut(c.run, " -m pytest")
		return isPytest && !strings.Contains(arguments, "--ignore") && !strings.Contains(arguments, "unittest")
	}) {
		return false
	}
	settings := r.pytestSettings(p.Dir)
	if listed := testPaths().FindStringSubmatch(settings); listed != nil {
		paths := strings.FieldsFunc(listed[1], func(r rune) bool { return strings.ContainsRune("[], \t\r\n\"'", r) })
		return selects(paths, slices.AppendSeq([]string{folder + "/tests"}, upFrom(path.Clean(folder)))...)
	}
	return !pytestLimits().MatchString(settings)
}

// dropBorrowedPythonTests takes the Python check from a project that has no test outside the Python projects
// below it, unless its settings ask for them. Each of those has its own imports, and often its own environment.
func (r *Repository) dropBorrowedPythonTests() {
	owns, holds := map[*project]bool{}, map[*project]bool{}
	for _, file := range r.pythonTests {
		nearest := true
		for dir := range upFrom(path.Dir(file)) {
			if p := r.projectAt(dir, projects.Python); p != nil {
				owns[p], holds[p] = owns[p] || nearest, true
				nearest = nearest && !p.hasTests() && !p.Auxiliary
			}
		}
	}
	for p := range holds {
		if !owns[p] && !pytestSection().MatchString(r.pytestSettings(p.Dir)) {
			p.checks = slices.DeleteFunc(p.checks, func(c proposal) bool { return !c.lint })
		}
	}
}
