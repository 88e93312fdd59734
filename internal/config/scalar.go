package config

import (
	"fmt"
	"math"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
)

// argument parses any scalar as it was written: 4.10 is "4.10" and true is "true".
func argument(v value) (string, error) {
	switch {
	case v.Kind != yaml.ScalarNode:
		return "", v.expected(`text (in quotes, if it starts with [ or { or holds ": ")`)
	case v.null() && v.Value != "~":
		return "", v.expected("text")
	}
	return v.Value, v.locate(safetext.Check(v.Value)) // An escape can spell a control character.
}

// script parses text that is not blank.
func script(v value) (string, error) {
	s, err := argument(v)
	if err == nil && (v.null() || strings.TrimSpace(s) == "") {
		return "", v.expected("text")
	}
	return s, err
}

// line parses one line of text that is not blank.
func line(v value) (string, error) {
	s, err := script(v)
	if strings.Contains(s, "\n") {
		return "", v.expected("one line")
	}
	return s, err
}

// checked returns a parser for a line that check accepts.
func checked(check func(string) error) parser[string] {
	return func(v value) (string, error) {
		s, err := line(v)
		if err != nil {
			return "", err
		}
		return s, v.locate(check(s))
	}
}

func oneOf(choices ...string) parser[string] {
	return func(v value) (string, error) {
		if v.Kind != yaml.ScalarNode || !slices.Contains(choices, v.Value) {
			return "", v.expected("one of " + strings.Join(choices, ", "))
		}
		return v.Value, nil
	}
}

func boolean(v value) (bool, error) {
	if v.Tag != "!!bool" {
		return false, v.expected("true or false")
	}
	return strings.EqualFold(v.Value, "true"), nil
}

func atLeast(least int) parser[int] {
	return func(v value) (int, error) {
		n, err := strconv.Atoi(v.Value)
		if err != nil || v.Style != 0 || n < least {
			return 0, v.expected(fmt.Sprintf("a whole number, %d or more", least))
		}
		return n, nil
	}
}

func dollars(v value) (float64, error) {
	n, err := strconv.ParseFloat(v.Value, 64)
	if err != nil || v.Style != 0 || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, v.expected("a number of dollars, such as 2.50")
	}
	return n, nil
}

func ceiling(v value) (float64, error) {
	n, err := dollars(v)
	if err == nil && n == 0 {
		return 0, v.expected("more than 0 dollars")
	}
	return n, err
}

func duration(v value) (Duration, error) {
	d, err := time.ParseDuration(v.Value)
	if err != nil || d <= 0 {
		return 0, v.expected("a time above zero with its unit, such as 90s, 60m or 1h30m")
	}
	return Duration(d), nil
}

var (
	variableName = lazyregexp.New(`^[A-Za-z_][A-Za-z0-9_]*$`)
	fileSafeName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
)

// variable keeps the value out of its error: it may be a key, pasted by mistake.
func variable(v value) (string, error) {
	if v.null() || !variableName().MatchString(v.Value) {
		return "", v.errorf("expected the name of an environment variable, such as ACME_REGION, without $ or a value")
	}
	return v.Value, nil
}

func agentName(v value) (string, error) {
	if v.null() || !fileSafeName().MatchString(v.Value) {
		return "", v.expected("an agent's name: a letter or digit, then up to 63 of those or . _ -")
	}
	return v.Value, nil
}

// baseURL keeps the value out of its error: it may hold a password. The one query that it takes is Azure's.
func baseURL(v value) (string, error) {
	_, hostErr := netaddr.HostOf(v.Value)
	u, err := url.Parse(v.Value)
	if err != nil || hostErr != nil || u.Scheme != "https" && u.Scheme != "http" || u.User != nil ||
		strings.ContainsAny(
			strings.Replace(v.Value, "?api-version=", "", 1),
			"?# ",
		) || strings.Contains(u.RawQuery, "&") {
		return "", v.errorf("expected a URL such as https://api.example.com/v1, with no password, query or fragment")
	}
	return line(v)
}

var (
	glob    = checked(CheckGlob)
	host    = checked(netaddr.CheckHost)
	service = checked(func(address string) error {
		_, err := netaddr.ParseService(address)
		return err
	})
)

// folder parses a folder of the repository into a clean slash path. The root is "".
func folder(v value) (string, error) {
	s, err := line(v)
	if err != nil {
		return "", err
	}
	s = path.Clean(s)
	switch {
	case !filepath.IsLocal(s),
		strings.HasPrefix(s, "~/"),
		slices.Contains(strings.Split(strings.ToLower(s), "/"), ".git"):
		return "", v.expected("a folder of the repository, relative to its root")
	case strings.ContainsAny(s, `*?\`):
		return "", v.expected("one folder, written with / and no wildcard")
	case s == ".":
		return "", nil
	}
	return s, nil
}

// expand replaces a leading ~ with the home folder.
func (p Paths) expand(path string) string {
	if p.Home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(p.Home, path[1:])
	}
	return path
}

// readable parses a host path to show inside a sandbox.
func (p Paths) readable(v value) (string, error) {
	s, err := argument(v)
	if err != nil {
		return "", err
	}
	s = filepath.Clean(p.expand(s))
	if !filepath.IsAbs(s) || strings.Contains(s, "\n") {
		return "", v.expected("an absolute path, or one that starts with ~/")
	}
	if target := resolved(s); target == "/" || proc.Within(s, p.Home) || proc.Within(target, resolved(p.Home)) {
		return "", v.errorf("%.200q would expose the whole home folder; name only the folder that is needed", v.Value)
	}
	return s, nil
}

// command parses a program and its arguments. It refuses a relative path, which
// would let the repository choose the program.
func (p Paths) command(v value) ([]string, error) {
	if v.Kind != yaml.SequenceNode || len(v.Content) == 0 {
		return nil, v.expected("a program and its arguments as a list, such as [tool, --flag]")
	}
	args, err := list(argument)(v)
	if err != nil {
		return nil, err
	}
	args[0] = p.expand(args[0])
	if args[0] == "" || !filepath.IsAbs(args[0]) && strings.ContainsAny(args[0], "/ ") {
		return nil, v.child(v.Content[0], v.key).
			expected("an absolute path or a name on PATH, with each argument as its own item")
	}
	return args, nil
}

// resolved follows the symlinks in a path that exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
