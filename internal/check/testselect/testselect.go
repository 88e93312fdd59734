// Package testselect narrows a check's command to some of its tests. The selection comes from an
// agent, so it is only ever data: a path that exists, and the value of a known runner's filter.
package testselect

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
)

const maxLength = 500

// plainText is what stays one word even where a package manager passes it on in double quotes.
// It cannot begin an option, or the name of a file of options.
var plainText = lazyregexp.New(`^(?:[\pL\pN_./^(\[]|\$\z)(?:[\pL\pN _./:|^*+?()\[\],#='@~-]|\$[|/)]|\$\z)*\z`)

// ErrUnknownRunner means that a command ends in no test runner whose tests can be selected.
var ErrUnknownRunner = errors.New("it does not end in a test runner whose options landrail knows")

// A Selection is some of a check's tests. Either field may be empty.
type Selection struct {
	// Path is a test file or a folder, from the check's own folder.
	Path string
	// Name is a test's name, or a pattern in the runner's own syntax.
	Name string
}

// Validate refuses text that a runner or a shell could take for more than a path or a pattern.
func (s Selection) Validate() error {
	for _, text := range []string{s.Path, s.Name} {
		if text != "" && (len(text) > maxLength || !plainText().MatchString(text)) {
			return fmt.Errorf(
				"%.80q is not a plain path or test name; in a pattern, use . for an unusual character",
				text,
			)
		}
	}
	if s.Path != "" && !filepath.IsLocal(s.Path) {
		return fmt.Errorf("%q is not a relative path inside the repository", s.Path)
	}
	return nil
}

// Files are the files of a check's folder.
type Files interface {
	// Find reports whether there is a file or a folder at a path, and which of the two.
	Find(name string) (found, folder bool)
	// Text returns a file's content, or "".
	Text(name string) string
}

// Narrow returns a command that runs only the selected tests of command, or at least those.
func Narrow(command string, files Files, selection Selection) (string, error) {
	if err := selection.Validate(); err != nil {
		return "", err
	}
	before, words, ok := shellscript.LastCommand(command)
	if !ok {
		return "", ErrUnknownRunner
	}
	call := invocation{words: words, files: files, name: selection.Name}
	if selection.Path != "" {
		var found bool
		call.path = path.Clean(selection.Path)
		if found, call.folder = files.Find(call.path); !found {
			return "", fmt.Errorf("there is no %s, or git ignores it", call.path)
		}
	}
	if err := call.narrow(); err != nil {
		return "", err
	}
	sources := make([]string, len(call.words))
	for i, word := range call.words {
		sources[i] = word.Source
	}
	return before + strings.Join(sources, " "), nil
}

// An invocation is a command that is being narrowed.
type invocation struct {
	words []shellscript.Word
	// first is the index of the runner's first argument.
	first      int
	files      Files
	path, name string
	folder     bool
}

func (c *invocation) narrow() error {
	if script, separator := c.packageScript(); script != "" {
		return c.narrowScript(script, separator)
	}
	found, err := c.findRunner()
	if err != nil {
		return err
	}
	if c.path != "" && !found.discovers {
		c.words = slices.Concat(c.words[:c.first], c.withoutTargets())
	}
	return found.narrow(c)
}

// narrowScript has a package manager pass the selection on to the end of a script.
func (c *invocation) narrowScript(script string, separator bool) error {
	_, words, ok := shellscript.LastCommand(script)
	if !ok {
		return ErrUnknownRunner
	}
	inner := *c
	inner.words = words
	found, err := inner.findRunner()
	if err != nil {
		return err
	}
	if err := found.narrow(&inner); err != nil {
		return err
	}
	if !slices.Equal(inner.words[:len(words)], words) {
		return errors.New("its script names the test files, after which the runner takes no option")
	}
	if separator && !c.has("--") {
		c.add("--")
	}
	c.words = append(c.words, inner.words[len(words):]...)
	return nil
}

// packageScript returns the script of package.json that the command runs, if it runs one.
// separator says that arguments for the script must follow "--".
func (c *invocation) packageScript() (script string, separator bool) {
	manager := path.Base(c.words[0].Value)
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) || len(c.words) < 2 {
		return "", false
	}
	name := c.words[1].Value
	if name == "run" && len(c.words) > 2 {
		name = c.words[2].Value
	} else if manager == "bun" { // `bun test` is its own runner
		return "", false
	}
	var manifest struct{ Scripts map[string]string }
	text := strings.TrimPrefix(c.files.Text("package.json"), "\uFEFF")
	_ = json.Unmarshal([]byte(text), &manifest) // A broken file has no scripts.
	return manifest.Scripts[name], manager == "npm"
}

// findRunner sets c.first.
func (c *invocation) findRunner() (runner, error) {
	values := make([]string, len(c.words))
	for i, word := range c.words {
		values[i] = path.Base(word.Value)
	}
	for i := range values {
		for _, known := range runners {
			if end := i + len(known.words); end <= len(values) && slices.Equal(values[i:end], known.words) {
				c.first = end
				return known, c.requireLanguage(known)
			}
		}
		if at := slices.Index(values[i:], "--test"); values[i] == "node" && at > 0 {
			c.first = i + at + 1
			return nodeRunner, c.requireLanguage(nodeRunner)
		}
		if !wrapper().MatchString(values[0]) {
			break
		}
	}
	return runner{}, ErrUnknownRunner
}

func (c *invocation) requireLanguage(known runner) error {
	if c.path != "" && !c.folder && !slices.Contains(strings.Fields(known.extensions), path.Ext(c.path)) {
		return fmt.Errorf("its runner cannot select the file %s", c.path)
	}
	return nil
}

// withoutTargets returns the runner's arguments, less the packages, files and folders that they name.
// A word that may be an option's value stays, so that at worst more tests run than were selected.
func (c *invocation) withoutTargets() (kept []shellscript.Word) {
	for i := c.first; i < len(c.words); i++ {
		value := c.words[i].Value
		exists, _ := c.files.Find(path.Clean(value))
		target := exists || value == "work" || strings.HasSuffix(value, "/...") || strings.Contains(value, "*")
		if !target || strings.HasPrefix(value, "-") || i > c.first && mayTakeValue(c.words[i-1].Value) {
			kept = append(kept, c.words[i])
		}
	}
	return kept
}

func mayTakeValue(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !slices.Contains(switches, word)
}

func (c *invocation) has(value string) bool {
	return slices.ContainsFunc(c.words, func(word shellscript.Word) bool { return word.Value == value })
}

func (c *invocation) add(values ...string) { c.insert(len(c.words), values...) }

func (c *invocation) insert(at int, values ...string) {
	words := make([]shellscript.Word, len(values))
	for i, value := range values {
		words[i] = shellscript.Word{Source: shellescape.Quote(value), Value: value}
	}
	c.words = slices.Concat(c.words[:at], words, c.words[at:])
}

// relative spells a path so that it cannot be taken for an option or the name of a package.
func relative(name string) string {
	if name == "." {
		return name
	}
	return "./" + name
}
