package detect

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// maxImportScan bounds the Go files that are read to learn how the modules of a go.work use one another.
const maxImportScan = 2000

// goModules is what is known about the repository's Go modules as a whole.
type goModules struct {
	files map[*project][]string
	// work has the folder of the go.work that lists each module.
	work     map[*project]string
	scanLeft int
}

// separateGoModules leaves each module to its own checks, so that a change need not test a whole go.work.
func (r *Repository) separateGoModules() {
	r.modules = goModules{files: map[*project][]string{}, work: map[*project]string{}, scanLeft: maxImportScan}
	for _, file := range r.goFiles {
		for dir := range upFrom(path.Dir(file)) {
			if p := r.projectAt(dir, projects.Go); p != nil {
				r.modules.files[p] = append(r.modules.files[p], file)
				break
			}
		}
	}
	count := 0
	for _, p := range r.all {
		if p.ecosystem == toolchain.Go {
			count++
		}
	}
	for _, p := range r.all {
		if p.ecosystem != toolchain.Go || count == 1 && p.Dir == "." {
			continue
		}
		if len(r.modules.files[p]) == 0 || !r.exists(p.Dir, "go.mod") { // The go command fails if it finds no package.
			p.checks = slices.DeleteFunc(p.checks, func(c proposal) bool { return !startsWithRunner(c.run) })
		}
		work, listed := r.goWorkFor(p.Dir)
		if listed {
			r.modules.work[p] = work
		} else if work != "" { // The go command refuses a module that the go.work above it leaves out.
			for i := range p.checks {
				p.checks[i].run = "GOWORK=off " + p.checks[i].run
			}
		}
	}
}

func startsWithRunner(run string) bool {
	program, _, _ := strings.Cut(run, " ")
	return runners[program] != ""
}

// goWorkFor returns the folder of the go.work that applies in dir, or "", and whether it lists dir.
func (r *Repository) goWorkFor(dir string) (work string, listed bool) {
	for work := range upFrom(dir) {
		if !slices.Contains(r.manifests[work], "go.work") {
			continue
		}
		file, err := modfile.ParseWork("go.work", []byte(r.text(work, "go.work")), nil)
		return work, err != nil || slices.ContainsFunc(file.Use, func(use *modfile.Use) bool {
			return path.Join(work, use.Path) == dir
		})
	}
	return "", false
}

func (r *Repository) goModulePath(p *project) string {
	return modfile.ModulePath([]byte(r.text(p.Dir, "go.mod")))
}

// goUses returns the folders of the modules that p builds with because of a go.work. Those
// that a replace directive names are among the paths in its manifest.
func (r *Repository) goUses(p *project, named map[string][]*project) (dirs []string) {
	work, inWork := r.modules.work[p]
	if !inWork {
		return nil
	}
	var used []string
	if file, err := modfile.ParseLax("go.mod", []byte(r.text(p.Dir, "go.mod")), nil); err == nil {
		for _, required := range file.Require {
			used = append(used, required.Mod.Path)
		}
	}
	// In a workspace, a module may import another without requiring it.
	if files := r.modules.files[p]; len(files) <= r.modules.scanLeft {
		r.modules.scanLeft -= len(files)
		used = append(used, r.goImports(files)...)
	} else if !slices.ContainsFunc(used, func(module string) bool { return named[module] != nil }) {
		for other, otherWork := range r.modules.work {
			if otherWork == work {
				dirs = append(dirs, other.Dir)
			}
		}
	}
	for _, imported := range used {
		for module := range upFrom(imported) {
			if others := named[module]; others != nil {
				for _, other := range others {
					dirs = append(dirs, other.Dir)
				}
				break
			}
		}
	}
	for _, to := range relativePath().FindAllString(replaceTargets(r.text(work, "go.work")), -1) {
		dirs = append(dirs, path.Join(work, to))
	}
	return dirs
}

// replaceTargets returns the right sides of the replace directives in a go.mod or a go.work.
func replaceTargets(text string) string {
	var targets strings.Builder
	for line := range strings.Lines(text) {
		_, target, _ := strings.Cut(line, "=>")
		targets.WriteString(target)
	}
	return targets.String()
}

func (r *Repository) goImports(files []string) (paths []string) {
	for _, name := range files {
		file, _ := parser.ParseFile(token.NewFileSet(), name, r.text(name), parser.ImportsOnly)
		for _, spec := range file.Imports { // A file with an error still has those before it.
			if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
				paths = append(paths, imported)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
