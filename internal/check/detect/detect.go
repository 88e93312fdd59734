// Package detect finds every project in a repository, how the projects depend on one another, and
// the checks of each. It only reads files, and starts no program.
package detect

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
)

// A Repository is what detection looks at. Tell it every file with [Repository.Add], and then call Detect.
type Repository struct {
	// Files has the content of the checkout, with its installed dependencies.
	Files fs.FS
	// Installed must not be nil.
	Installed toolchain.Installed
	// Excluded reports whether runs do not get a file. It may be nil.
	Excluded func(file string) bool
	// Goal and WorkingDir, which is a slash path below the root, hint at the projects that a change will touch.
	Goal, WorkingDir string

	manifests   map[string][]string // the names of the manifests in each folder
	goFiles     []string
	pythonTests []string
	files       []string

	all     []*project // each after those above it in its language
	byDir   map[string][]*project
	scripts *scripts
	ci      evidence
	modules goModules
}

// A project is a [projects.Project] with what detection has learned about it.
type project struct {
	projects.Project
	ecosystem toolchain.Ecosystem
	checks    []proposal
	// partOf is the project whose checks already test this one, or nil.
	partOf *project
	tests  *trace // what its tests lead to, once asked for
}

// A proposal is a check that a project may get.
type proposal struct {
	run  string
	lint bool
	// preferred means that CI tests with this command, and the usual one is only a fallback.
	preferred bool
	// extra means that CI runs these tests too. They never stand in for the usual ones.
	extra bool
}

func (p *project) hasTests() bool {
	return slices.ContainsFunc(p.checks, func(c proposal) bool { return !c.lint })
}

// Add notes one of the repository's files, by its slash path.
func (r *Repository) Add(file string) {
	dir, name := path.Split(file)
	r.files = append(r.files, file)
	switch {
	case strings.HasSuffix(name, ".go"):
		r.goFiles = append(r.goFiles, file)
	case strings.HasSuffix(name, "_test.py"), strings.HasPrefix(name, "test") && strings.HasSuffix(name, ".py"):
		r.pythonTests = append(r.pythonTests, file)
	default:
		if _, isManifest := toolchain.Marks(name); !isManifest || r.Excluded != nil && r.Excluded(file) {
			return
		}
		if r.manifests == nil {
			r.manifests = map[string][]string{}
		}
		dir = path.Clean(dir)
		r.manifests[dir] = append(r.manifests[dir], name)
	}
}

// Detect returns the repository's projects and their checks. Both are nil if it finds no check.
func (r *Repository) Detect() (projects.Layout, []config.Check) {
	r.scripts = newScripts(r.Files)
	r.ci = readCI(r.scripts)
	r.findProjects()
	r.findLoosePython()
	for _, p := range r.all {
		r.weighEvidence(p)
	}
	r.joinWorkspaces()
	r.linkDependencies()
	r.markEarly()

	var layout projects.Layout
	var checks []config.Check
	first := r.checkedFirst()
	anyTests := slices.ContainsFunc(r.all, func(p *project) bool { return p.hasTests() && !p.Auxiliary })
	for _, p := range r.all {
		if p.partOf != nil {
			continue
		}
		p.Manifests = r.manifestsOf(p)
		layout = append(layout, p.Project)
		hasPreferred := slices.ContainsFunc(p.checks, func(c proposal) bool { return c.preferred })
		for _, c := range p.checks {
			check := config.Check{
				Run:       c.run,
				Language:  string(p.Language),
				Deferred:  !slices.Contains(first, p),
				Optional:  p.Auxiliary || c.preferred || c.extra || c.lint && anyTests,
				Preferred: c.preferred,
				Fallback:  hasPreferred && !c.preferred && !c.extra && !c.lint,
			}
			if p.Dir != "." {
				check.Dir = p.Dir
			}
			checks = append(checks, check)
		}
	}
	if len(checks) == 0 {
		return nil, nil
	}
	return layout, checks
}

// fewProjects is how many projects below the root are worth trying before the change is known.
const fewProjects = 4

// checkedFirst returns the projects whose checks run on the base before any agent is paid. They are
// those at the root, and those that the person points at. If the root has no tests, a few others stand in.
func (r *Repository) checkedFirst() (first []*project) {
	var ready, unready []*project
	for _, p := range r.all {
		switch {
		case p.Dir == ".":
			first = append(first, p)
		case p.partOf != nil, p.Auxiliary, !p.hasTests():
		case r.canStart(p):
			ready = append(ready, p)
		default:
			unready = append(unready, p)
		}
	}
	hinted := slices.DeleteFunc(slices.Clone(ready), func(p *project) bool {
		return !projects.Within(p.Dir, r.WorkingDir) && !strings.Contains(" "+r.Goal, " "+p.Dir+"/")
	})
	first = append(first, hinted[:min(len(hinted), fewProjects)]...)
	switch {
	case slices.ContainsFunc(first, (*project).hasTests):
		return first
	case len(ready) > fewProjects:
		return append(first, r.mostUsed(ready))
	case len(ready) == 0 && len(unready) > 0: // Nothing could be tested, which the person should hear at once.
		return append(first, unready[0])
	}
	return append(first, ready...)
}

// markEarly marks the projects that are also tried on the base at once, so that a question about what they
// need comes before any agent is paid. They are all of them if they are few, or else some that hold an excluded file.
func (r *Repository) markEarly() {
	ready := slices.DeleteFunc(slices.Clone(r.all), func(p *project) bool {
		return p.Dir == "." || p.partOf != nil || p.Auxiliary || !p.hasTests() || !r.canStart(p)
	})
	if len(ready) > fewProjects {
		holdsExcluded := map[string]bool{}
		for _, file := range r.files {
			if r.Excluded != nil && r.Excluded(file) {
				holdsExcluded[r.homeOf(path.Dir(file))] = true
			}
		}
		ready = slices.DeleteFunc(ready, func(p *project) bool { return !holdsExcluded[p.Dir] })
	}
	for _, p := range ready[:min(len(ready), fewProjects)] {
		p.Early = true
	}
}

// manifestsOf returns the files that make a folder below the root a project. For Python tests
// with no manifest, those are the first few of the tests.
func (r *Repository) manifestsOf(p *project) (names []string) {
	if p.Dir == "." {
		return nil
	}
	for _, name := range r.manifests[p.Dir] {
		if ecosystem, _ := toolchain.Marks(name); languageOf(ecosystem) == p.Language {
			names = append(names, name)
		}
	}
	if len(names) > 0 || p.Language != projects.Python {
		return names
	}
	for _, file := range r.pythonTests {
		if projects.Within(p.Dir, file) && len(names) < maxStandIns {
			names = append(names, below(p.Dir, file))
		}
	}
	return names
}

// maxStandIns bounds the test files that are stored in place of a manifest.
const maxStandIns = 20

// mostUsed returns the project that most others depend on, or the first of those that tie.
func (r *Repository) mostUsed(among []*project) *project {
	users := map[string]int{}
	for _, p := range r.all {
		for _, dir := range p.Uses {
			users[dir]++
		}
	}
	return slices.MaxFunc(among, func(a, b *project) int { return cmp.Compare(users[a.Dir], users[b.Dir]) })
}

// canStart reports whether the programs and the packages that a project's tests need seem to be installed.
func (r *Repository) canStart(p *project) bool {
	for _, c := range p.checks {
		commands, _ := shellscript.Commands(c.run)
		if !c.lint && slices.ContainsFunc(commands, func(words []string) bool {
			return !strings.ContainsAny(words[0], "/$") && words[0] != "cd" && !r.Installed(words[0])
		}) {
			return false
		}
	}
	if p.ecosystem != toolchain.Node || len(r.scripts.nodePackage(p.Dir).dependencies()) == 0 {
		return true
	}
	for dir := range upFrom(p.Dir) {
		if r.exists(dir, "node_modules") || r.exists(dir, ".pnp.cjs") {
			return true
		}
	}
	return false
}

func (r *Repository) exists(elements ...string) bool {
	_, err := fs.Stat(r.Files, path.Join(elements...))
	return err == nil
}

func (r *Repository) text(elements ...string) string {
	return toolchain.ReadText(r.Files, path.Join(elements...))
}
