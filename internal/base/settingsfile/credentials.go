package settingsfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/redact"
)

// removedComment stands for a comment that may have held a credential.
const removedComment = " (hidden by landrail)"

// randomLength is the fewest characters of a word that is taken for a token by its shape alone.
const randomLength = 20

var (
	wordStart = lazyregexp.New(`([a-z0-9])([A-Z])`)
	// harmless values stay under any name: switches, versions, and references to variables.
	harmless = lazyregexp.New(`^(?i:|true|false|null|[\^~]?\d+(\.\d+)+([.-][a-z]+[.-]?\d*)?|` +
		`((Bearer|Basic) )?(` + reference + `:?)+)$`)
	references = lazyregexp.New(reference)
	// packageTables have the names of packages and commands for keys, and jsonwebtoken is no token.
	packageTables = lazyregexp.New(`(?i)^(packageExtensions|patch|alias|catalogs?|.*dependencies|.*-package)$`)
	digestName    = lazyregexp.New(`(?i)(checksum|commit|digest|hash|rev|revision|sha\d*|version|[a-z_.-]id)$`)

	address     = lazyregexp.New(`(?i)(\b[a-z][a-z0-9+.-]*\\?:)?\\?/\\?/[^\s"'<>]+`)
	wholeURL    = lazyregexp.New(`(?i)^([a-z][a-z0-9+.-]*://\S+\s*)+$`)
	login       = lazyregexp.New(`^([^/]*/\\?/)([^@/]*:[^@]*|[^/]*)@([^@/]*@)*`)
	bareLogin   = lazyregexp.New(`^[^\s/]+@`)
	assignment  = lazyregexp.New(`([\w.-]+)=("[^"\n]*"|'[^'\n]*'|[^\s&;"'\\]+)`)
	header      = lazyregexp.New(`\b(Bearer|Basic) +[\w.+/=~-]+`)
	word        = lazyregexp.New(`[A-Za-z0-9_+=-]+`)
	token       = lazyregexp.New(`^[\w+/=.-]+$`)
	commitID    = lazyregexp.New(`^[0-9a-f]{40}$`)
	uuid        = lazyregexp.New(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	commentHint = lazyregexp.New(`(?i)token|passw|passphrase|secret|credential|api.?key|bearer|` +
		`(auth|authident|key|pass|pwd|login|BUNDLE_\w+__\w+)["']?\s*[=:>]|\S+:\S+@`)
)

// reference is how npm, Yarn, Maven, Bun and NuGet name a variable. A default value is no part of one.
const reference = `\$\{[\w.]+(\?|:?-)?\}|\$[A-Z_][A-Z0-9_]*|%[A-Z_][A-Z0-9_]{2,}%`

// withoutCredentials returns f's value less any credential, or "" if all of it is one.
func (f field) withoutCredentials() string {
	value := strings.TrimSpace(f.value)
	if len(f.key) == 0 {
		if commentHint().MatchString(value) || withoutTokens(value) != value || hasRandomWord(value) {
			return ""
		}
		return f.value
	}
	name := f.key[len(f.key)-1]
	switch {
	case harmless().MatchString(value):
		return f.value
	case wholeURL().MatchString(value):
	case f.secret,
		slices.ContainsFunc(f.key, namesSecret) && !slices.ContainsFunc(f.key, packageTables().MatchString),
		token().MatchString(value) && hasRandomWord(value) && !digestName().MatchString(name):
		return ""
	case strings.Contains(strings.ToLower(name), "proxy"): // which may be given without a scheme
		return withoutAssignments(bareLogin().ReplaceAllString(f.value, ""))
	}
	return withoutAssignments(f.value)
}

// namesSecret reports whether a setting's name says that its value is a credential.
func namesSecret(name string) bool {
	name = strings.ToLower(wordStart().ReplaceAllString(name, "${1}_$2"))
	switch {
	case strings.HasSuffix(name, "providers"), strings.Contains(name, "/"): // Cargo's helpers; a registry's address
		return false
	case name == "sig", name == "otp", name == "apikeys", strings.HasSuffix(name, "login"):
		return true
	}
	return redact.NamesSecret(name)
}

// withoutAssignments empties the credentials inside a value, such as -Dpassword=x and ?token=x.
func withoutAssignments(value string) string {
	value = assignment().ReplaceAllStringFunc(value, func(pair string) string {
		name, given, _ := strings.Cut(pair, "=")
		if namesSecret(strings.TrimPrefix(name, "-D")) && !harmless().MatchString(strings.Trim(given, `"'`)) {
			return name + "="
		}
		return pair
	})
	return withoutTokens(header().ReplaceAllString(value, "$1"))
}

// withoutTokens removes what is a credential wherever it stands: a vendor's token, the
// login in an address, and the random part of an address, which some registries take for a login.
func withoutTokens(text string) string {
	return address().ReplaceAllStringFunc(redact.WithoutVendorTokens(text), func(url string) string {
		if found := login().FindStringSubmatch(url); found != nil && isSecretLogin(found[0][len(found[1]):]) {
			url = found[1] + url[len(found[0]):]
		}
		return word().ReplaceAllStringFunc(url, func(part string) string {
			// In a key of npm's, the value follows the address.
			name, value, assigns := strings.Cut(part, "=")
			switch {
			case isRandom(name) && !commitID().MatchString(name):
				name = "hidden"
			case assigns && isRandom(value) && !commitID().MatchString(value):
				value = ""
			}
			if assigns {
				return name + "=" + value
			}
			return name
		})
	})
}

// isSecretLogin takes the part of an address up to and with the @.
func isSecretLogin(login string) bool {
	login = strings.TrimSuffix(login, "@")
	user, password, hasPassword := strings.Cut(login, ":")
	if hasPassword && password != "" {
		isPort := strings.Contains(password, "/") && strings.Trim(strings.Split(password, "/")[0], "0123456789") == ""
		return !isPort && (references().ReplaceAllString(password, "") != "" || hasRandomWord(user))
	}
	return user != "git" && references().ReplaceAllString(user, "") != ""
}

func hasRandomWord(text string) bool {
	return slices.ContainsFunc(word().FindAllString(text, -1), isRandom)
}

// isRandom tells a token from a long name by how often it changes between letters and digits, or cases.
func isRandom(word string) bool {
	if len(word) < randomLength {
		return false
	}
	kind := func(c byte) int {
		return slices.IndexFunc([]func(rune) bool{unicode.IsDigit, unicode.IsUpper, unicode.IsLower},
			func(is func(rune) bool) bool { return is(rune(c)) })
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		// A capital before small letters only starts a word.
		if was, is := kind(word[i-1]), kind(word[i]); was >= 0 && is >= 0 && was != is && (was != 1 || is != 2) {
			changes++
		}
	}
	return uuid().MatchString(word) || changes*4 > len(word)
}
