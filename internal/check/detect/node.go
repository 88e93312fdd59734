package detect

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/landrail/landrail/internal/check/toolchain"
)

// A nodePackage is a package.json, with the workspace that it or pnpm's file declares.
type nodePackage struct {
	Name       string            `json:"name"`
	Scripts    map[string]string `json:"scripts"`
	Runtime    map[string]string `json:"dependencies"`
	Dev        map[string]string `json:"devDependencies"`
	Peer       map[string]string `json:"peerDependencies"`
	Optional   map[string]string `json:"optionalDependencies"`
	Workspaces json.RawMessage   `json:"workspaces"`
	Jest       json.RawMessage   `json:"jest"`

	members []string // patterns, with a leading ! for an exception
}

func (n nodePackage) dependencies() map[string]string {
	all := map[string]string{}
	for _, some := range []map[string]string{n.Peer, n.Optional, n.Dev, n.Runtime} {
		maps.Copy(all, some)
	}
	return all
}

func (s *scripts) nodePackage(dir string) nodePackage {
	n, read := s.packages[dir]
	if read {
		return n
	}
	// A field of the wrong type is passed over, and the others are still filled in.
	_ = json.Unmarshal([]byte(toolchain.ReadText(s.files, path.Join(dir, "package.json"))), &n)
	var yarn struct {
		Packages []string `json:"packages"`
	}
	if json.Unmarshal(n.Workspaces, &n.members) != nil && json.Unmarshal(n.Workspaces, &yarn) == nil {
		n.members = yarn.Packages
	}
	for _, name := range []string{"pnpm-workspace.yaml", "lerna.json"} {
		for _, pattern := range items(field(parseYAML(toolchain.ReadText(s.files, path.Join(dir, name))), "packages")) {
			n.members = append(n.members, scalar(pattern))
		}
	}
	s.packages[dir] = n
	return n
}

// selects reports whether one of the names matches a pattern, and none matches a pattern that starts with !.
func selects(patterns []string, names ...string) (selected bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if slices.ContainsFunc(names, func(name string) bool {
			matches, _ := doublestar.Match(path.Clean(pattern), name)
			return matches
		}) {
			if negated {
				return false
			}
			selected = true
		}
	}
	return selected
}

func (r *Repository) inNodeWorkspace(root, dir string) bool {
	return selects(r.scripts.nodePackage(root).members, below(root, dir))
}

// nodeTestsReach reports whether the parent's test scripts already run the tests of p.
func (r *Repository) nodeTestsReach(parent, p *project) bool {
	tests, own := r.testsOf(parent), r.testsOf(p)
	if len(own.scripts) > 0 && slices.Contains(tests.scripts, own.scripts[0]) {
		return true
	}
	if !p.hasTests() || !r.inNodeWorkspace(parent.Dir, p.Dir) {
		return false
	}
	name := r.scripts.nodePackage(p.Dir).Name
	return slices.ContainsFunc(tests.commands, func(c command) bool {
		selectors, inMembers := memberSelection(c)
		if !inMembers {
			return c.dir == parent.Dir && r.collectsMembers(c, own)
		}
		runsTests := slices.ContainsFunc(r.scripts.nodeCalls(c), func(s script) bool {
			_, exists := r.scripts.nodePackage(p.Dir).Scripts[s.name]
			return exists && testName().MatchString(s.name)
		})
		if !slices.ContainsFunc(selectors, func(s string) bool { return !strings.HasPrefix(s, "!") }) {
			selectors = append(selectors, "**")
		}
		return runsTests && selects(selectors, cmp.Or(name, p.Dir), path.Base(name), below(parent.Dir, p.Dir))
	})
}

// onlyRunsMembers reports whether a root's tests call test scripts in other folders, and start no runner of their own.
func (r *Repository) onlyRunsMembers(root *project) bool {
	tests := r.testsOf(root)
	delegates := slices.ContainsFunc(tests.scripts, func(s script) bool {
		return s.dir != root.Dir && testName().MatchString(s.name)
	})
	return delegates && !slices.ContainsFunc(tests.commands, func(c command) bool {
		_, inMembers := memberSelection(c)
		return c.dir == root.Dir && !inMembers && c.from(nodeTestRunners...) != nil
	})
}

// collectsMembers reports whether a command starts the member's own test runner on the whole workspace.
// That is so if it names no files, and its settings either list projects or do not exist.
func (r *Repository) collectsMembers(c command, own *trace) bool {
	words := c.from("jest", "vitest")
	narrows := func(word string) bool {
		return word != "run" && !strings.HasPrefix(word, "-") || strings.Contains(word, "=")
	}
	if words == nil || !own.starts(words[0]) || slices.ContainsFunc(words[1:], narrows) {
		return false
	}
	texts := []string{string(r.scripts.nodePackage(c.dir).Jest)}
	for extension := range strings.FieldsSeq("js ts mjs mts cjs json") {
		if r.exists(c.dir, "vitest.workspace."+extension) {
			return true
		}
		texts = append(texts, r.text(c.dir, words[0]+".config."+extension), r.text(c.dir, "vite.config."+extension))
	}
	settings := strings.Join(texts, "")
	return settings == "" || strings.Contains(settings, "projects")
}

// nodeUses returns the folders of the packages that p gets from its workspace or by a path.
func (r *Repository) nodeUses(p *project, named map[string][]*project) (dirs []string) {
	for name, version := range r.scripts.nodePackage(p.Dir).dependencies() {
		protocol, target, _ := strings.Cut(version, ":")
		if at := strings.LastIndex(target, "@"); protocol == "workspace" && at > 0 { // an alias
			name = target[:at]
		}
		if protocol == "file" || protocol == "link" || protocol == "portal" {
			dirs = append(dirs, path.Join(p.Dir, target))
		}
		for _, other := range named[name] {
			dirs = append(dirs, other.Dir)
		}
	}
	return dirs
}
