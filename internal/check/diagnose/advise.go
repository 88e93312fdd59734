// Package diagnose explains a failed check by what the sandbox kept from it. It
// reads clues from the check's command and output, and reports only things that
// this machine really has. It also plans the trials that narrow what a check needs.
package diagnose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

var bareWord = lazyregexp.New(`^[\w./][\w./-]*(:\d+)?$`)

// List writes values as a YAML list on one line.
func List(values []string) string {
	written := slices.Clone(values)
	for i, value := range written {
		if !bareWord().MatchString(value) || strings.EqualFold(value, "null") {
			written[i] = strconv.Quote(value)
		}
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// Granted is what the settings list already, by the kind that each provides.
// check.IgnoredFile stands for checks_read, and check.OutsidePath for read.
type Granted map[check.HintKind][]string

var (
	settings = map[check.HintKind]string{
		check.MissingHost:     "network: {checks: %s}",
		check.MissingService:  "services: %s",
		check.MissingVariable: "env: %s",
		check.MissingBuild:    "setup: %s",
		check.OutsidePath:     "read: %s",
		check.IgnoredFolder:   "dependencies: %s",
		check.IgnoredFile:     "checks_read: %s",
	}
	globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "!", `\!`)
)

// Advise turns clues into hints. A setting has all that its key needs, old
// and new, so that it can replace the line that is there.
func Advise(clues []Clue, granted Granted) []check.Hint {
	lists := Granted{}
	keyOf := func(c Clue) check.HintKind {
		switch c.Kind {
		case check.ExcludedFile:
			return check.IgnoredFile
		case check.MissingTool:
			return check.OutsidePath
		}
		return c.Kind
	}
	for _, clue := range clues {
		key, value := keyOf(clue), clue.Value
		if key == check.IgnoredFile {
			value = globEscaper.Replace(value)
		}
		if lists[key] == nil {
			lists[key] = slices.Clone(granted[key])
		}
		if value != "" && !slices.Contains(lists[key], value) {
			lists[key] = append(lists[key], value)
		}
	}
	var hints []check.Hint
	for _, clue := range clues {
		hint := check.Hint{Kind: clue.Kind, Subject: clue.Subject, Cause: clue.Weight == Fatal}
		if clue.Value != "" {
			hint.Setting = fmt.Sprintf(settings[keyOf(clue)], List(lists[keyOf(clue)]))
		}
		hints = append(hints, hint)
	}
	return hints
}

// clueKinds gives the kind of clue whose setting would provide each kind of need.
var clueKinds = map[check.NeedKind]check.HintKind{
	check.Fixture:         check.ExcludedFile,
	check.EmptyFile:       check.ExcludedFile,
	check.GeneratedFile:   check.IgnoredFile,
	check.GeneratedFolder: check.IgnoredFolder,
	check.LinkedFolder:    check.OutsidePath,
	check.Build:           check.MissingBuild,
}

// Proven returns a fatal clue for each thing that a check was shown to need.
func Proven(needs []check.Need) (clues []Clue) {
	for _, need := range needs {
		clues = append(clues, Clue{Kind: clueKinds[need.Kind], Subject: need.Name, Value: need.Name, Weight: Fatal})
	}
	return clues
}
