package step

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/loop"
	"github.com/landrail/landrail/internal/plain"
	"github.com/landrail/landrail/internal/prompt"
)

// instructionLimit is how many bytes of one instruction file go into a prompt.
const instructionLimit = 128 << 10

// instructionFiles are the repository's instructions to agents. The vendors'
// own reading of them is switched off, since it would take the candidate's.
var instructionFiles = []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}

// instructions reads the repository's instructions from the base, each text once.
func (p *Performer) instructions(ctx context.Context, terms loop.Terms) ([]prompt.File, error) {
	var files []prompt.File
	for _, path := range instructionFiles {
		content, found, err := p.Repo.ReadFile(ctx, terms.Base, terms.View, path)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		text, err := plain.Decode(content)
		switch {
		case err != nil:
			text = "[landrail cannot read this file as text (" + err.Error() + "); read it yourself]"
		case len(text) > instructionLimit:
			text = text[:instructionLimit] + "\n[landrail cut the file here; read the rest yourself]"
		}
		text = strings.TrimSpace(plain.Text(text))
		if text != "" && !slices.ContainsFunc(files, func(f prompt.File) bool { return f.Text == text }) {
			files = append(files, prompt.File{Path: path, Text: text})
		}
	}
	return files, nil
}
