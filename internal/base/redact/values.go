package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// This file finds the values in a withheld file. It reads no format in particular, since such a file may have any
// format, may be broken on purpose, and may have one format inside the strings of another.

var (
	quotedText = lazyregexp.New(quoted)
	// innerSetting matches a name and a value with no space between, as a connection string or a URL's query has.
	innerSetting = lazyregexp.New(`([\w.-]+)=([^\s"'\x60,;&]+)`)
	// anySetting matches a name, and a value that is quoted or runs to the next separator.
	anySetting = lazyregexp.New(`([\w.-]+)["']?\s*(?:=>|[:=>])\s*(` + quoted + `|[^\s"',;&<{}\[\]]+)`)
	// urlLogin matches the user and the password of a URL.
	urlLogin = lazyregexp.New(`://([^/\s"'@:]*)(?::([^\s"']+))?@`)
)

// stockPasswords are ordinary words too, and redacting them would garble all that a check prints.
var stockPasswords = strings.Fields(`password postgres postgresql mysql secret example default testing localhost
	changeme required optional disabled enabled undefined string database development production`)

// valuesIn returns what to redact among the values of one line.
func valuesIn(line string) (secrets []string) {
	add := func(value string) {
		if value = strings.TrimSpace(value); long(value) {
			secrets = append(secrets, value)
		}
	}
	for _, at := range quotedText().FindAllStringIndex(line, -1) {
		if isName := strings.HasPrefix(line[at[1]:], ":"); isName && !hasDigit(line[at[0]:at[1]]) {
			continue
		}
		add(line[at[0]+1 : at[1]-1])
		text := unquoted(line[at[0]:at[1]])
		add(text)
		if strings.ContainsAny(text, "\n\"") { // a key or a document inside a string
			for inner := range strings.Lines(text) {
				add(inner)
				secrets = append(secrets, valuesIn(inner)...)
			}
		}
	}
	settings := slices.Concat(
		anySetting().FindAllStringSubmatch(line, -1),
		innerSetting().FindAllStringSubmatch(line, -1),
	)
	for _, match := range settings {
		name, value := match[1], unquoted(match[2])
		if !strings.HasPrefix(value, "//") { // or the name is a URL's scheme
			add(value)
		}
		if certainName().MatchString(name) || weigh(name) != ordinary {
			secrets = append(secrets, shortSecret(value)...)
		}
	}
	for _, match := range urlLogin().FindAllStringSubmatch(line, -1) {
		add(match[1])
		decoded, _ := url.PathUnescape(match[2]) // what cannot be decoded is still known as it is written
		for _, password := range []string{match[2], decoded} {
			add(password)
			secrets = append(secrets, shortSecret(password)...)
		}
	}
	// These are the items of lists and tables, and the values before a comment.
	for item := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",[]{}<>#|\t", r) }) {
		if _, value, found := strings.Cut(item, ": "); found {
			item = value
		}
		if item = strings.TrimPrefix(
			strings.TrimSpace(item),
			"- ",
		); item != line &&
			!strings.ContainsAny(item, `"'=:`) {
			add(item)
		}
	}
	endsWord := func(r rune) bool { return strings.ContainsRune(" \t\"',;:=@/&?", r) }
	for word := range strings.FieldsFuncSeq(line, endsWord) {
		if hasDigit(word) && strings.ContainsFunc(word, unicode.IsLetter) {
			add(word)
		}
	}
	return secrets
}

// shortSecret returns the spellings to redact of a password that is not long. One under MinLength can be found only
// with the quotes that a program prints around it.
func shortSecret(value string) []string {
	switch {
	case long(value), slices.Contains(stockPasswords, strings.ToLower(value)), strings.HasPrefix(value, "$"):
		return nil
	case len(value) >= MinLength:
		return []string{value}
	case len(value)+len(`""`) >= MinLength:
		return []string{`"` + value + `"`, "'" + value + "'", ":" + value + "@"}
	}
	return nil
}

// unquoted returns a value without its quotes and JSON's escapes.
func unquoted(value string) string {
	if value[0] != '"' && value[0] != '\'' {
		return value
	}
	var text string
	if utf8.ValidString(value) && json.Unmarshal([]byte(value), &text) == nil {
		return text
	}
	return value[1 : len(value)-1]
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
