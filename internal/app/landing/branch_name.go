package landing

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const branchLength = 48

// branchName makes a name from the first words of a subject, which clashes with none of the taken ones.
func branchName(subject, id string, taken []string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r), r == '\'', r == '’':
			return -1
		case r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(subject))
	var stem string
	for word := range strings.FieldsSeq(plain) {
		longer := strings.TrimPrefix(stem+"-"+word, "-")
		if len(longer) > branchLength {
			break
		}
		stem = longer
	}
	if !strings.Contains(stem, "-") { // one word says little, and could be taken for HEAD or a commit's id
		stem = strings.TrimPrefix(stem+"-change-"+id, "-")
	}
	name := stem
	clashes := func(other string) bool {
		top, _, _ := strings.Cut(other, "/")
		return strings.EqualFold(top, name)
	}
	for n := 2; slices.ContainsFunc(taken, clashes); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}
