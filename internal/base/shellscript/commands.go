package shellscript

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Commands returns the words of each simple command in text, at any depth and
// without their quotes. A variable stands as $NAME, and any other expansion as
// $_. If text cannot be parsed, whole is false, and the commands are those of
// the lines that can.
func Commands(text string) (commands [][]string, whole bool) {
	text = normalize(text)
	if file, err := parse(text); err == nil {
		return commandsIn(file), true
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if file, err := parse(line); err == nil {
			commands = append(commands, commandsIn(file)...)
		}
	}
	return commands, false
}

func commandsIn(file *syntax.File) (commands [][]string) {
	for _, call := range find[*syntax.CallExpr](file) {
		var words []string
		for _, arg := range call.Args {
			if word := unquote(arg.Parts); word != "" {
				words = append(words, word)
			}
		}
		if len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

func unquote(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescape(part.Value))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquote(part.Parts))
		case *syntax.ParamExp:
			word.WriteString("$")
			if part.Param != nil {
				word.WriteString(part.Param.Value)
			}
		default:
			word.WriteString("$_")
		}
	}
	return word.String()
}

func unescape(text string) string {
	pieces := strings.Split(text, `\\`)
	for i, piece := range pieces {
		pieces[i] = strings.ReplaceAll(piece, `\`, "")
	}
	return strings.Join(pieces, `\`)
}
