package mcpclient

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
)

var (
	// tokenShape is a long word with several digits, which is taken for a credential whatever it is called.
	tokenShape = lazyregexp.New(`^[\w=+-]{20,}$`)
	someDigits = lazyregexp.New(`\d.*\d.*\d`)
	// identifier ends the name of a value that may look like a token, and that a tool's arguments need.
	identifier = lazyregexp.New(`(?i)(id|ref|name|version|model|project|workspace|account)$`)
)

// Secrets lists the credentials among the server's settings. No CLI marks them, so it goes by names and shapes.
func (s Server) Secrets() (secrets []string) {
	settings := slices.Concat(s.expanded, pairs(s.env), pairs(s.headers), inURL(s.url))
	for i, arg := range s.args {
		settings = append(settings, "ARGUMENT_NAME="+arg) // for a vendor's token or a password in a URL
		settings = append(settings, inURL(arg)...)
		if name, value, isHeader := strings.Cut(arg, ":"); isHeader && redact.NamesSecret(name) {
			settings = append(settings, name+"="+value)
		}
		if strings.Contains(arg, "=") {
			settings = append(settings, arg)
		} else if i > 0 && strings.HasPrefix(s.args[i-1], "--") {
			settings = append(settings, s.args[i-1]+"="+arg)
		}
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		value = strings.TrimSpace(value)
		secrets = append(secrets, redact.Environment(proc.Env{setting})...)
		scheme, token, hasScheme := strings.Cut(value, " ")
		switch {
		case strings.HasSuffix(strings.ToLower(name), "authorization"):
			if !hasScheme {
				token = value
			}
			secrets = append(secrets, token)
			if login, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
				if _, password, _ := strings.Cut(string(login), ":"); distinctive(password) {
					secrets = append(secrets, password)
				}
			}
		case tokenShape().MatchString(value) && someDigits().MatchString(value) && !identifier().MatchString(name),
			redact.NamesSecret(name) && distinctive(value) && !strings.ContainsAny(value, "/$ "):
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// distinctive reports whether a value can be redacted without garbling ordinary text, as
// the password `postgres` of a development database could not.
func distinctive(value string) bool {
	const longWord = 12
	return len(value) >= longWord || len(value) >= redact.MinLength && strings.ContainsAny(value, "0123456789")
}

// inURL returns the parts of an address that may be credentials, as NAME=value.
func inURL(text string) (settings []string) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return nil
	}
	if password, set := address.User.Password(); set {
		settings = append(settings, "PASSWORD="+password)
	}
	for part := range strings.SplitSeq(address.Path, "/") {
		settings = append(settings, "PART="+part)
	}
	for name, values := range address.Query() {
		settings = append(settings, name+"="+values[0])
	}
	return settings
}
