package memory

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

// MaxText bounds one fact, in bytes.
const MaxText = 500

// errSecret refuses a fact without repeating any of it.
var errSecret = errors.New(
	"the fact looks as if it holds a secret, so it was not stored; say where the value is kept, and not what it is",
)

// Clean returns text as the one visible line that may be stored, or refuses it.
func Clean(text string, known *redact.Redactor) (string, error) {
	line := strings.Join(strings.Fields(strings.Map(dropInvisible, safetext.Text(text))), " ")
	switch {
	case line == "":
		return "", errors.New("the fact is empty")
	case len(line) > MaxText:
		return "", fmt.Errorf("a fact has at most %d bytes, and this has %d", MaxText, len(line))
	case known.String(text) != text, known.String(line) != line, secretShaped(line):
		return "", errSecret
	}
	return line, nil
}

// dropInvisible removes what a model would read and the approving person would
// not see. Joiners, directional marks and the emoji selector stay: ordinary writing needs them.
func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		(r < '\u200c' || r > '\u200f') &&
		r != '\ufe0f' {
		return -1
	}
	return r
}

type shapes struct{ issued, assigned, long *regexp.Regexp }

var secretShapes = sync.OnceValue(func() shapes {
	return shapes{
		issued: regexp.MustCompile(
			`-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-1|://[^\s/:@]*:[^\s/@$<{*][^\s/@]*@|hooks\.slack\.com/services/\w|` +
				`\b(A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30}|eyJ[\w-]{8,}\.[\w-]{8,}\.|(gh[pousr]|npm|hf|[sr]k_(live|test))_[A-Za-z0-9]{16}|github_pat_\w{16}|(sk|xai|glpat|xox[a-z])-[\w-]{20})`,
		),
		assigned: regexp.MustCompile(
			`(?i)(?:(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_ -]?key)["']?\s*(?:[:=]|\bis\b)|\bbearer\b)\s*["'` + "`" + `]?([^\s"'` + "`" + `,;]{6,})`,
		),
		long: regexp.MustCompile(`[A-Za-z0-9+/_-]{32,}`),
	}
})

// secretShaped finds the forms that issuers give their keys, a value given to a
// secret's name, and long random strings.
func secretShaped(line string) bool {
	shapes := secretShapes()
	return shapes.issued.MatchString(line) ||
		slices.ContainsFunc(
			shapes.assigned.FindAllStringSubmatch(line, -1),
			func(match []string) bool { return literal(match[0], match[1]) },
		) ||
		slices.ContainsFunc(shapes.long.FindAllString(line, -1), random)
}

// literal tells a value from prose about one, a placeholder or a path.
func literal(assignment, value string) bool {
	if strings.ContainsAny(value[:1], "$<{*/~.") {
		return false
	}
	return strings.Contains(assignment, "=") || strings.ContainsAny(value, "0123456789")
}

// random reports whether word mixes cases and digits more often than names and
// paths do. A commit's id, having one case, is not random in this sense.
func random(word string) bool {
	var upper, lower, digits, changes int
	var last *int
	for _, r := range word {
		class := &lower
		switch {
		case unicode.IsUpper(r):
			class = &upper
		case unicode.IsDigit(r):
			class = &digits
		}
		*class++
		if class != last {
			changes++
		}
		last = class
	}
	return min(upper, lower) >= len(word)/6 && digits > 0 && changes*5 >= len(word)*2
}
