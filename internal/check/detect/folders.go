package detect

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// maxFolders bounds the folders whose manifests are read, nearest the root first.
// The projects in the others get no checks, so a change to one is flagged.
const maxFolders = 1000

var (
	// installedFolders hold packages that a project above them builds as its own.
	installedFolders = strings.Fields("vendor vendored _vendor node_modules bower_components site-packages pods")
	// inertFolders hold projects that are not meant to be run where they are.
	inertFolders = strings.Fields("third_party third-party thirdparty 3rdparty external extern deps subprojects " +
		"template templates skeleton skeletons boilerplate scaffold scaffolds blueprints")
	// auxiliaryFolders hold projects that show, measure or document the others.
	auxiliaryFolders = strings.Fields("example examples sample samples demo demos playground playgrounds tutorial " +
		"tutorials doc docs documentation website bench benches benchmark benchmarks fuzz fuzzing e2e")
)

var languages = map[toolchain.Ecosystem]projects.Language{
	toolchain.Go: projects.Go, toolchain.Node: projects.Node, toolchain.Deno: projects.Node,
	toolchain.Python: projects.Python, toolchain.Cargo: projects.Rust, toolchain.Maven: projects.JVM,
	toolchain.Gradle: projects.JVM, toolchain.Ruby: projects.Ruby, toolchain.PHP: projects.PHP,
	toolchain.DotNet: projects.DotNet,
}

func languageOf(ecosystem toolchain.Ecosystem) projects.Language {
	return cmp.Or(languages[ecosystem], projects.Any)
}

// upFrom yields a folder, and then each folder above it up to ".".
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}

// below returns the path of name from dir, which holds it.
func below(dir, name string) string { return strings.TrimPrefix(name, dir+"/") }

// inFolder reports whether dir, or a folder above it, has one of these names.
func inFolder(dir string, names []string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(dir), "/"), func(name string) bool {
		return slices.Contains(names, name) || slices.Contains(names, strings.Trim(name, "_."))
	})
}

func isInert(dir string) bool {
	return inFolder(dir, inertFolders) || strings.Contains(dir, "{{") || strings.Contains(dir, "/template-") ||
		safetext.Check(dir) != nil || strings.ContainsAny(dir, "\n\t")
}

// findProjects makes a project for each language in each folder that has a manifest.
func (r *Repository) findProjects() {
	r.byDir = map[string][]*project{}
	dirs := slices.SortedFunc(maps.Keys(r.manifests), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	})
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		return dir == "." || projects.InFixtures(dir) || inFolder(dir, installedFolders)
	})

	// The root needs no manifest, since a Makefile or a folder of Python tests is enough there.
	rootChecks := toolchain.Detect(r.Files, ".", r.Installed)
	ecosystems := r.ecosystemsIn(".")
	for _, c := range rootChecks {
		ecosystems = append(ecosystems, c.Ecosystem)
	}
	for _, ecosystem := range ecosystems {
		r.addProject(".", ecosystem, rootChecks)
	}
	for n, dir := range dirs {
		ecosystems := r.ecosystemsIn(dir)
		if n >= maxFolders || isInert(dir) && !r.isDeclared(dir) {
			for _, ecosystem := range ecosystems {
				r.addProject(dir, ecosystem, nil).Auxiliary = true
			}
			continue
		}
		ecosystems = slices.DeleteFunc(ecosystems, func(e toolchain.Ecosystem) bool { return !r.isProject(dir, e) })
		if len(ecosystems) == 0 {
			continue
		}
		checks := toolchain.Detect(r.Files, dir, r.Installed)
		for _, ecosystem := range ecosystems {
			tested := slices.ContainsFunc(checks, func(c toolchain.Check) bool { return c.Ecosystem == ecosystem })
			if tested || !testfiles.IsTestFolder(dir) { // Otherwise it is something that tests work on.
				r.addProject(dir, ecosystem, checks).Auxiliary = r.isAuxiliary(dir, ecosystem)
			}
		}
	}
}

// findLoosePython makes a project of each top folder whose Python tests have no manifest and no check.
func (r *Repository) findLoosePython() {
	tried := map[string]bool{}
	for _, file := range r.pythonTests {
		top, _, nested := strings.Cut(file, "/")
		if !nested || tried[top] || projects.InFixtures(path.Dir(file)) || inFolder(path.Dir(file), installedFolders) ||
			isInert(
				path.Dir(file),
			) || slices.ContainsFunc(slices.Collect(upFrom(path.Dir(file))), func(dir string) bool {
			p := r.projectAt(dir, projects.Python)
			return p != nil && (dir != "." || p.hasTests()) || r.projectAt(dir, projects.Any) != nil
		}) {
			continue
		}
		tried[top] = true
		checks := toolchain.Detect(r.Files, top, r.Installed)
		if slices.ContainsFunc(checks, func(c toolchain.Check) bool { return c.Ecosystem == toolchain.Python }) {
			r.addProject(top, toolchain.Python, checks).Auxiliary = r.isAuxiliary(top, toolchain.Python) ||
				top == "scripts" || top == "tools"
		}
	}
}

func (r *Repository) ecosystemsIn(dir string) (found []toolchain.Ecosystem) {
	for _, name := range r.manifests[dir] {
		ecosystem, _ := toolchain.Marks(name)
		isRunner := ecosystem == toolchain.Make || ecosystem == toolchain.Just || ecosystem == toolchain.Task
		if !isRunner && !slices.Contains(found, ecosystem) {
			found = append(found, ecosystem)
		}
	}
	// The order of the checks should not depend on how the manifests' names sort.
	order := []toolchain.Ecosystem{toolchain.Python, toolchain.Node, toolchain.Go}
	slices.SortStableFunc(found, func(a, b toolchain.Ecosystem) int {
		return cmp.Compare(slices.Index(order, b), slices.Index(order, a))
	})
	return found
}

// addProject gives a folder's project those of the checks that are its ecosystem's.
func (r *Repository) addProject(dir string, ecosystem toolchain.Ecosystem, checks []toolchain.Check) *project {
	p := r.projectAt(dir, languageOf(ecosystem))
	if p == nil {
		p = &project{Project: projects.Project{Dir: dir, Language: languageOf(ecosystem)}}
		r.all, r.byDir[dir] = append(r.all, p), append(r.byDir[dir], p)
	}
	if len(p.checks) == 0 {
		p.ecosystem = ecosystem
	}
	for _, c := range checks {
		if offered := (proposal{run: c.Run, lint: c.Lint}); c.Ecosystem == ecosystem &&
			!slices.Contains(p.checks, offered) {
			p.checks = append(p.checks, offered)
		}
	}
	return p
}

func (r *Repository) projectAt(dir string, language projects.Language) *project {
	for _, p := range r.byDir[dir] {
		if p.Language == language {
			return p
		}
	}
	return nil
}

// above yields the projects in p's language that hold p, nearest first.
func (r *Repository) above(p *project) iter.Seq[*project] {
	return func(yield func(*project) bool) {
		for dir := range upFrom(p.Dir) {
			if parent := r.projectAt(dir, p.Language); parent != nil && parent != p && !yield(parent) {
				return
			}
		}
	}
}

// isProject tells a manifest from a file of the same name that only sets an option or is a module.
func (r *Repository) isProject(dir string, ecosystem toolchain.Ecosystem) bool {
	switch ecosystem {
	case toolchain.Node:
		manifest := r.scripts.nodePackage(dir)
		return manifest.Name != "" || len(manifest.Scripts)+len(manifest.dependencies()) > 0
	case toolchain.Python:
		isPackage := r.exists(dir, "__init__.py") && !r.exists(dir, "pyproject.toml")
		return !isPackage && !testfiles.IsTestFolder(path.Base(dir))
	}
	return true
}

// isDeclared reports whether a package is a direct member of the root's workspace that only happens
// to have a name such as "templates".
func (r *Repository) isDeclared(dir string) bool {
	return !isInert(path.Dir(dir)) && inFolder(dir, inertFolders) && r.inNodeWorkspace(".", dir)
}

func (r *Repository) isAuxiliary(dir string, ecosystem toolchain.Ecosystem) bool {
	switch {
	case inFolder(dir, auxiliaryFolders), strings.HasPrefix(dir, "."), strings.Contains(dir, "/."):
		return true
	case ecosystem == toolchain.Go, ecosystem == toolchain.Cargo, ecosystem == toolchain.DotNet:
		return false // These keep real suites in modules of their own.
	}
	return testfiles.IsTestFolder(dir) && !r.inNodeWorkspace(".", dir)
}
