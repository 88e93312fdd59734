package seatbeltstub

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
)

// The words that published profiles use. Any other is refused, as Seatbelt refuses a misspelt one.
var (
	operations = strings.Fields(`default file-ioctl file-map-executable file-read* file-read-data file-read-metadata
		file-write* file-write-data file-write-unlink iokit-open ipc-posix-sem ipc-posix-shm* ipc-posix-shm-read*
		mach-host* mach-lookup network-bind network-inbound network-outbound nvram* process-exec process-fork
		process-info* process-info-listpids pseudo-tty signal sysctl-read sysctl-write user-preference-read`)
	filters = strings.Fields(`extension global-name iokit-registry-entry-class ipc-posix-name-prefix literal local
		local-name preference-domain regex remote require-all subpath sysctl-name sysctl-name-prefix target
		vnode-type with`)
)

// token matches a comment, a string, a bracket or a word.
var token = lazyregexp.New(`;.*|#?"[^"]*"|[()]|[^\s()";]+|"`)

// A form is a word, or a list that starts with one.
type form struct {
	word   string
	isList bool
	rest   []form
}

// A rule allows or denies operations, wherever one of its filters matches. With none, it always does.
type rule struct {
	allow      bool
	operations []string
	filters    []form
}

type profile []rule

func parseProfile(text string, parameters map[string]string) (p profile, err error) {
	tokens := slices.DeleteFunc(token().FindAllString(text, -1), func(t string) bool { return t[0] == ';' })
	for first := true; len(tokens) > 0; first = false {
		var f form
		if f, tokens, err = parseForm(tokens, parameters); err != nil {
			return nil, err
		}
		if first && f.word == "version" {
			continue
		}
		if first || f.word != "allow" && f.word != "deny" {
			return nil, fmt.Errorf("unexpected %q", f.word)
		}
		r := rule{allow: f.word == "allow"}
		for _, part := range f.rest {
			switch {
			case !part.isList && slices.Contains(operations, part.word):
				r.operations = append(r.operations, part.word)
			case !part.isList || !slices.Contains(filters, part.word) || len(part.rest) == 0:
				return nil, fmt.Errorf("unbound variable: %s", part.word)
			case part.word != "with":
				r.filters = append(r.filters, part)
			}
		}
		p = append(p, r)
	}
	return p, nil
}

func parseForm(tokens []string, parameters map[string]string) (f form, rest []string, err error) {
	switch {
	case tokens[0] == ")", tokens[0] == `"`, tokens[0] == "(" && len(tokens) == 1:
		return f, nil, fmt.Errorf("unexpected %s", tokens[0])
	case tokens[0] != "(":
		return form{word: strings.Trim(strings.TrimPrefix(tokens[0], "#"), `"`)}, tokens[1:], nil
	}
	f = form{word: tokens[1], isList: true}
	for rest = tokens[2:]; len(rest) > 0 && rest[0] != ")"; {
		var inner form
		if inner, rest, err = parseForm(rest, parameters); err != nil {
			return f, nil, err
		}
		f.rest = append(f.rest, inner)
	}
	if len(rest) == 0 {
		return f, nil, errors.New("a bracket is not closed")
	}
	if f.word == "param" && len(f.rest) == 1 {
		value, given := parameters[f.rest[0].word]
		if !given {
			return f, nil, fmt.Errorf("no parameter %s", f.rest[0].word)
		}
		f = form{word: value}
	}
	return f, rest[1:], nil
}

// allows decides as Seatbelt does. The last rule that matches counts, among those that name the
// operation itself, or else among those that name its family with a star, or else the default.
func (p profile) allows(operation string, matches func(form) bool) bool {
	family := operation[:max(0, strings.LastIndexByte(operation, '-'))] + "*"
	for _, name := range []string{operation, family, "default"} {
		for _, r := range slices.Backward(p) {
			if slices.Contains(r.operations, name) && (len(r.filters) == 0 || slices.ContainsFunc(r.filters, matches)) {
				return r.allow
			}
		}
	}
	return false
}

// path is where Linux has what a filter names, or "" if it names no path.
func (f form) path() string {
	if f.word != "subpath" && f.word != "literal" {
		return ""
	}
	if path := f.rest[0].word; proc.Within("/private", path) {
		return strings.TrimPrefix(path, "/private")
	}
	return f.rest[0].word
}

func onPath(path string) func(form) bool {
	return func(f form) bool { return f.path() == path || f.word == "subpath" && proc.Within(f.path(), path) }
}

// port is the TCP port that a filter names. It is 0 for all of them, and -1 if it names none.
func (f form) port() int {
	if len(f.rest) != 2 || f.rest[0].word != "tcp" {
		return -1
	}
	_, port, _ := strings.Cut(f.rest[1].word, ":")
	number, _ := strconv.Atoi(port) // 0 for a star
	return number
}

func onPort(port int) func(form) bool {
	return func(f form) bool { return f.port() == port || f.port() == 0 }
}

// allFilters returns the filters of every rule.
func (p profile) allFilters() (all []form) {
	for _, r := range p {
		all = append(all, r.filters...)
	}
	return all
}
