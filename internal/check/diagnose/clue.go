package diagnose

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/check"
)

// A Weight says how strongly a failure points at a thing.
type Weight int

const (
	// Named means that it is in the check's command or scripts, which proves nothing.
	Named Weight = iota
	// Missed means that it is in an error that the check printed.
	Missed
	// Fatal means that it is in an error on the check's last line, or that an experiment showed it to be the cause.
	Fatal
)

// A Clue is a thing that a failure points at.
type Clue struct {
	Kind    check.HintKind
	Subject string
	Value   string // what a setting would list; "" if none helps
	Weight  Weight
}

// A Failure is the text that clues are taken from.
type Failure struct {
	Source string // its command, and the scripts that the command names
	Output string
}

// maxWords bounds the names that are taken from one failure.
const maxWords = 2000

var (
	absence = lazyregexp.New(
		`(?i)no such file|not found|ENOENT|can(not|'t| not) (open|find|read|access|stat|load|cd)|` +
			`(could not|couldn't|unable to|failed to) (open|find|read|load)|(does not|doesn't) exist|` +
			`missing|FileNotFound`,
	)
	unset = lazyregexp.New(
		`(?i)not set|unset|unbound|undefined|not defined|KeyError|missing|required|must be set|is empty|NotPresent`,
	)
	refusal = lazyregexp.New(
		`(?i)connection ?refused|ECONNREFUSED|(could not|couldn't|failed to|unable to|can't) connect`,
	)

	pathWord     = lazyregexp.New(`['"]([^'"\n]+)['"]|([\pL\pN_./@+~-]+)`)
	variableWord = lazyregexp.New(`\b([A-Z][A-Z0-9_]{2,})\b`)
	variableUse  = lazyregexp.New(`\$\{?([A-Z][A-Z0-9_]{2,})\b`)
	portWord     = lazyregexp.New(
		`(?:localhost|127\.0\.0\.1|::1\]?)['"]?[:/, ]+(\d{2,5})\b|(?:\bport|-p)[ =]*(\d{2,5})\b`,
	)
	toolWord = lazyregexp.New(
		`(?m)([\w.+-]+): (?:command )?not found$|env: ['‘]?([\w.+-]+)['’]?: No such file|` +
			`"([\w.+-]+)": executable file not found`,
	)
)

// A Word is a name in a failure.
type Word struct {
	Text   string
	Weight Weight
}

// words finds names in the source, and in the lines of output that report an error.
func (f Failure) words(inSource, errorLine, inErrorLine *regexp.Regexp) (words []Word) {
	seen := map[string]bool{}
	var collect func(pattern *regexp.Regexp, text string, weight Weight)
	collect = func(pattern *regexp.Regexp, text string, weight Weight) {
		for _, match := range pattern.FindAllStringSubmatch(text, maxWords) {
			word := strings.Join(match[1:], "")
			if !seen[word] && len(words) < maxWords {
				seen[word] = true
				words = append(words, Word{Text: word, Weight: weight})
			}
			if pattern == pathWord() && match[1] != "" { // quotes may hold one name or several
				collect(pattern, word, weight)
			}
		}
	}
	weight := Fatal
	for _, line := range slices.Backward(strings.Split(strings.TrimSpace(f.Output), "\n")) {
		if strings.HasPrefix(line, shellscript.StopNotice) { // This line is landrail's, not the check's.
			continue
		}
		if errorLine.MatchString(line) {
			collect(inErrorLine, line, weight)
		}
		weight = Missed
	}
	if inSource != nil {
		collect(inSource, f.Source, Named)
	}
	return words
}

// Paths returns the words that may be the names of files.
func (f Failure) Paths() []Word { return f.words(pathWord(), absence(), pathWord()) }

var (
	failedImport = lazyregexp.New(`ModuleNotFoundError: No module named '([\w.]+)'|` +
		`ImportError: cannot import name '(\w+)' from '([\w.]+)'|Error: Cannot find module '([./][^'\n]+)'`)
	settingsName = lazyregexp.New(`(?i)(settings|config|secret|credential|local)[^/]*$`)
)

// SettingsModules returns the files that could hold the modules of settings that Python or Node failed to import.
func (f Failure) SettingsModules() (words []Word) {
	for _, match := range failedImport().FindAllStringSubmatch(f.Output, maxWords) {
		files := []string{match[4], match[4] + ".js", match[4] + ".json"}
		if match[4] == "" {
			module := strings.TrimSuffix(match[1]+match[3]+"."+match[2], ".")
			file := strings.ReplaceAll(module, ".", "/") + ".py"
			files = []string{file, "src/" + file}
		}
		for _, file := range files {
			if settingsName().MatchString(file) {
				words = append(words, Word{Text: file, Weight: Missed})
			}
		}
	}
	return words
}

// Programs returns the names that a shell or the like did not find on PATH.
func (f Failure) Programs() []Word { return f.words(nil, toolWord(), toolWord()) }

// Variables returns the variables that the user has and the sandbox has not.
func (f Failure) Variables(host, inside proc.Env) (clues []Clue) {
	byShell := []string{"PWD", "OLDPWD", "SHLVL"}
	for _, word := range f.words(variableUse(), unset(), variableWord()) {
		if host.Get(word.Text) != "" && inside.Get(word.Text) == "" && !slices.Contains(byShell, word.Text) {
			clue := Clue{Kind: check.MissingVariable, Subject: word.Text, Value: word.Text, Weight: word.Weight}
			clues = append(clues, clue)
		}
	}
	return clues
}

// Services returns the ports that refused the check and that listen on the host.
func (f Failure) Services(listening func() []int, granted []string) (clues []Clue) {
	if !refusal().MatchString(f.Output) {
		return nil
	}
	ports := listening()
	for _, word := range f.words(portWord(), refusal(), portWord()) {
		port, _ := strconv.Atoi(word.Text) // at most five digits
		if slices.Contains(ports, port) &&
			!slices.ContainsFunc(granted, func(s string) bool { return strings.HasSuffix(s, ":"+word.Text) }) {
			address := "127.0.0.1:" + word.Text
			weight := max(word.Weight, Missed)
			clues = append(clues, Clue{Kind: check.MissingService, Subject: address, Value: address, Weight: weight})
		}
	}
	return clues
}

// Hosts returns a clue for each destination that the proxy refused.
func Hosts(denied []string) (clues []Clue) {
	for _, to := range denied {
		entry := strings.TrimSuffix(strings.TrimSuffix(to, ":443"), ":80")
		clues = append(clues, Clue{Kind: check.MissingHost, Subject: to, Value: entry, Weight: Missed})
	}
	return clues
}

// Listening returns this machine's listening TCP ports from the kernel's
// tables, with no connection made. Only Linux has those.
func Listening() (ports []int) {
	const listen = "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listen {
				_, hex, _ := strings.Cut(fields[1], ":")
				if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
					ports = append(ports, int(port))
				}
			}
		}
	}
	return ports
}
