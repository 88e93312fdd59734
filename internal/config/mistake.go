package config

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A mistake is why a pattern cannot mean what its author meant, and what to do about it.
type mistake struct{ problem, advice string }

func rewrite(problem, instead string) *mistake {
	return &mistake{problem: problem, advice: fmt.Sprintf("write %.100q", instead)}
}

const onePerLine = "give each path a pattern of its own"

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// An escape or a bracket says that the author knows what the character means.
	deliberate      = lazyRegexp(`\\[^\pL\pN._*\\/]|\[[^\]/ ]+\]|(^|/)\\\*`)
	braceGroup      = lazyRegexp(`\{[^{}]*\}`)
	trailingComment = lazyRegexp(`\s+(#|//|;\s|--\s).*`)
	outsidePath     = lazyRegexp(`^(~\w*/|\$\{?[A-Z_]+\}?/|%\w+%|[A-Za-z]:[/\\])`)
	severalPaths    = lazyRegexp(`[;|]|\t|/ +\S|\S +\.?/|^\S*\*\S* +\S*\*|\.\w+ +\S+\.\w+$`)
	// Version control and coverage tools really name files like this.
	commaSuffix = lazyRegexp(`^\*(\.\w+)?,(v|cover)$`)
)

// findMistake looks for the habits of other formats that no list of patterns
// shares: those of Windows, the shell, YAML, CSV and regular expressions.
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

// isOrdinary spares nearly every pattern the regular expressions.
func isOrdinary(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/.*_-?[]@", r)
}

func isInvisible(r rune) bool {
	const joiner, nonJoiner = '\u200d', '\u200c' // parts of emoji and of Persian words
	return r > unicode.MaxASCII && r != joiner && r != nonJoiner && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}
