package detect

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/toolchain"
)

var (
	// relativePath matches ".", ".." and the paths that start with them.
	relativePath = lazyregexp.New(`\.\.?(/[^\s"'\x60,;:()<>\[\]{}#*]*|\B)`)
	// pathSetting captures the folder of a path dependency, as Cargo, Poetry, uv, Bundler and pip write it.
	pathSetting = lazyregexp.New(`(?m)\bpath\s*(?:=>?|:)\s*["']([^"']+)["']|^(?:-e|--editable)\s+(\S+)`)
	// packageName captures the name that a Python or a Maven project gives itself.
	packageName = lazyregexp.New(`(?m)(?:^|[\s(,])name\s*=\s*["']?([\w.-]+)|<artifactId>([\w.-]+)<`)
	mavenParent = lazyregexp.New(`(?s)<parent>.*?</parent>`)
	nameLike    = lazyregexp.New(`[\w.-]+`)
)

// linkDependencies fills in which projects each one uses. A wrong link only costs time, and a
// missing one could let a broken project pass, so anything in a manifest that may be a link counts.
func (r *Repository) linkDependencies() {
	if len(r.all) < 2 {
		return
	}
	named := map[projects.Language]map[string][]*project{}
	for _, p := range r.all {
		if named[p.Language] == nil {
			named[p.Language] = map[string][]*project{}
		}
		if name := r.nameOf(p); name != "" && (!p.Auxiliary || p.Language == projects.Go) {
			named[p.Language][name] = append(named[p.Language][name], p)
		}
	}
	for _, p := range r.all {
		if p.Auxiliary && p.partOf == nil {
			continue
		}
		whole := p.whole()
		for _, name := range slices.Concat(r.namedPaths(p), r.namedProjects(p, named[p.Language])) {
			if dir := r.homeOf(name); dir != "" && dir != whole.Dir {
				whole.Uses = append(whole.Uses, dir)
			}
		}
		// The root of a workspace is all that can test a member with no tests of its own.
		// A root that only runs its members' scripts passes over such a member.
		for parent := range r.above(p) {
			if p.partOf == nil && !p.hasTests() && p.ecosystem == toolchain.Node &&
				r.inNodeWorkspace(parent.Dir, p.Dir) && !r.onlyRunsMembers(parent) {
				parent.whole().Uses = append(parent.whole().Uses, p.Dir)
			}
		}
	}
	for _, p := range r.all {
		slices.Sort(p.Uses)
		p.Uses = slices.Compact(p.Uses)
	}
}

// homeOf returns the folder of the project that holds a path, or "".
func (r *Repository) homeOf(name string) string {
	if !fs.ValidPath(name) {
		return ""
	}
	for dir := range upFrom(name) {
		if found := r.byDir[dir]; len(found) > 0 {
			return found[0].whole().Dir
		}
	}
	return ""
}

// manifestText returns all that declares p's dependencies.
func (r *Repository) manifestText(p *project) string {
	var text strings.Builder
	for _, name := range r.manifests[p.Dir] {
		if ecosystem, _ := toolchain.Marks(name); languageOf(ecosystem) == p.Language && name != "go.work" {
			text.WriteString(r.text(p.Dir, name) + "\n")
		}
	}
	switch p.Language {
	case projects.Go:
		return replaceTargets(text.String())
	case projects.Node:
		text.WriteString(r.text(p.Dir, "tsconfig.json"))
	case projects.Python:
		text.WriteString(r.text(p.Dir, "requirements-dev.txt") + "\n" + r.text(p.Dir, "dev-requirements.txt"))
	}
	return text.String()
}

// namedPaths returns the paths, from the repository's root, that p's manifests name.
func (r *Repository) namedPaths(p *project) (paths []string) {
	text := strings.ReplaceAll(r.manifestText(p), `\`, "/")
	for _, to := range relativePath().FindAllString(text, -1) {
		// Other manifests name their own files with ./ too, and no dependency.
		if strings.HasPrefix(to, "..") || p.Language == projects.Go || p.Language == projects.Python {
			paths = append(paths, path.Join(p.Dir, to))
		}
	}
	for _, match := range pathSetting().FindAllStringSubmatch(text, -1) {
		paths = append(paths, path.Join(p.Dir, match[1]+match[2]))
	}
	return paths
}

// nameOf returns the name by which other projects can depend on p, or "".
func (r *Repository) nameOf(p *project) string {
	switch p.ecosystem {
	case toolchain.Go:
		return r.goModulePath(p)
	case toolchain.Node:
		return r.scripts.nodePackage(p.Dir).Name
	case toolchain.Python, toolchain.Maven, toolchain.Cargo:
		if match := packageName().FindStringSubmatch(mavenParent().ReplaceAllString(r.manifestText(p), "")); match != nil {
			return normalName(match[1] + match[2])
		}
	}
	return ""
}

func normalName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", "-"), ".", "-"))
}

// namedProjects returns the folders of the projects that p depends on by their names.
func (r *Repository) namedProjects(p *project, named map[string][]*project) (dirs []string) {
	switch p.ecosystem {
	case toolchain.Go:
		return r.goUses(p, named)
	case toolchain.Node:
		return r.nodeUses(p, named)
	}
	for _, word := range nameLike().FindAllString(r.manifestText(p), -1) {
		for _, other := range named[normalName(word)] {
			dirs = append(dirs, other.Dir)
		}
	}
	return dirs
}
