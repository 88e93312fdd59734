package settingsfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	hashComment = lazyregexp.New(`#[^\r\n]*`)
	quotedYAML  = lazyregexp.New(`^(?:"(?:[^"\\]|\\(?s:.))*"|'(?:[^']|'')*')`)
	// blockStart matches the header of a block of text, and the indentation of its first line.
	blockStart = lazyregexp.New(`^[|>][+-]?(?:[ \t][^\n]*|\r)?\n(?: *\r?\n)*( +)`)
	// Bundler keeps a login under the name of its host, with two underscores for each dot.
	bundlerHost    = lazyregexp.New(`__|://`)
	bundlerSetting = lazyregexp.New(`^BUNDLE_(BUILD|GEM|LOCAL|MIRROR|PATH|GITHUB__HTTPS)(__|$)`)
	composerLogins = lazyregexp.New(
		`http-basic|bearer|(github|gitlab|bitbucket|forgejo)-(oauth|token)|custom-headers|client-certificate`)
)

func parseTOML(text string) (fields []field, ok bool) {
	var visit func(key []string, node *unstable.Node)
	keyOf := func(outer []string, node *unstable.Node) []string {
		key := slices.Clone(outer)
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
		}
		return key
	}
	visit = func(key []string, node *unstable.Node) {
		switch node.Kind {
		case unstable.KeyValue:
			visit(keyOf(key, node), node.Value())
		case unstable.Array, unstable.InlineTable:
			for items := node.Children(); items.Next(); {
				visit(key, items.Node())
			}
		case unstable.Bool:
		default:
			start := int(node.Raw.Offset)
			fields = append(fields, scalar(text, key, string(node.Data), start, start+int(node.Raw.Length)))
		}
	}
	var p unstable.Parser
	var table []string
	for p.Reset([]byte(text)); p.NextExpression(); {
		if node := p.Expression(); node.Kind == unstable.KeyValue {
			visit(table, node)
		} else {
			table = keyOf(nil, node)
		}
	}
	return append(fields, hashComments(text, fields)...), p.Error() == nil
}

// scalar returns the field that is written at text[start:end], with any quotes.
func scalar(text string, key []string, value string, start, end int) field {
	f := field{key: key, value: value, start: start, end: end, empty: `""`}
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		written := text[start:end]
		if len(written) >= 2*len(quote) && strings.HasPrefix(written, quote) && strings.HasSuffix(written, quote) {
			f.start, f.end, f.empty = start+len(quote), end-len(quote), ""
			break
		}
	}
	return f
}

// hashComments returns what follows each # that is outside the values.
func hashComments(text string, values []field) (comments []field) {
	outside := []byte(text)
	for _, f := range values {
		clear(outside[f.start:f.end])
	}
	for _, at := range hashComment().FindAllIndex(outside, -1) {
		comments = append(comments, comment(text, at[0]+len("#"), at[1]))
	}
	return comments
}

func parseYAML(text string) (fields []field, ok bool) {
	starts := []int{0} // of the lines
	for _, line := range lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	var visit func(key []string, node *yaml.Node)
	visit = func(key []string, node *yaml.Node) {
		switch node.Kind {
		case yaml.ScalarNode:
			f := placeYAML(text, starts, node)
			f.key, f.secret = key, len(key) == 0 // a file of bare text is not settings
			if f.secret {
				f.key = []string{""}
			}
			fields = append(fields, f)
		case yaml.AliasNode: // the value is written elsewhere, under another name
			if len(key) > 0 && node.Alias != nil && node.Alias.Kind == yaml.ScalarNode {
				fields = append(fields, field{key: key, value: node.Alias.Value})
			}
		case yaml.MappingNode:
			for pair := range slices.Chunk(node.Content, 2) {
				visit(append(slices.Clip(key), pair[0].Value), pair[1])
			}
		default:
			for _, item := range node.Content {
				visit(key, item)
			}
		}
	}
	if bounded.CheckYAML(text) != nil {
		return nil, false
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return append(fields, hashComments(text, fields)...), errors.Is(err, io.EOF)
		}
		visit(nil, &document)
	}
}

// placeYAML finds a value that is quoted, is a block of text, or is written plainly on one line.
func placeYAML(text string, starts []int, node *yaml.Node) field {
	if node.Line < 1 || node.Line >= len(starts) {
		return field{value: node.Value}
	}
	start, column := starts[node.Line-1], 1
	for offset := range text[start:starts[node.Line]] {
		if column == node.Column {
			if length := scalarLength(text[start+offset:], node.Value); length > 0 {
				return scalar(text, nil, node.Value, start+offset, start+offset+length)
			}
		}
		column++
	}
	return field{value: node.Value}
}

// scalarLength returns how many bytes at the start of text spell a YAML value, or 0 if it cannot tell.
func scalarLength(text, value string) int {
	if value == "" {
		return 0
	}
	if quoted := quotedYAML().FindString(text); quoted != "" {
		return len(quoted)
	}
	block := blockStart().FindStringSubmatch(text)
	if block == nil {
		if strings.HasPrefix(text, value) {
			return len(value)
		}
		return 0
	}
	if strings.TrimSpace(value) == "" { // the indented line is the next setting
		return 0
	}
	indentation := block[1]
	start, length := len(block[0])-len(indentation), 0
	for line := range strings.Lines(text[start:]) {
		if strings.TrimSpace(line) != "" {
			if !strings.HasPrefix(line, indentation) {
				break
			}
			length = start + len(strings.TrimRight(line, "\r\n"))
		}
		start += len(line)
	}
	return length
}

func parseBundler(text string) ([]field, bool) {
	fields, ok := parseYAML(text)
	for i, f := range fields {
		if len(f.key) > 0 && bundlerHost().MatchString(f.key[0]) && !bundlerSetting().MatchString(f.key[0]) {
			fields[i].secret = true
		}
	}
	return fields, ok
}

// parseComposer finds nothing in another file of that name, such as a translation.
func parseComposer(text string) (fields []field, ok bool) {
	root, err := bounded.ParseJSONC([]byte(text))
	if err != nil {
		return nil, !composerLogins().MatchString(text)
	}
	var visit func(key []string, value hujson.Value)
	visit = func(key []string, value hujson.Value) {
		switch inner := value.Value.(type) {
		case *hujson.Object:
			for _, member := range inner.Members {
				name, _ := member.Name.Value.(hujson.Literal)
				visit(append(slices.Clip(key), name.String()), member.Value)
			}
		case *hujson.Array:
			for _, item := range inner.Elements {
				visit(key, item)
			}
		case hujson.Literal:
			if len(key) > 1 && composerLogins().FindString(key[0]) == key[0] {
				f := scalar(text, key, inner.String(), value.StartOffset, value.EndOffset)
				f.secret = true
				fields = append(fields, f)
			}
		}
	}
	visit(nil, root)
	return fields, len(fields) == 0 || root.IsStandard() // Composer allows no comment, so none is searched
}
