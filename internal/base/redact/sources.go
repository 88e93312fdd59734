package redact

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
)

// guessedLength is the fewest characters of a value that is only presumed secret.
const guessedLength = 12

// secretName matches a word anywhere in a name where it is unmistakable, and as
// a whole part otherwise: GIT_AUTHOR_NAME and KEYBOARD_LAYOUT are no secrets.
var secretName = lazyregexp.New(`(?i)secret|token($|[^i])|passw|passphrase|credential|(api|access|private)key|` +
	`(^|_)(keys?|pass|pwd|pat|auth|authorization|bearer|cookie|dsn|jwt|webhook)($|[_0-9])`)

// Declared returns the secrets among the named variables: values of 12 or more
// characters under a secret-like name, and passwords of that length in a URL
// under any name.
func Declared(host proc.Env, names []string) (secrets []string) {
	for _, name := range names {
		value := host.Get(name)
		if secretName().MatchString(name) && long(value) {
			secrets = append(secrets, value)
		}
		if address, err := url.Parse(value); err == nil {
			if password, _ := address.User.Password(); long(password) {
				secrets = append(secrets, password)
			}
		}
	}
	return secrets
}

// Lines returns what to redact for a withheld file: each line of 12 or more
// characters, each value of that length, and the shorter passwords.
func Lines(content []byte) (secrets []string) {
	seen := map[string]bool{}
	add := func(values ...string) {
		for _, value := range values {
			if !seen[value] {
				secrets, seen[value] = append(secrets, value), true
			}
		}
	}
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		line = strings.TrimSpace(line)
		if long(line) {
			add(line)
		}
		if i := strings.IndexAny(line, "=:"); i >= 0 {
			if value := strings.Trim(line[i+1:], " \t\"',;"); long(value) {
				add(value)
			}
		}
		add(valuesIn(line)...)
	}
	return secrets
}

// Assigned returns the secrets among the settings of a file such as .env, by the rules of Declared.
func Assigned(content []byte) (secrets []string) {
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		if i := strings.IndexAny(line, "=:"); i >= 0 {
			const around = " \t\r\n\"',;"
			name, value := strings.Trim(line[:i], around), strings.Trim(line[i+1:], around)
			name = strings.TrimPrefix(name, "export ")
			secrets = append(secrets, Declared(proc.Env{name + "=" + value}, []string{name})...)
		}
	}
	return secrets
}

func long(s string) bool { return utf8.RuneCountInString(s) >= guessedLength }
