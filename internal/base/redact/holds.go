package redact

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// credentialSigns are in lower case. A line that has none of them is not searched, which keeps large files quick.
var credentialSigns = []string{
	"secret", "passw", "passphrase", "credential", "token", "key", "://",
	"sk-", "_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "akia", "aiza", "npm_",
	"pypi-", "hf_",
}

// credentialSetting matches a name for a credential, any quote that opens its value, and the value.
var credentialSetting = lazyregexp.New(`(?i)([\w-]*(?:secret|passw(?:or)?d|passphrase|credentials?|token|` +
	`(?:api|access|private|secret)[_-]?key))["']?\]?\s*(?:=>|:=|[:=])\s*(["']?)([^\s"',;]+)`)

// HoldsCredential reports whether a file seems to have a private key, a login or a token in it. In source code, only
// a quoted value counts. It errs towards yes.
func HoldsCredential(text string, isCode bool) bool {
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if !slices.ContainsFunc(credentialSigns, func(sign string) bool { return strings.Contains(lower, sign) }) {
			continue
		}
		if strings.Contains(line, "PRIVATE KEY-----") || prefixedToken().MatchString(line) ||
			userInfo().MatchString(line) {
			return true
		}
		for _, match := range credentialSetting().FindAllStringSubmatch(line, -1) {
			name, quote, value := match[1], match[2], match[3]
			switch {
			case isCode && quote == "", strings.EqualFold(name, value), strings.ContainsAny(value[:1], "${[<"):
			case isCode && strings.EqualFold(name, "token") && !long(value): // as a parser has them
			default:
				return true
			}
		}
	}
	return false
}
