// Package diagnose explains a failed check by what the sandbox kept from it. It
// reads the check's words, so it finds only what they name, and it names only
// what this machine really has.
package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Kind is a sort of thing that a sandbox withholds.
type Kind string

// The kinds of hint.
const (
	Host        Kind = "host"
	Service     Kind = "service"
	Variable    Kind = "variable"
	Tool        Kind = "tool"
	Outside     Kind = "outside_path"
	Folder      Kind = "ignored_folder"
	Ignored     Kind = "ignored_file"
	Excluded    Kind = "excluded_file"
	Uncommitted Kind = "uncommitted_file"
)

// A Hint is one thing that a check asked for and did not get.
type Hint struct {
	Kind    Kind   `json:"kind"`
	Subject string `json:"subject"`
	// Setting is the line of .landrail/config.yaml that provides it, if one can.
	Setting string `json:"setting,omitempty"`
	// Cause means that the check was shown to fail for want of it.
	Cause bool `json:"cause,omitempty"`
}

var phrases = map[Kind]string{
	Host:        "the sandbox refused the host %s",
	Service:     "the sandbox cannot reach your service at %s",
	Variable:    "the sandbox lacks your variable %s",
	Tool:        "the sandbox lacks the program %s",
	Outside:     "the sandbox hides %s",
	Folder:      "the sandbox lacks the ignored folder %s",
	Ignored:     "the sandbox lacks the ignored file %s",
	Excluded:    "the sandbox hides the excluded file %s",
	Uncommitted: "the sandbox lacks %s, which is not committed; commit it, or run with --dirty",
}

func (h Hint) String() string {
	text := fmt.Sprintf(phrases[h.Kind], h.Subject)
	switch {
	case h.Setting == "" && h.Kind == Tool:
		return text + "; install it in a folder on your PATH"
	case h.Setting == "":
		return text
	case h.Kind == Folder:
		return text + "; to provide it, set `" + h.Setting + "` in .landrail/config.yaml"
	}
	return text + "; to provide it, set `" + h.Setting + "` in .landrail/config.yaml and run `landrail trust`"
}

// Caused reports whether any of the hints is known to be why its check failed.
func Caused(hints []Hint) bool {
	return slices.ContainsFunc(hints, func(h Hint) bool { return h.Cause })
}

var bareWord = regexp.MustCompile(`^[\w./][\w./-]*(:\d+)?$`)

// List writes values as a YAML list on one line.
func List(values []string) string {
	written := slices.Clone(values)
	for i, value := range written {
		if !bareWord.MatchString(value) || strings.EqualFold(value, "null") {
			written[i] = strconv.Quote(value)
		}
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// Granted is what the settings list already, by the kind that each provides.
// Ignored stands for checks_read, and Outside for read.
type Granted map[Kind][]string

var (
	settings = map[Kind]string{
		Host: "network: {checks: %s}", Service: "services: %s", Variable: "env: %s",
		Outside: "read: %s", Folder: "dependencies: %s", Ignored: "checks_read: %s",
	}
	globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "!", `\!`)
)

// Advise words the clues as hints. A setting has all that its key needs, old
// and new, so that it can replace the line that is there.
func Advise(clues []Clue, granted Granted) []Hint {
	lists := Granted{}
	keyOf := func(c Clue) Kind {
		switch c.Kind {
		case Excluded:
			return Ignored
		case Tool:
			return Outside
		}
		return c.Kind
	}
	for _, clue := range clues {
		key, value := keyOf(clue), clue.Value
		if key == Ignored {
			value = globEscaper.Replace(value)
		}
		if lists[key] == nil {
			lists[key] = slices.Clone(granted[key])
		}
		if value != "" && !slices.Contains(lists[key], value) {
			lists[key] = append(lists[key], value)
		}
	}
	var hints []Hint
	for _, clue := range clues {
		hint := Hint{Kind: clue.Kind, Subject: clue.Subject, Cause: clue.Weight == Fatal}
		if clue.Value != "" {
			hint.Setting = fmt.Sprintf(settings[keyOf(clue)], List(lists[keyOf(clue)]))
		}
		hints = append(hints, hint)
	}
	return hints
}
