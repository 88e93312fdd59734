package landing

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A bodyPart is one subject of a pull request's body.
type bodyPart struct {
	// heading is used when the template has no place for the part.
	heading string
	// words are those by which a template's heading asks for the part.
	words []string
	text  string
}

var (
	frontMatter = lazyregexp.New(`(?s)\A---\n\w+:.*?\n---\n`)
	// A heading takes along the comments that explain it. Other comments and code are matched only to pass over them.
	templateHeading = lazyregexp.New("(?ms)<!--.*?-->|^```.*?^```|" +
		`^(#{1,6}[ \t][^\n<]*|\*\*[^\n*]+\*\*:?[ \t]*$)(?:\s*<!--.*?-->)*[^\n]*`)
	nonLetters = lazyregexp.New(`\PL+`)
)

// fillTemplate puts each part below the template's first heading that asks for it, and keeps all of the template.
// The first part is the description: it gets a heading only if no other part wants that, and else comes first.
func fillTemplate(template string, parts []bodyPart) string {
	template = strings.ReplaceAll(strings.TrimPrefix(template, "\ufeff"), "\r\n", "\n")
	template = frontMatter().ReplaceAllString(template, "")
	placed := make([]bool, len(parts))
	var blocks []string
	done := 0
	for _, match := range templateHeading().FindAllStringSubmatchIndex(template, -1) {
		if match[2] < 0 {
			continue
		}
		i := partFor(template[match[2]:match[3]], parts)
		if i < 0 || placed[i] {
			continue
		}
		blocks = append(blocks, template[done:match[1]], parts[i].text)
		placed[i], done = true, match[1]
	}
	blocks = append(blocks, template[done:])
	for i, part := range parts {
		switch {
		case placed[i], part.text == "":
		case i == 0:
			blocks = slices.Insert(blocks, 0, part.text)
		default:
			blocks = append(blocks, part.heading, part.text)
		}
	}
	var body []string
	for _, block := range blocks {
		if block = strings.Trim(block, "\n"); block != "" {
			body = append(body, block)
		}
	}
	return strings.Join(body, "\n\n") + "\n"
}

// partFor returns the index of the last part that a heading asks for, or -1.
func partFor(heading string, parts []bodyPart) int {
	words := nonLetters().Split(strings.ToLower(heading), -1)
	if slices.ContainsFunc([]string{"checklist", "type", "types", "kind", "breaking"}, among(words)) {
		return -1
	}
	for i, part := range slices.Backward(parts) {
		if slices.ContainsFunc(part.words, among(words)) {
			return i
		}
	}
	return -1
}

func among(words []string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}
