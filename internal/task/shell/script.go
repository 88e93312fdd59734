package shell

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
)

// checkScript refuses a program whose #! line an editor has spoilt. The kernel
// would say only that a file is missing, and after the approval is spent.
func checkScript(program string) error {
	file, err := os.Open(program)
	if err != nil {
		return nil //nolint:nilerr // a program need not be readable to run
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := io.ReadFull(file, head) // a short file is no error
	line, _, _ := strings.Cut(string(head[:n]), "\n")
	if strings.HasPrefix(line, "\ufeff#!") {
		return fault.New(fault.InvalidInput,
			"%s has a byte order mark before its #! line, so it cannot be run", program).
			Then("save %s as UTF-8 without the mark", shellescape.Quote(program))
	}
	command, isScript := strings.CutPrefix(line, "#!")
	words := strings.FieldsFunc(command, func(r rune) bool { return r == ' ' || r == '\t' })
	if len(words) > 1 && filepath.Base(words[0]) == "env" {
		words = words[1:]
	}
	// Only the interpreter's name is surely broken by it: perl, for one, takes it after a flag.
	if isScript && len(words) > 0 && strings.HasSuffix(words[0], "\r") {
		return fault.New(fault.InvalidInput, "%s has CRLF line endings, so its #! line names no interpreter", program).
			Then("save %s with LF line endings", shellescape.Quote(program))
	}
	return nil
}
