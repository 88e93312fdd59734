package probe

import (
	_ "embed" // for the shim
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
)

// ShimsDir is the folder of the shims, in that of the helpers. landrail-probe.cjs knows the name too.
const ShimsDir = "shims"

const (
	maxScriptBytes = 1 << 20
	maxScripts     = 32
)

//go:embed shim.sh
var shim []byte

var (
	// starters are the programs through which each variable reaches a runner.
	starters = map[string][]string{
		"PYTHONPATH":   {"python", "python3", "pytest", "coverage", "uv", "poetry", "pipenv"},
		"NODE_OPTIONS": {"node"},
	}
	taskFiles = []string{"Makefile", "makefile", "GNUmakefile", "package.json", "justfile", "Justfile"}
)

// WriteShims serves a project that replaces a variable of Env, as in `PYTHONPATH=src pytest`. It writes shims that
// add the probe again into ShimsDir in helpers, and reports whether that folder is to lead the check's PATH.
// Other projects get no shims, because a script that asks where Python or Node is would be told of the shim.
func WriteShims(helpers, checkout, command string, env proc.Env) (bool, error) {
	dir := filepath.Join(helpers, ShimsDir)
	usable := false
	for _, variable := range replacedVariables(checkout, command) {
		for _, program := range starters[variable] {
			// A shim for a program that is absent would make a script believe that it is there.
			if _, err := env.LookPath(program); err != nil {
				continue
			}
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return false, err
			}
			path := filepath.Join(dir, program)
			if err := os.WriteFile(path, shim, 0o700); err != nil { //nolint:gosec // It is a program.
				return false, err
			}
			usable = unix.Access(path, unix.X_OK) == nil // The file system may be mounted noexec.
		}
	}
	return usable, nil
}

// replacedVariables looks in the command, in the scripts that it names, and in the usual files of tasks.
func replacedVariables(checkout, command string) []string {
	texts := []string{command}
	if root, err := os.OpenRoot(checkout); err == nil {
		defer root.Close()
		words := strings.Fields(command)
		for _, name := range slices.Concat(taskFiles, words[:min(len(words), maxScripts)]) {
			texts = append(texts, readScript(root, strings.Trim(name, `"';`)))
		}
	}
	var replaced []string
	for variable := range starters {
		if slices.ContainsFunc(texts, func(text string) bool { return replaces(text, variable) }) {
			replaced = append(replaced, variable)
		}
	}
	return replaced
}

// replaces reports whether a line of text assigns to the variable without using its old value.
func replaces(text, variable string) bool {
	for line := range strings.Lines(text) {
		_, rest, _ := strings.Cut(line, variable)
		value, assigns := strings.CutPrefix(strings.TrimLeft(rest, " :"), "=")
		keeps := func(sigil string) bool { return strings.Contains(value, sigil+variable) }
		if assigns && !keeps("$") && !keeps("${") && !keeps("$(") {
			return true
		}
	}
	return false
}

// readScript returns the start of a regular file, and nothing for anything else.
func readScript(root *os.Root, name string) string {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxScriptBytes)) // What could be read is enough.
	return string(text)
}
