package sign

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// ParseTrust reads the text of an allowed-signers file. Where ssh-keygen skips
// a line that it cannot read, this refuses the file and names the line.
func ParseTrust(text string) (Trust, error) {
	var trust Trust
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		signer, err := parseAllowed(line)
		if err != nil {
			return Trust{}, fmt.Errorf("line %d: %w", i+1, err)
		}
		trust.signers = append(trust.signers, signer)
	}
	return trust, nil
}

func parseAllowed(line string) (a allowed, err error) {
	var rest string
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		a.principals, rest, _ = strings.Cut(quoted, `"`)
	} else if end := strings.IndexAny(line, " \t"); end >= 0 {
		a.principals, rest = line[:end], line[end:]
	}
	var options []string
	a.key, _, options, _, err = ssh.ParseAuthorizedKey([]byte(rest))
	if err != nil {
		return a, errors.New("expected principals, any options, a key's type and the key")
	}
	a.namespaces = "*"
	seen := map[string]bool{}
	for _, option := range options {
		name, value, hasValue := strings.Cut(option, "=")
		name = strings.ToLower(name)
		if seen[name] {
			return a, fmt.Errorf("%s is given twice", name)
		}
		seen[name] = true
		if hasValue {
			if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
				return a, fmt.Errorf("the value of %q needs double quotes", name)
			}
			value = value[1 : len(value)-1]
		}
		switch {
		case name == "cert-authority" && !hasValue:
			a.authority = true
		case name == "namespaces" && hasValue:
			a.namespaces = value
		case name == "valid-after":
			a.after, err = parseTime(value)
		case name == "valid-before":
			a.before, err = parseTime(value)
		default:
			err = fmt.Errorf("unknown option %.60q", option)
		}
		if err != nil {
			return a, err
		}
	}
	return a, nil
}

func parseTime(value string) (time.Time, error) {
	const layout = "20060102150405"
	zone := time.Local
	digits := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(value), "Z"), "UTC")
	if len(digits) != len(value) {
		zone = time.UTC
	}
	if n := len(digits); n == 8 || n == 12 || n == 14 {
		if at, err := time.ParseInLocation(layout[:n], digits, zone); err == nil && at.Unix() > 0 {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.30q is not a time of the form YYYYMMDD[HHMM[SS]][Z]", value)
}

// matchList is OpenSSH's pattern list: some pattern matches, and none that begins with ! does.
func matchList(patterns, name string) (matched bool) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		if pattern, negated := strings.CutPrefix(pattern, "!"); match(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// match knows only * and ?, and unlike path.Match lets them stand for a slash.
func match(pattern, name string) bool {
	p := 0
	n := 0
	star := -1
	resume := 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, n
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == name[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
