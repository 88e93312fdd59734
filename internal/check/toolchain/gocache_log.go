package toolchain

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// maxHashLine bounds a line of a goHashLog. The longer ones are commands, which say nothing of the cache.
const maxHashLine = 64 << 10

// A goHashLog reads what the go command prints under GODEBUG=gocachehash=1, and
// collects the ids of compilations and of vet's facts. Results of tests are never among them.
//
// The hash of C or assembly leaves out the headers that it includes, which in the user's
// checkout may be uncommitted or secret. So such a package is left out, with all that
// import it, unless it is the standard library's or a downloaded module's.
type goHashLog struct {
	ids []string

	moduleCache string
	partial     []byte
	known       map[string]bool // by id
	published   map[string]bool // by import path, as is the next
	unhashed    map[string]bool
}

func newGoHashLog(moduleCache string) *goHashLog {
	return &goHashLog{
		moduleCache: moduleCache,
		known:       map[string]bool{},
		published:   map[string]bool{},
		unhashed:    map[string]bool{},
	}
}

func (l *goHashLog) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(l.partial) < maxHashLine {
			l.partial = append(l.partial, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			l.read(strings.TrimSuffix(string(l.partial), "\n"))
			l.partial = l.partial[:0]
		}
	}
	return len(p), nil
}

func (l *goHashLog) read(line string) {
	if rest, ok := strings.CutPrefix(line, "HASH subkey "); ok { // PARENT "NAME" = ID
		parent, _, _ := strings.Cut(rest, " ")
		if l.known[parent] {
			l.add(rest[strings.LastIndexByte(rest, ' ')+1:])
		}
		return
	}
	action, value, _ := strings.Cut(line, "]: ")
	kind, pkg, _ := strings.Cut(action, " ")
	if kind != "HASH[build" && kind != "HASH[vet" {
		return
	}
	if input, err := strconv.Unquote(value); err == nil {
		l.noteInput(pkg, strings.TrimSuffix(input, "\n"))
	} else if !l.unhashed[pkg] {
		l.add(value)
	}
}

// noteInput takes one line of what goes into a package's hash. Its origin comes before its tools and imports.
func (l *goHashLog) noteInput(pkg, input string) {
	switch word, rest, _ := strings.Cut(input, " "); word {
	case "dir":
		l.published[pkg] = proc.Within(l.moduleCache, rest)
	case "module": // in place of the folder, under -trimpath
		l.published[pkg] = !strings.HasSuffix(rest, "@")
	case "omitdebug":
		l.published[pkg] = l.published[pkg] || strings.Contains(rest, " standard true ")
	case "cgo", "asm":
		l.unhashed[pkg] = l.unhashed[pkg] || !l.published[pkg]
	case "import":
		imported, _, _ := strings.Cut(rest, " ")
		l.unhashed[pkg] = l.unhashed[pkg] || l.unhashed[imported]
	}
}

func (l *goHashLog) add(id string) {
	if isGoCacheID(id) && !l.known[id] {
		l.known[id] = true
		l.ids = append(l.ids, id)
	}
}

func isGoCacheID(text string) bool {
	id, err := hex.DecodeString(text)
	return err == nil && len(id) == 32
}
