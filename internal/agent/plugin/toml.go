package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/landrail/landrail/internal/base/bounded"
)

// A tomlDocument is Codex's config.toml.
type tomlDocument struct{}

func (tomlDocument) section() string { return "mcp_servers" }

func (tomlDocument) decode(text []byte) (map[string]any, error) {
	content := map[string]any{}
	err := bounded.UnmarshalTOML(text, &content)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return content, err
}

// add appends the entry's tables after a blank line.
func (d tomlDocument) add(text []byte, entry any) ([]byte, error) {
	encoded, err := toml.Marshal(map[string]map[string]any{d.section(): {name: entry}})
	if err != nil {
		return nil, err
	}
	// The file may have the section's own header already, and there cannot be two.
	tables := strings.TrimSpace(strings.TrimPrefix(string(encoded), "["+d.section()+"]"))
	end := newline(text)
	tables = strings.ReplaceAll(tables, "\n", end)
	if len(text) == 0 {
		return []byte(tables + end), nil
	}
	body := bytes.TrimSuffix(text, []byte(end))
	return slices.Concat(body, []byte(end+end+tables), text[len(body):]), nil
}

// remove cuts the lines of our headers and keys, each with the line ending
// before it, and a header with the blank line above. Lines of comment stay.
func (d tomlDocument) remove(text []byte, _ bool) ([]byte, error) {
	var parser unstable.Parser
	parser.Reset(text)
	var kept []byte
	var table []string
	done, first := 0, false
	for parser.NextExpression() {
		expression := parser.Expression()
		var path []string
		start, end := len(text), int(expression.Raw.Offset+expression.Raw.Length)
		for key := expression.Key(); key.Next(); {
			path = append(path, string(key.Node().Data))
			start = min(start, int(key.Node().Raw.Offset))
		}
		endings := 1
		if expression.Kind == unstable.KeyValue {
			path = slices.Concat(table, path)
		} else {
			table = path
			end = start
			endings = 2
		}
		if len(path) < 2 || path[0] != d.section() || path[1] != name {
			continue
		}
		start = bytes.LastIndexByte(text[:start], '\n') + 1
		before := text[done:start]
		for range endings {
			before = bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r"))
		}
		kept, first = append(kept, before...), first || start == 0
		done = len(text)
		if bytes.ContainsAny(text[end:], "\r\n") {
			done = end + bytes.IndexAny(text[end:], "\r\n")
		}
	}
	kept = append(kept, text[done:]...)
	if first { // the first line had no ending before it
		kept = bytes.TrimPrefix(kept, []byte(newline(text)))
	}
	return kept, parser.Error()
}
