package config

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A mistake is why a pattern cannot mean what its author meant, and what to do about it.
type mistake struct{ problem, advice string }

func rewrite(problem, instead string) *mistake {
	return &mistake{problem: problem, advice: fmt.Sprintf("write %.100q", instead)}
}

const onePerLine = "give each path a pattern of its own"

var (
	// An escape or a bracket says that the author knows what the character means.
	deliberate      = lazyregexp.New(`\\[^\pL\pN._*\\/]|\[[^\]/ ]+\]|(^|/)\\\*`)
	braceGroup      = lazyregexp.New(`\{[^{}]*\}`)
	trailingComment = lazyregexp.New(`\s+(#|//|;\s|--\s).*`)
	outsidePath     = lazyregexp.New(`^(~\w*/|\$\{?[A-Z_]+\}?/|%\w+%|[A-Za-z]:[/\\])`)
	severalPaths    = lazyregexp.New(`[;|]|\t|/ +\S|\S +\.?/|^\S*\*\S* +\S*\*|\.\w+ +\S+\.\w+$`)
	// Version control and coverage tools really name files like this.
	commaSuffix = lazyregexp.New(`^\*(\.\w+)?,(v|cover)$`)
)

// findMistake looks for syntax that belongs to another format: Windows paths, the
// shell, YAML, CSV or regular expressions. It returns nil if there is none.
func findMistake(pattern string) *mistake {
	if !strings.ContainsFunc(pattern, func(r rune) bool { return !isOrdinary(r) }) {
		return nil
	}
	bare := deliberate().ReplaceAllString(pattern, "_")
	const quotes = "\"'`“”‘’"
	switch {
	case strings.ContainsFunc(pattern, isInvisible):
		visible := strings.Map(func(r rune) rune {
			switch {
			case !isInvisible(r):
				return r
			case unicode.IsSpace(r):
				return ' '
			}
			return -1
		}, pattern)
		return rewrite("holds an invisible character", strings.TrimSpace(visible))
	case strings.TrimSpace(bare) != bare:
		return rewrite("starts or ends with white space, which counts as part of the name", strings.TrimSpace(pattern))
	case strings.HasPrefix(bare, "- "), strings.HasPrefix(bare, "* "), strings.HasPrefix(bare, "+ "):
		return rewrite(
			"starts like an item of a list, which counts as part of the name",
			strings.TrimSpace(pattern[2:]),
		)
	case strings.HasPrefix(bare, "// "), strings.HasPrefix(bare, "; "):
		return &mistake{problem: "looks like a comment", advice: "start a comment with #"}
	case trailingComment().MatchString(bare):
		return rewrite(
			"ends in a comment, which counts as part of the name",
			trailingComment().ReplaceAllString(pattern, ""),
		)
	case strings.TrimLeft(bare, quotes) != bare:
		return rewrite("has quotes, which count as part of the name", strings.Trim(pattern, quotes+","))
	case outsidePath().MatchString(bare):
		return &mistake{problem: "names a path of the machine", advice: "write the path from the repository's root"}
	case strings.HasPrefix(bare, "^"),
		strings.HasSuffix(bare, "$"),
		strings.Contains(bare, `*\.`),
		strings.Contains(bare, `+\.`):
		return &mistake{
			problem: "looks like a regular expression",
			advice:  `write a pattern such as "private/" or "**/*.csv"`,
		}
	case strings.Contains(bare, `\`):
		slashed := strings.ReplaceAll(strings.ReplaceAll(pattern, `\\`, "/"), `\`, "/")
		return rewrite("has a backslash, which does not separate folders", strings.TrimPrefix(slashed, "."))
	case strings.HasSuffix(bare, ":"), strings.Contains(bare, ": "):
		return &mistake{problem: "looks like a setting", advice: "write only the path"}
	case strings.Contains(braceGroup().ReplaceAllString(bare, "_"), ",") && !commaSuffix().MatchString(bare):
		return &mistake{
			problem: "has a comma, which separates nothing",
			advice:  onePerLine + `, or write \, for a comma in a name`,
		}
	case severalPaths().MatchString(bare):
		return &mistake{
			problem: "looks like several paths",
			advice:  onePerLine + `, or put \ before the space or the mark`,
		}
	}
	return nil
}

// isOrdinary reports whether r is part of no mistake. Most patterns have only such
// characters, so the regular expressions are seldom compiled.
func isOrdinary(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/.*_-?[]@", r)
}

func isInvisible(r rune) bool {
	const joiner, nonJoiner = '\u200d', '\u200c' // parts of emoji and of Persian words
	return r > unicode.MaxASCII && r != joiner && r != nonJoiner && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}
