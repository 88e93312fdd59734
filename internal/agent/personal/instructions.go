package personal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/mention"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
)

// maxImportDepth is as deep as Claude Code and Gemini CLI follow imports.
const maxImportDepth = 5

func (c *copier) copyInstructions() {
	files := c.settings.instructions
	if files == nil {
		files = c.layout.instructions
	}
	var whole []string
	for _, path := range files {
		if text := c.instructionsAt(path); text != "" {
			whole = append(whole, text)
			if c.settings.instructions == nil {
				break
			}
		}
	}
	if whole != nil {
		c.add(agent.HomeFile{Path: c.places.Instructions, Data: []byte(strings.Join(whole, "\n\n"))})
	}
	if c.layout.rules == "" {
		return
	}
	// Each rule stays a file, since its front matter can tie it to some paths.
	c.walk(c.layout.rules, func(path, name string, folder bool) bool {
		if !folder && filepath.Ext(name) == ".md" {
			if text := c.instructionsAt(path); text != "" {
				c.add(agent.HomeFile{Path: "rules/" + name, Data: []byte(text)})
			}
		}
		return filepath.Base(name) != ".git"
	})
}

// instructionsAt returns a file's text followed by all that it imports, or "" if it has none.
func (c *copier) instructionsAt(path string) string {
	text, err := c.readProse(path)
	if err != nil {
		if _, absent := os.Lstat(path); absent == nil || !errors.Is(err, errMissing) {
			c.leaveOut(path, err)
		}
		return ""
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	c.Instructions++
	return c.withImports(text, []string{path}, map[string]bool{})
}

// withImports appends what text imports, and takes the @ off each import, so
// that the CLI does not look for it in the sandbox, where the path may be the
// candidate's. chain ends with the path of text.
func (c *copier) withImports(text string, chain []string, seen map[string]bool) string {
	var own, imported strings.Builder
	copied := 0
	for _, found := range mention.Find(text) {
		if content, isImport := c.importOf(found.Bare(), chain, seen); isImport {
			own.WriteString(text[copied:found.At])
			copied = found.At + len("@")
			imported.WriteString(content)
		}
	}
	return own.String() + text[copied:] + imported.String()
}

// importOf returns what @name adds. A word that names no file and does not look like a path is no import.
func (c *copier) importOf(name string, chain []string, seen map[string]bool) (content string, isImport bool) {
	path, found := c.findImport(name, chain[len(chain)-1])
	if !found {
		isImport = isProse(name) || strings.IndexAny(name, "/~.") == 0
		if isImport {
			c.leaveOut(path, errMissing)
		}
		return "", isImport
	}
	target := proc.Resolved(path)
	text, err := c.readProse(path)
	switch {
	case slices.ContainsFunc(chain, func(above string) bool { return proc.Resolved(above) == target }):
		if importer := chain[len(chain)-1]; c.Cycle == "" && proc.Resolved(importer) != target {
			c.Cycle = safetext.Line(fmt.Sprintf("%s imports %s, which leads back to it", importer, name))
		}
		return "", true
	case seen[target]:
		return "", true
	case len(chain) > maxImportDepth:
		err = errDeep
	case c.importedSize+len(text) > maxFile:
		err = errFull
	}
	if err != nil {
		c.leaveOut(path, err)
		return "", true
	}
	seen[target] = true
	c.Instructions++
	c.importedSize += len(text)
	return "\n\nContents of " + name + ":\n\n" + c.withImports(text, append(slices.Clip(chain), path), seen), true
}

// findImport looks beside the importing file and, if that is a link, beside its target.
func (c *copier) findImport(name, from string) (path string, found bool) {
	paths := []string{expandHome(name, c.Host.Get("HOME"))}
	if !filepath.IsAbs(paths[0]) {
		paths = []string{
			filepath.Join(filepath.Dir(from), name),
			filepath.Join(filepath.Dir(proc.Resolved(from)), name),
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path, true
		}
	}
	return paths[0], false
}
