package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// An Addition is what one configuration file gains. Every character that the file has stays.
type Addition struct {
	// Path is the file.
	Path string `json:"path"`
	// Text is the new settings, in YAML.
	Text string `json:"text"`

	before, after string // the whole file
}

// A section is new items for one key at the top of a file.
type section struct {
	key, remark string
	isList      bool
	items       []string // each in YAML's flow style, on one line
}

func filled(sections ...section) []section {
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.items) == 0 })
}

func (s section) lines(indent int) string {
	start := strings.Repeat(" ", indent)
	if s.isList {
		start += "- "
	}
	return start + strings.Join(s.items, "\n"+start) + "\n"
}

func (s section) block() string {
	if s.remark != "" {
		return s.key + ": # " + s.remark + "\n" + s.lines(2)
	}
	return s.key + ":\n" + s.lines(2)
}

// scalar spells text for YAML. Go's escapes are also YAML's, and leave nothing that a terminal would hide.
func scalar(text string) string {
	if fileSafeName().MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func flowList(items []string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = scalar(item)
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

// newAddition edits the text, since writing the parsed document again would change the user's layout.
// fits is false unless the result means exactly the old settings with the new ones.
func newAddition(path, text string, sections []section) (addition Addition, fits bool) {
	var added strings.Builder
	after := text
	for _, s := range sections {
		added.WriteString(s.block())
		after = s.insertInto(after)
	}
	addition = Addition{Path: path, Text: added.String(), before: text, after: after}
	old, oldErr := meaning(text)
	more, moreErr := meaning(addition.Text)
	got, err := meaning(after)
	return addition, errors.Join(oldErr, moreErr, err) == nil && reflect.DeepEqual(got, merged(old, more))
}

// insertInto puts the items first under their key, where no value of the user's can be cut in two.
func (s section) insertInto(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	var pairs []*yaml.Node
	if top, err := yamldoc.Parse(text); err == nil && top != nil && top.Kind == yaml.MappingNode {
		pairs = top.Content
	}
	lines := slices.Collect(strings.Lines(text))
	for pair := range slices.Chunk(pairs, 2) {
		key, held := pair[0], pair[1]
		if key.Value != s.key {
			continue
		}
		if max(key.Line, held.Line) > len(lines) && held.Tag != "!!null" || key.Line > len(lines) {
			return text // YAML counts line breaks that are not ours
		}
		switch {
		case held.Style&yaml.FlowStyle != 0:
			line, items := []rune(lines[held.Line-1]), strings.Join(s.items, ", ")
			if len(held.Content) > 0 {
				items += ", "
			}
			open := min(held.Column, len(line))
			lines[held.Line-1] = string(line[:open]) + items + string(line[open:])
		case len(held.Content) > 0:
			lines[key.Line-1] += s.lines(held.Column - 1)
		default:
			lines[key.Line-1] += s.lines(key.Column + 1)
		}
		return strings.Join(lines, "")
	}
	if text != "" {
		text += "\n"
	}
	return text + s.block()
}

// meaning returns a document as plain Go values.
func meaning(text string) (document any, err error) {
	top, err := yamldoc.Parse(text)
	if err == nil && top != nil {
		err = top.Decode(&document)
	}
	return document, err
}

// merged adds more to old, which it may change. New items come first in a list.
func merged(old, more any) any {
	switch old := old.(type) {
	case map[string]any:
		if more, ok := more.(map[string]any); ok {
			for key, item := range more {
				old[key] = merged(old[key], item)
			}
		}
		return old
	case []any:
		more, _ := more.([]any)
		return slices.Concat(more, old)
	case nil:
		return more
	}
	return old
}

// Write replaces the file in one step, unless it has changed since the addition was worked out.
// It keeps a symlink, the file's mode, its line endings and a UTF-8 byte order mark.
func (a Addition) Write() error {
	target := resolved(a.Path)
	raw, err := os.ReadFile(target)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(target), 0o700)
	}
	if err != nil {
		return err
	}
	if now, err := safetext.Decode(raw); err != nil || now != a.before {
		return fault.New(fault.InvalidConfig, "%s has changed in the meantime, and was left as it is", a.Path).
			Then("landrail init")
	}
	text := a.after
	if bytes.Contains(raw, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if bytes.HasPrefix(raw, []byte("\ufeff")) {
		text = "\ufeff" + text
	}
	// The file's own mode takes the place of this one.
	if err := renameio.WriteFile(target, []byte(text), 0o600, renameio.WithTempDir(filepath.Dir(target))); err != nil {
		return fault.New(fault.InvalidConfig, "%s cannot be written: %v", a.Path, err).
			Then("ls -ld %s", shellescape.Quote(target))
	}
	return nil
}
