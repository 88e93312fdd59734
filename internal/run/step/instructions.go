package step

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
)

const (
	// instructionLimit is how many bytes of one instruction file and its imports go into a prompt.
	instructionLimit = 128 << 10
	// importLimit is how many files one instruction file brings in, and lookupLimit how many paths it may try.
	importLimit, lookupLimit = 100, 1000
)

// instructionFiles are the repository's instructions to agents. The vendors'
// own reading of them is switched off, since it would take the candidate's.
var instructionFiles = []string{"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"}

// instructions reads the repository's instructions from the base, each text once.
func (p *Performer) instructions(ctx context.Context, terms run.Terms) ([]prompt.File, error) {
	reader := instructionReader{
		read: func(name string) ([]byte, bool, error) {
			return p.deps.Repo.ReadFile(ctx, terms.Base, terms.View, name)
		},
		realPath: func(name string) (string, error) { return p.deps.Repo.RealPath(ctx, terms.Base, terms.View, name) },
	}
	return reader.all()
}

// An instructionReader gathers the instruction files, each followed by those that it imports.
type instructionReader struct {
	// read finds only what is in the base and not excluded.
	read     func(name string) (content []byte, found bool, err error)
	realPath func(name string) (string, error)

	files    []prompt.File
	tried    map[string]bool // whether each name was found
	expanded map[string]bool // by real path, so that a cycle through a symlink ends
	// What the present top-level file may still use.
	bytes, imports, lookups int
}

func (r *instructionReader) all() ([]prompt.File, error) {
	r.tried, r.expanded = map[string]bool{}, map[string]bool{}
	for _, name := range instructionFiles {
		r.bytes = instructionLimit
		r.imports = importLimit
		r.lookups = lookupLimit
		if _, err := r.add(name); err != nil {
			return nil, err
		}
	}
	return r.files, nil
}

// add takes in the named file and its imports, and reports whether there is such a file.
func (r *instructionReader) add(name string) (bool, error) {
	if found, tried := r.tried[name]; tried || !fs.ValidPath(name) {
		return found, nil
	}
	r.lookups--
	content, found, err := r.read(name)
	tooLarge := fault.Is(err, fault.InvalidInput) && !slices.Contains(instructionFiles, name)
	r.tried[name] = found || tooLarge
	if !r.tried[name] || err != nil && !tooLarge {
		return false, err
	}
	var text string
	if !tooLarge {
		text, err = safetext.Decode(content)
	}
	if err != nil {
		r.keep(
			name,
			fmt.Sprintf("[landrail cannot read this file as text (%v); read it yourself, %s]", err, fromBase(name)),
		)
		return true, nil
	}
	text = strings.TrimSpace(safetext.Text(text))
	if !r.has(text) {
		shown := text
		if len(text) > r.bytes {
			shown = strings.ToValidUTF8(
				text[:r.bytes],
				"",
			) + "\n[landrail cut the file here; read the rest yourself, " + fromBase(
				name,
			) + "]"
		}
		r.bytes = max(0, r.bytes-len(text))
		r.keep(name, shown)
	}
	return true, r.expand(name, importsOf(text))
}

// expand adds the imports of the named file. They are relative to the file
// itself, or else to the symlink by which it was reached.
func (r *instructionReader) expand(name string, imports []string) error {
	if len(imports) == 0 {
		return nil
	}
	file, err := r.realPath(name)
	if err != nil || r.expanded[file] {
		return err
	}
	r.expanded[file] = true
	for _, written := range imports {
		if r.imports <= 0 || r.lookups <= 0 {
			r.keep(
				name,
				"[landrail follows no more of this file's imports; read the rest yourself, "+fromBase("PATH")+"]",
			)
			return nil
		}
		for _, target := range importTargets(written, path.Dir(file), path.Dir(name)) {
			if found, err := r.add(target); err != nil {
				return err
			} else if found {
				break
			}
		}
	}
	return nil
}

func (r *instructionReader) has(text string) bool {
	return text == "" || slices.ContainsFunc(r.files, func(f prompt.File) bool { return f.Text == text })
}

func (r *instructionReader) keep(name, text string) {
	r.imports--
	r.files = append(r.files, prompt.File{Path: safetext.Line(name), Text: strings.TrimSpace(text)})
}

// fromBase points an agent away from the working folder's copy, which may be the candidate's.
func fromBase(name string) string { return "with `git show HEAD:" + safetext.Line(name) + "`" }
