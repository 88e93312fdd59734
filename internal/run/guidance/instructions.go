package guidance

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent/mention"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/frontmatter"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run/prompt"
)

const (
	// instructionLimit is how many bytes the instructions that always apply may have, with their imports.
	instructionLimit = 256 << 10
	// lookupLimit is how many imported paths one instruction file may try.
	lookupLimit = 1000
)

// instructionNames are the names of instruction files in any folder.
// The vendors' own reading of them is switched off, since it would take the candidate's.
var instructionNames = []string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"}

// isInstruction reports whether some CLI loads the file without an import.
func isInstruction(name string) bool {
	switch _, vendor, rest := splitAtVendor(name); vendor {
	case "":
		return slices.Contains(instructionNames, rest)
	case ".claude":
		return rest == "CLAUDE.md" || isRule(name)
	default:
		return false
	}
}

func isRule(name string) bool {
	_, vendor, rest := splitAtVendor(name)
	return vendor == ".claude" && strings.HasPrefix(rest, "rules/") && path.Ext(rest) == ".md"
}

// A source is a file of the base.
type source struct {
	realPath  string
	content   []byte
	oversized bool // so content is not whole
}

// An instructionReader gathers the instruction files, each followed by those that it imports.
type instructionReader struct {
	// known holds every instruction file from the start, and imports as they are found.
	known map[string]source
	// lookUp finds only what is in the base and not excluded.
	lookUp  func(name string) (file source, found bool, err error)
	missing map[string]bool
}

// A gathering is one walk along imports.
type gathering struct {
	*instructionReader
	files []prompt.File
	size  int
	// expanded is by real path, so that a cycle through a symlink ends.
	expanded map[string]bool
	chain    []string // the names of the files whose imports are being followed
	lookups  int
	problem  error // the first cycle or passed limit
}

// all returns the instructions that always apply, and those for a part of the repository.
func (r *instructionReader) all() (always []prompt.File, scoped []scopedFile, err error) {
	r.missing = map[string]bool{}
	whole := gathering{instructionReader: r, expanded: map[string]bool{}}
	for _, name := range slices.SortedFunc(maps.Keys(r.known), promptOrder) {
		if file := scopeOf(name, r.known[name]); file.applies != "" {
			scoped = append(scoped, file)
			continue
		}
		whole.lookups = 0
		if _, err := whole.add(name); err != nil || whole.problem != nil {
			return nil, nil, cmp.Or(err, whole.problem)
		}
	}
	// A fault in one folder's instructions does not stop work elsewhere.
	for i, file := range scoped {
		part := gathering{instructionReader: r, expanded: maps.Clone(whole.expanded)}
		if _, err := part.add(file.name); err != nil {
			return nil, nil, err
		}
		scoped[i].files = slices.DeleteFunc(part.files, func(f prompt.File) bool { return whole.has(f.Text) })
		scoped[i].incomplete = part.size > instructionLimit || part.lookups > lookupLimit
	}
	return whole.files, scoped, nil
}

// promptOrder puts outer folders first, and a folder's rules after its other instructions.
func promptOrder(a, b string) int {
	ownerA, vendorA, restA := splitAtVendor(a)
	ownerB, vendorB, restB := splitAtVendor(b)
	depth := func(dir string) int { return strings.Count(path.Join("/", dir, "x"), "/") }
	return cmp.Or(
		cmp.Compare(depth(ownerA), depth(ownerB)),
		cmp.Compare(ownerA, ownerB),
		cmp.Compare(vendorA, vendorB),
		cmp.Compare(restA, restB),
	)
}

// hasPaths reports whether a rule's front matter limits it to some files.
func hasPaths(rule source) bool {
	text, _ := safetext.Decode(rule.content) // add reports what is no text
	header, _, _ := frontmatter.Split(text)
	return slices.ContainsFunc(frontmatter.Fields(header), func(f frontmatter.Field) bool {
		return f.Key == "paths" && f.Value != nil
	})
}

func (g *gathering) find(name string) (source, bool, error) {
	if file, found := g.known[name]; found || g.missing[name] || !fs.ValidPath(name) {
		return file, found, nil
	}
	g.lookups++
	file, found, err := g.lookUp(name)
	if found {
		g.known[name] = file
	}
	g.missing[name] = !found
	return file, found, err
}

// add takes in the named file and its imports, and reports whether there is such a file.
func (g *gathering) add(name string) (bool, error) {
	file, found, err := g.find(name)
	if err != nil || !found {
		return false, err
	}
	if g.expanded[file.realPath] {
		g.problem = cmp.Or(g.problem, g.cycleTo(name))
		return true, nil
	}
	g.expanded[file.realPath] = true
	text, err := safetext.Decode(file.content)
	if err != nil && !file.oversized {
		text = fmt.Sprintf("[landrail cannot read this file as text (%v); read it yourself, %s]", err, fromBase(name))
	}
	if text = strings.TrimSpace(safetext.Text(text)); !g.has(text) {
		g.files, g.size = append(g.files, prompt.File{Path: safetext.Line(name), Text: text}), g.size+len(text)
	}
	if file.oversized || g.size > instructionLimit {
		g.size = instructionLimit + 1
		g.problem = cmp.Or(g.problem, tooLong(name))
		return true, nil
	}
	return true, g.expand(name, mention.Find(text))
}

// expand adds the imports of the named file. They are relative to the file
// itself, or else to the symlink by which it was reached.
func (g *gathering) expand(name string, imports []mention.Mention) error {
	g.chain = append(g.chain, name)
	defer func() { g.chain = g.chain[:len(g.chain)-1] }()
	for _, written := range imports {
		if g.lookups > lookupLimit {
			g.problem = cmp.Or(g.problem, tooManyImports(g.chain[0]))
			return nil
		}
		for _, target := range importTargets(written, path.Dir(g.known[name].realPath), path.Dir(name)) {
			if found, err := g.add(target); err != nil {
				return err
			} else if found {
				break
			}
		}
	}
	return nil
}

// cycleTo is the error for an import of name that closes a cycle. It is nil for a
// file that imports itself, and for instruction files that point at each other,
// which is how a repository shares one text between vendors.
func (g *gathering) cycleTo(name string) error {
	at := slices.IndexFunc(g.chain, func(open string) bool { return g.known[open].realPath == g.known[name].realPath })
	if at < 0 {
		return nil
	}
	cycle := g.chain[at:]
	if len(cycle) == 1 || !slices.ContainsFunc(cycle, func(file string) bool { return !isInstruction(file) }) {
		return nil
	}
	return fault.New(fault.InvalidInput, "the repository's instructions have an import cycle: %s",
		safetext.Line(strings.Join(cycle, " imports ")+", which imports "+name)).
		Then("remove that import from %s, or put it in backticks, and commit the file", safetext.Line(cycle[len(cycle)-1]))
}

func (g *gathering) has(text string) bool {
	return text == "" || slices.ContainsFunc(g.files, func(f prompt.File) bool { return f.Text == text })
}

func tooLong(name string) error {
	return fault.New(fault.InvalidInput, "with %s, the repository's instructions are longer than the limit of %d KiB",
		safetext.Line(name), instructionLimit>>10).
		Then("shorten them, or name a long file without the @ so that it is not imported, and commit the change")
}

func tooManyImports(name string) error {
	return fault.New(fault.InvalidInput, "the imports of %s name more than %d paths", safetext.Line(name), lookupLimit).
		Then("remove imports, or put backticks around the words that start with @ and are not imports, and commit the file")
}

// fromBase points an agent away from the working folder's copy, which may be the candidate's.
func fromBase(name string) string { return "with `git show HEAD:" + safetext.Line(name) + "`" }
