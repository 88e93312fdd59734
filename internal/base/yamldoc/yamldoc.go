// Package yamldoc parses one YAML document that a person wrote, within limits.
package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/bounded"
)

const (
	// MaxDepth is how far values may nest.
	MaxDepth = 64
	// QuoteAdvice fits most slips in YAML: commands and globs are full of its punctuation.
	QuoteAdvice = `put quotes around text that starts with one of * ! & [ { @ " or holds ": "`
	// maxExpanded counts a byte for each value. No file of 1 MiB without aliases needs more.
	maxExpanded = 2 << 20
	// maxValues is more than a file without aliases can have: an entry is at most a mapping, its key and its value.
	maxValues = 3*bounded.MaxEntries + 1
)

// An Error says where a document is unfit. The caller names the file.
type Error = bounded.Error

func errorAt(line int, problem string) error { return &Error{Line: line, Problem: problem} }

// Parse returns the top of the one document in text, or nil if there is none.
// Following its aliases is safe.
func Parse(text string) (*yaml.Node, error) {
	if err := bounded.CheckYAML(text); err != nil {
		return nil, err
	}
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	var top *yaml.Node
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(text, err)
		}
		for _, node := range document.Content {
			if node.Tag == "!!null" && node.Value == "" { // a stray ---
				continue
			}
			if top != nil {
				return nil, errorAt(document.Line, "a second document starts here; the file must hold one")
			}
			top = node
		}
	}
	if top == nil {
		return nil, nil
	}
	return top, measure(top, 1, &allowance{bytes: maxExpanded, values: maxValues})
}

// Unmarshal reads another program's file, which may have tags, within the limit on entries.
// The library itself limits aliases when it follows them.
func Unmarshal(text string, to any) error {
	if err := bounded.CheckYAML(text); err != nil {
		return err
	}
	return yaml.Unmarshal([]byte(text), to)
}

// An allowance is what a document may still expand to.
type allowance struct{ bytes, values int }

func syntaxError(text string, err error) error {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case !ok:
		return errorAt(1, err.Error())
	case strings.Contains(failure.Message, "max depth"):
		return tooDeep(failure.Mark.Line)
	}
	problem := fmt.Sprintf("%.200s", failure.Message)
	if from := failure.ContextMark.Line; from > 0 && from != failure.Mark.Line {
		problem += fmt.Sprintf(" %s from line %d", failure.ContextMsg, from)
	}
	return errorAt(failure.Mark.Line, "not valid YAML: "+problem+"; "+syntaxAdvice(text, failure.Mark.Line))
}

// syntaxAdvice names what pasting may have left up to the line where parsing stopped.
func syntaxAdvice(text string, stop int) string {
	lines := strings.Split(text, "\n")
	for i, line := range slices.Backward(lines[:min(stop, len(lines))]) {
		switch {
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("line %d has a no-break space, where YAML needs a plain one", i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("remove the Markdown fence on line %d", i+1)
		}
	}
	return "indent with spaces, not tabs, and " + QuoteAdvice
}

// measure walks node as the readers will, through its aliases, to bound their
// work. It refuses tags, since YAML would drop the ! of "! grep x" or "!keep.pem".
func measure(node *yaml.Node, depth int, room *allowance) error {
	room.bytes -= 1 + len(node.Value)
	room.values--
	switch {
	case depth > MaxDepth:
		return tooDeep(node.Line)
	case room.bytes < 0, room.values < 0:
		return errorAt(node.Line, "aliases expand the file beyond 2 MiB or 300,000 values")
	case node.Tag == "!" || node.Style&yaml.TaggedStyle != 0:
		return errorAt(node.Line, "YAML tags are not supported; put quotes around text that starts with !")
	case node.Alias != nil:
		return measure(node.Alias, depth, room)
	}
	for _, child := range node.Content {
		if err := measure(child, depth+1, room); err != nil {
			return err
		}
	}
	return nil
}

func tooDeep(line int) error {
	return errorAt(line, fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth))
}
