package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// credentialSigns are in lower case. A line that has none of them is not searched for names, which keeps large files
// quick.
var credentialSigns = []string{
	"secret", "pass", "pw", "cred", "token", "key", "://", "auth", "bearer", "basic ", "admin", "root", "postgres",
	"sk-", "_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "akia", "aiza", "npm_",
	"pypi-", "hf_",
}

// valuePattern matches any quote that opens a value, with a prefix such as Python's b, and the value's first word.
const valuePattern = `(?:[bruf@]{0,2}(["'\x60]))?([^\s"'\x60,;]+)`

var (
	// settingForms each match a name, and then valuePattern.
	settingForms = []func(string) [][]int{
		indexesOf(`([\w.-]+)["']?\]?\s*(?:=>|:=|[:=])\s*` + valuePattern),
		indexesOf(`(\w+)(?::\s*[\w\[\].&]+|\s+string)\s*=\s*` + valuePattern), // with a type
		indexesOf(`\(\s*["']([A-Z0-9_]+)["']\s*,\s*(?:default\s*=\s*)?` + valuePattern),
		indexesOf(`(?:#define\s+|--|^\s*)(\w+)\s+(["'])([^\s"']+)`),
	}
	// certainName matches a name whose value is a credential, whatever it looks like.
	certainName = lazyregexp.New(`(?i:secret|passw(?:or)?d|passphrase|credentials?|token|` +
		`(?:api|access|private|secret)[_-]?key)$|(?i:(?:^|[_.-])(?:pass|pwd?|creds))$|[a-z](?:Pass|Pwd)$`)
	// spelledLogin matches the forms of a login that are no setting: an HTTP scheme, an XML element or attribute, a
	// user and a password as a pair, and a line of a netrc file.
	spelledLogin = lazyregexp.New(`(?i)authorization\W{1,6}(?:bearer|basic|token) +\w|["']bearer +[\w.~+/=-]+["']|` +
		`<[\w:-]*(?:password|secret|token|api-?key)>[^<$\s{]|(?:password|secret|token|api-?key)" +value="[^"${]|` +
		`auth\w*\s*[=(]\s*\(?\s*["'][^"']+["']\s*,\s*["'][^"']|` +
		`[(\[]\s*["'](?:admin|root|postgres)["']\s*,\s*["'][^"'\s]*\d[^"'\s]*["']\s*[)\]]|\blogin \S+ password \S`)
	// harmlessValue matches a switch, an absent value and a range of versions.
	harmlessValue = lazyregexp.New(`(?i)^(?:true|false|null|none|nil|[01]|[\^~][\d.]+|\d+\.\d+\.\d+|workspace:.*)$`)
	// hookAddress matches a webhook's URL, whose path is its credential.
	hookAddress = lazyregexp.New(`(?i)://[^\s"']*hook[^\s"']*[/=][a-z0-9_]{20,}`)
)

func indexesOf(expression string) func(string) [][]int {
	compiled := lazyregexp.New(expression)
	return func(line string) [][]int { return compiled().FindAllStringSubmatchIndex(line, -1) }
}

// HoldsCredential reports whether a file seems to have a private key, a login or a token in it. In source code, only
// what is in quotes counts. It errs towards yes.
func HoldsCredential(text string, isCode bool) bool {
	for line := range strings.Lines(text) {
		if holdsRandomValue(line) {
			return true
		}
		lower := strings.ToLower(line)
		if !slices.ContainsFunc(credentialSigns, func(sign string) bool { return strings.Contains(lower, sign) }) {
			continue
		}
		if strings.Contains(line, "PRIVATE KEY-----") || prefixedToken().MatchString(line) ||
			userInfo().MatchString(line) || spelledLogin().MatchString(line) || hookAddress().MatchString(line) ||
			setsCredential(line, isCode) {
			return true
		}
		// A string can have settings of its own, as a connection string or a URL's query has.
		for _, inner := range quotedText().FindAllString(line, -1) {
			for _, match := range innerSetting().FindAllStringSubmatch(inner, -1) {
				if isCredentialValue(match[1], match[2], isCode) {
					return true
				}
			}
		}
	}
	return false
}

func setsCredential(line string, isCode bool) bool {
	for _, form := range settingForms {
		for _, at := range form(line) {
			if isQuoted := at[4] >= 0; isCode && !isQuoted {
				continue
			}
			if isCredentialValue(line[at[2]:at[3]], line[at[6]:at[7]], isCode) {
				return true
			}
		}
	}
	return !isCode && slices.ContainsFunc(innerSetting().FindAllStringSubmatch(line, -1), func(match []string) bool {
		return isCredentialValue(match[1], match[2], false)
	})
}

func isCredentialValue(name, value string, isCode bool) bool {
	switch {
	case strings.EqualFold(name, value), strings.ContainsAny(value[:1], "${[<%"), harmlessValue().MatchString(value):
		return false
	case isCode && strings.EqualFold(name, "token"): // a parser has short ones
		return long(value)
	case certainName().MatchString(name):
		return true
	}
	return weigh(name) != ordinary && long(value) && strings.ContainsFunc(value, unicode.IsDigit) && !isPath(value)
}

// maxRandomLength is the most characters of a key. A longer run of letters and digits is encoded data.
const maxRandomLength = 100

// holdsRandomValue reports whether a line has a key under any name: a whole value, or a part of a URL, whose
// characters keep changing between capitals, small letters and digits. A hash in hexadecimal is none.
func holdsRandomValue(line string) bool {
	for start := 0; start < len(line); start++ {
		end := start
		for end < len(line) && classOf(line[end]) != 0 {
			end++
		}
		if length := end - start; length >= randomLength && length <= maxRandomLength && start > 0 {
			opens := strings.IndexByte(`"'= `, line[start-1]) >= 0 ||
				line[start-1] == '/' && strings.Contains(line[max(0, start-200):start], "://")
			closes := end == len(line) || strings.IndexByte("\"'&\r\n", line[end]) >= 0
			if opens && closes && isJumbled(line[start:end]) {
				return true
			}
		}
		start = end
	}
	return false
}

// The classes of character, as bits.
const (
	smallLetter = 1 << iota
	capitalLetter
	digit
)

func classOf(c byte) int {
	switch {
	case 'a' <= c && c <= 'z':
		return smallLetter
	case 'A' <= c && c <= 'Z':
		return capitalLetter
	case '0' <= c && c <= '9':
		return digit
	}
	return 0
}

func isJumbled(word string) bool {
	seen, changes := classOf(word[0]), 0
	for i := 1; i < len(word); i++ {
		seen |= classOf(word[i])
		if classOf(word[i]) != classOf(word[i-1]) {
			changes++
		}
	}
	return seen == smallLetter|capitalLetter|digit && 2*changes > len(word)
}
