package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// MaxSize is the most bytes that a manifest may have.
const MaxSize = 1 << 20

// A node is an object of a document whose shape is not yet known. Its values are
// nodes, []any, string, float64, bool and nil.
type node = map[string]any

// parse reads JSON if the text starts with a brace, and otherwise YAML.
func (c *checker) parse(data []byte) (any, error) {
	if len(data) > MaxSize {
		return nil, errors.New("larger than the limit of 1 MiB")
	}
	text, err := safetext.Decode(data)
	if err != nil {
		return nil, err
	}
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "{"):
		return c.parseJSON(text)
	case strings.HasPrefix(start, "//"), strings.HasPrefix(start, "/*"):
		return nil, errors.New("it starts with a comment, which JSON does not allow; remove it, or write YAML")
	}
	if err := safetext.Check(text); err != nil {
		return nil, err
	}
	top, err := yamldoc.Parse(text)
	if err != nil {
		return nil, err
	}
	if top == nil {
		return nil, errors.New("the manifest is empty")
	}
	if c.lines != nil {
		c.yamlLines(top, "$")
	}
	return yamlValue(top)
}

// jsonEscape matches each escape, and captures half a surrogate pair.
const jsonEscape = `(?i)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)`

func (c *checker) parseJSON(text string) (any, error) {
	at := func(offset int, problem string) error {
		return fmt.Errorf("line %d: %s", 1+strings.Count(text[:offset], "\n"), problem)
	}
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); bad {
		return nil, at(max(0, int(syntax.Offset)-1), "not valid JSON: "+syntax.Error())
	}
	if err := bounded.CheckJSONWithin([]byte(text), yamldoc.MaxDepth); err != nil {
		return nil, err
	}
	// Go would read it as U+FFFD, and so give two manifests one digest.
	for _, match := range regexp.MustCompile(jsonEscape).FindAllStringSubmatchIndex(text, -1) {
		if match[2] >= 0 {
			return nil, at(match[0], text[match[0]:match[1]]+" is half of a surrogate pair")
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	value, err := c.jsonValue(&jsonReader{Decoder: decoder, text: text}, "$", 1)
	if err != nil {
		return nil, at(int(decoder.InputOffset()), err.Error())
	}
	return value, nil
}

// A jsonReader is a decoder that knows its line.
type jsonReader struct {
	*json.Decoder
	text            string
	counted, breaks int // text[:counted] has so many line breaks
}

func (r *jsonReader) line() int {
	offset := int(r.InputOffset())
	r.breaks += strings.Count(r.text[r.counted:offset], "\n")
	r.counted = offset
	return 1 + r.breaks
}

func (c *checker) jsonValue(decoder *jsonReader, path string, depth int) (any, error) {
	if depth > yamldoc.MaxDepth {
		return nil, fmt.Errorf("nested deeper than the limit of %d levels", yamldoc.MaxDepth)
	}
	value, err := decoder.Token()
	if _, tooLarge := errors.AsType[*json.UnmarshalTypeError](err); tooLarge {
		return nil, errors.New("the number is too large")
	}
	switch value {
	case json.Delim('['):
		items := []any{}
		for decoder.More() {
			item, err := c.jsonValue(decoder, index(path, len(items)), depth+1)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = decoder.Token()
		return items, err
	case json.Delim('{'):
		object := node{}
		for decoder.More() {
			token, err := decoder.Token()
			key, isKey := token.(string)
			if !isKey {
				return nil, errors.Join(err, io.ErrUnexpectedEOF)
			}
			if _, repeated := object[key]; repeated {
				return nil, fmt.Errorf("the key %.80q is given twice", key)
			}
			c.sawKey(child(path, key), decoder.line())
			object[key], err = c.jsonValue(decoder, child(path, key), depth+1)
			if err != nil {
				return nil, err
			}
		}
		_, err = decoder.Token()
		return object, err
	}
	return value, err
}

// yamlLines shows sawKey each key: a mapping's own first, and then those that it merges in.
func (c *checker) yamlLines(n *yaml.Node, path string) {
	switch {
	case n.Alias != nil:
		c.yamlLines(n.Alias, path)
	case n.Kind == yaml.SequenceNode:
		for i, item := range n.Content {
			c.yamlLines(item, index(path, i))
		}
	case n.Kind == yaml.MappingNode:
		var merged []*yaml.Node
		for pair := range slices.Chunk(n.Content, 2) {
			switch key, value := pair[0], pair[1]; {
			case key.Tag != "!!merge":
				c.sawKey(child(path, key.Value), key.Line)
				c.yamlLines(value, child(path, key.Value))
			case value.Kind == yaml.SequenceNode:
				merged = value.Content
			default:
				merged = pair[1:]
			}
		}
		for _, source := range merged {
			c.yamlLines(source, path)
		}
	}
}

func yamlValue(n *yaml.Node) (any, error) {
	switch {
	case n.Alias != nil:
		return yamlValue(n.Alias)
	case n.Kind == yaml.MappingNode:
		return yamlObject(n)
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			var err error
			items[i], err = yamlValue(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	switch n.Tag {
	case "!!null":
		return nil, nil
	case "!!bool":
		return strings.EqualFold(n.Value, "true"), nil
	case "!!int", "!!float":
		number, err := strconv.ParseFloat(n.Value, 64)
		if err != nil || !json.Valid([]byte(n.Value)) { // YAML's versions disagree about 0755 and 1_000
			return nil, fmt.Errorf(
				"line %d: %.40s is ambiguous; write a number as JSON does, or put quotes around text",
				n.Line,
				n.Value,
			)
		}
		return number, nil
	}
	return n.Value, nil
}

func yamlObject(n *yaml.Node) (node, error) {
	object := node{}
	var merged []any
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		value, err := yamlValue(pair[1])
		_, repeated := object[key.Value]
		switch {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf(
				"line %d: a key must be text; put quotes around text that starts with { or [",
				key.Line,
			)
		case repeated, key.Tag == "!!merge" && merged != nil:
			return nil, fmt.Errorf("line %d: the key %.80q is given twice", key.Line, key.Value)
		case key.Tag != "!!merge":
			object[key.Value] = value
		case list(value) != nil:
			merged = append(merged, list(value)...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		pairs, ok := source.(node)
		if !ok {
			return nil, fmt.Errorf("line %d: << takes keys with values, or a list of them", n.Line)
		}
		for key, value := range pairs {
			if _, own := object[key]; !own {
				object[key] = value
			}
		}
	}
	return object, nil
}

// get follows keys, and gives nil where one is missing.
func get(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(node)
		value = object[key]
	}
	return value
}

func has(value any, keys ...string) bool { return get(value, keys...) != nil }

func str(value any, keys ...string) string {
	s, _ := get(value, keys...).(string)
	return s
}

func list(value any, keys ...string) []any {
	items, _ := get(value, keys...).([]any)
	return items
}

func index(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

func child(path, key string) string {
	const longest = 80
	if key == "" || len(key) > longest ||
		strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' || r == '.' || r == '[' }) {
		return fmt.Sprintf("%s[%.*q]", path, longest, key)
	}
	return path + "." + key
}
