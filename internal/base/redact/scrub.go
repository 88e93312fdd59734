package redact

import (
	"regexp"
	"strings"
	"sync"
)

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const quoted = `"(?:[^"\\]|\\[\s\S])*"|'[^']*'`

var (
	// A user alone, as in ssh://git@host, is a token only when it is long.
	userInfo = lazily(`://(?:[^/\s"'@:]*:[^/\s"']+|[^/\s"'@:]{20,})@`)
	// The start of an assignment in csh or fish; in Python or JSON; in sh, PowerShell, Nushell, cmd or an INI file.
	assignment = lazily(
		`(?:setenv|set(?:[ \t]+-[\w-]+)+)[ \t]+(\w+)[ \t]+|["'](\w+)["']\]?[ \t]*[=:,][ \t]*|(\w+)(?:=|[ \t]+=[ \t]*)`,
	)
	shellWord = lazily(`^(?:` + quoted + `|\$\([^)]*\)|\$\{[^}]*\}|\\[\s\S]|[^\s;&|"'()])+`)
	literal   = lazily(`^(?:` + quoted + `)`)
	variable  = lazily(`^"?\$\{?[A-Za-z_][\w.:]*(?:\[\w+\])?\}?"?$`)
	// Tokens that their issuers give a prefix, so that they can be told under any name.
	prefixedToken = lazily(
		`\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza|npm_|pypi-|hf_)[\w-]{16,}`,
	)
)

// WithoutLogins returns text without the users and passwords in its URLs.
func WithoutLogins(text string) string { return userInfo().ReplaceAllLiteralString(text, "://") }

// WithoutVendorTokens returns text without the tokens that their issuers give a prefix.
// Those have a digit or a capital, which npm_config_registry has not.
func WithoutVendorTokens(text string) string {
	return prefixedToken().ReplaceAllStringFunc(text, func(token string) string {
		if strings.ToLower(token) == token && !strings.ContainsAny(token, "0123456789") {
			return token
		}
		return ""
	})
}

// WithoutCredentials returns a script or a file of settings with an empty
// string for each credential that it assigns. Its syntax and its other settings stay.
func WithoutCredentials(text string) string {
	text = WithoutLogins(text)
	var out strings.Builder
	done := 0
	for _, at := range assignment().FindAllStringSubmatchIndex(text, -1) {
		if at[0] < done {
			continue
		}
		name, word := "", shellWord()
		for group := 2; group < len(at); group += 2 {
			if at[group] >= 0 {
				name = text[at[group]:at[group+1]]
			}
		}
		if at[4] >= 0 {
			word = literal()
		}
		value, empty := word.FindString(text[at[1]:]), `""`
		if strings.HasSuffix(text[:at[0]], `"`) { // the whole assignment is in quotes, as cmd has it
			value, _, _ = strings.Cut(value, `"`)
			empty = ""
		}
		rest, _, _ := strings.Cut(text[at[1]+len(value):], "\n")
		isProse := strings.Contains(text[at[0]:at[1]], " = ") && !literal().MatchString(value) &&
			strings.TrimSpace(rest) != ""
		if !isProse && isCredential(name, value) {
			out.WriteString(text[done:at[1]] + empty)
			done = at[1] + len(value)
		}
	}
	return out.String() + text[done:]
}

// isCredential takes the value as it is written, with its quotes.
func isCredential(name, written string) bool {
	value := strings.Trim(written, `"'`)
	if value == "" || variable().MatchString(written) {
		return false
	}
	return weigh(name) != ordinary && !isPath(value) || prefixedToken().MatchString(value) ||
		len(inAddress(name, value)) > 0
}
