package fault

import (
	"slices"
	"strings"
)

// A Verb is a landrail command that acts on one run.
type Verb string

// The commands that landrail advises for a run.
const (
	VerbAccept     Verb = "accept"
	VerbAllow      Verb = "allow"
	VerbDecide     Verb = "decide"
	VerbDiff       Verb = "diff"
	VerbFollow     Verb = "follow"
	VerbDrop       Verb = "drop"
	VerbLand       Verb = "land"
	VerbLogs       Verb = "logs"
	VerbMailAnswer Verb = "mail answer"
	VerbMailSend   Verb = "mail send"
	VerbMessage    Verb = "message"
	VerbOpen       Verb = "open"
	VerbReject     Verb = "reject"
	VerbReport     Verb = "report"
	VerbResolve    Verb = "resolve"
	VerbRestore    Verb = "restore"
	VerbResume     Verb = "resume"
	VerbRevise     Verb = "revise"
	VerbStatus     Verb = "status"
	VerbStop       Verb = "stop"
	VerbUndo       Verb = "undo"
)

// An Action is a command on a run that a person can take next. The command
// line prints it, and other front ends can offer it as a key or a button.
type Action struct {
	Verb Verb
	// Run is empty if the package that gives the advice does not know the run. See [Error.ForRun].
	Run string
	// Args are the flags and arguments that follow the run, one unquoted word each.
	Args []string
	// Input names a last argument that the person must supply, such as NOTE. It is empty if there is none.
	Input string
}

// On returns the action of using the verb on a run.
func (v Verb) On(run string, args ...string) Action {
	return Action{Verb: v, Run: run, Args: args}
}

// WithInput returns the action with a last argument that the person must supply.
func (a Action) WithInput(name string) Action {
	a.Input = name
	return a
}

// Has reports whether the action passes a flag, such as "--rebase".
func (a Action) Has(flag string) bool { return slices.Contains(a.Args, flag) }

// String returns the command to type. For the zero Action it returns "".
func (a Action) String() string {
	if a.Verb == "" {
		return ""
	}
	words := []string{"landrail", string(a.Verb)}
	if a.Run != "" {
		words = append(words, a.Run)
	}
	for _, arg := range a.Args {
		words = append(words, shellQuote(arg))
	}
	if a.Input != "" {
		words = append(words, a.Input)
	}
	return strings.Join(words, " ")
}

// shellQuote quotes a word unless a POSIX shell would take it literally.
func shellQuote(word string) string {
	const literal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	if word != "" && strings.Trim(word, literal) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}
