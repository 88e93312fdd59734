// Package gittrace finds out what a check asked of git, from the events that git itself writes (trace2).
//
// It guards against a pass by accident, as of a lint whose list of changed files came out empty. A check
// that wants to can switch the events off.
package gittrace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// Config returns the lines of global configuration that make git write its events to a file.
func Config(file string) string {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(file)
	return fmt.Sprintf("[trace2]\n\teventTarget = \"%s\"\n\teventBrief = true\n\teventNesting = 1\n", quoted)
}

// A Usage is how the git commands of a check used one repository.
type Usage struct {
	// Any says that some command used the repository.
	Any bool
	// Committed is the first command that read changes from commits alone, and so missed uncommitted ones.
	Committed string
	// Uncommitted says that a command looked for changes that are not committed.
	Uncommitted bool
	// Unstaged is the first command that listed only changes that are not staged.
	Unstaged string
	// Staged says that a diff listed the staged changes.
	Staged bool
	// WantsClean says that a diff's exit status told whether anything is unstaged, as after a generator.
	WantsClean bool
	// Unknown lists the revisions and ranges for which a command failed.
	Unknown []string
}

// MissedStaged reports whether the check may have taken its list of changes from the unstaged ones alone.
func (u *Usage) MissedStaged() bool { return u.Unstaged != "" && !u.Staged && !u.WantsClean }

// An event is a line of the trace. Each kind has only some of the fields.
type event struct {
	Event    string   `json:"event"`
	Process  string   `json:"sid"`
	Args     []string `json:"argv"`
	Name     string   `json:"name"`
	Worktree string   `json:"worktree"`
	Message  string   `json:"msg"`
}

// A command is one git process.
type command struct {
	args   []string
	name   string
	ours   bool
	blamed []string // the words of its error messages
}

// maxUnknown bounds Usage.Unknown.
const maxUnknown = 20

// Read reports on the commands that ran in the checkout at one of roots, whose branch has the given name.
// It passes over lines that it cannot read.
func Read(trace io.Reader, branch string, roots ...string) Usage {
	const maxLine = 4 << 20 // more than any system allows for the arguments
	var usage Usage
	running := map[string]*command{}
	lines := bufio.NewScanner(trace)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			continue
		}
		switch c := running[e.Process]; {
		case e.Event == "start":
			running[e.Process] = &command{args: e.Args}
		case c == nil:
		case e.Event == "cmd_name":
			c.name = e.Name
		case e.Event == "def_repo":
			c.ours = c.ours || slices.Contains(roots, e.Worktree)
		case e.Event == "error":
			c.blamed = append(c.blamed, strings.FieldsFunc(e.Message, endsWord)...)
		case e.Event == "atexit", e.Event == "signal": // a command that feeds `grep -q` ends by a signal
			usage.add(c, branch)
			delete(running, e.Process)
		}
	}
	for _, c := range running {
		usage.add(c, branch)
	}
	return usage
}

func endsWord(r rune) bool { return strings.ContainsRune(" '\":\n", r) }

// comparisons are the commands from which a check takes a list of changes.
var comparisons = []string{"diff", "diff-tree", "diff-index", "log", "show", "rev-list", "merge-base", "archive"}

func (u *Usage) add(c *command, branch string) {
	u.Any = u.Any || c.ours
	i := slices.Index(c.args, c.name)
	if !c.ours || i < 0 {
		return
	}
	options, operands := split(c.args[i+1:])
	if slices.Contains(comparisons, c.name) {
		for _, operand := range operands {
			if slices.Contains(c.blamed, operand) && len(u.Unknown) < maxUnknown &&
				!slices.Contains(u.Unknown, operand) {
				u.Unknown = append(u.Unknown, operand)
			}
		}
	}
	switch {
	case readsCommittedChanges(c.name, options, operands, branch):
		if u.Committed == "" {
			u.Committed = "git " + strings.Join(c.args[i:], " ")
		}
	case slices.Contains([]string{"diff", "diff-index", "diff-files", "status", "stash"}, c.name):
		u.Uncommitted = true
		if c.name != "status" && c.name != "stash" {
			u.addDiff(c.args[i:], options, operands, branch)
		}
	case c.name == "ls-files" && u.Unstaged == "":
		if slices.ContainsFunc(options, listsUnstaged().MatchString) &&
			!slices.ContainsFunc(options, listsMore().MatchString) {
			u.Unstaged = "git " + strings.Join(c.args[i:], " ")
		}
	}
}

// addDiff notes a command that compares the files or the index with something. Args begin with its name.
func (u *Usage) addDiff(args, options, operands []string, branch string) {
	byStatus := hasAny(options, "--exit-code", "--quiet")
	switch {
	case hasAny(options, "--no-index"):
	case args[0] == "diff-index", hasAny(options, "--cached", "--staged", "--merge-base"),
		len(operands) > 0 && (operands[0] == branch || commitName().MatchString(operands[0])):
		u.Staged = u.Staged || !byStatus
	case byStatus:
		u.WantsClean = true
	case u.Unstaged == "":
		u.Unstaged = "git " + strings.Join(args, " ")
	}
}

func hasAny(options []string, names ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(names, option) })
}

// split returns the names of a command's options, and its other arguments up to "--".
func split(args []string) (options, operands []string) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if _, err := strconv.Atoi(arg); err == nil || arg == "" { // a count, as in -n 1
			continue
		}
		if strings.HasPrefix(arg, "-") {
			name, _, _ := strings.Cut(arg, "=")
			options = append(options, name)
		} else {
			operands = append(operands, arg)
		}
	}
	return options, operands
}

var (
	// commitRange does not match a path such as ../src.
	commitRange = lazyregexp.New(`^([^./].*)?\.\.\.?([^./].*)?$|\^[!-]$`)
	// commitName matches what can hardly be a path.
	commitName = lazyregexp.New(`^(HEAD|@|[0-9a-f]{7,64}|main|master|(origin|upstream|refs)/.+)([~^]\d*)*$`)
	// listsUnstaged matches an option with which ls-files lists changed or new files.
	listsUnstaged = lazyregexp.New(`^(--modified|--others|-[a-z]*[mo][a-z]*)$`)
	// listsMore matches one with which it lists every tracked file too, or ignored files instead.
	listsMore = lazyregexp.New(`^(--cached|--stage|--ignored|-[a-z]*[csi][a-z]*)$`)
	// listsFiles matches an option with which log says what each commit changed.
	listsFiles = lazyregexp.New(`^(-p|-u|--patch|--raw|--name-only|--name-status|--(num|short)?stat|--check|-[SG].*)$`)
)

// readsCommittedChanges reports whether a command reads changes from commits alone.
func readsCommittedChanges(name string, options, operands []string, branch string) bool {
	switch name {
	case "diff":
		isRange := func(operand string) bool { return operand != ".." && commitRange().MatchString(operand) }
		return !hasAny(options, "--no-index") && (slices.ContainsFunc(operands, isRange) ||
			len(operands) > 1 && (operands[1] == branch || commitName().MatchString(operands[1])))
	case "log", "whatchanged":
		return name != "log" || slices.ContainsFunc(options, listsFiles().MatchString)
	case "show": // HEAD:FILE is how a script reads the version before its own changes
		return !hasAny(options, "-s", "--no-patch", "-q", "--quiet") &&
			!slices.ContainsFunc(operands, func(operand string) bool { return strings.Contains(operand, ":") })
	}
	return slices.Contains([]string{"diff-tree", "format-patch", "archive"}, name)
}
