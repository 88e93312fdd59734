package rewrite

import (
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

// Modes of entries, as a tree object spells them.
const (
	modeFile    = "100644"
	modeFolder  = "40000"
	modeGitlink = "160000"
)

// An entry is what a tree has under one name. The zero entry is an absent one.
type entry struct {
	mode string
	raw  string // the id, as bytes
}

func entryOf(mode, id string) entry {
	raw, _ := hex.DecodeString(id) // ids come from git, or from a hash
	return entry{mode: mode, raw: string(raw)}
}

func (e entry) id() string { return hex.EncodeToString([]byte(e.raw)) }

// isFolder also accepts the leading zero that some old programs wrote.
func (e entry) isFolder() bool { return e.mode == modeFolder || e.mode == "0"+modeFolder }

// clone returns an entry that does not keep the text of its whole tree in memory.
func (e entry) clone() entry { return entry{mode: strings.Clone(e.mode), raw: strings.Clone(e.raw)} }

type namedEntry struct {
	name string
	entry
}

var errMalformedTree = errors.New("a tree is malformed")

// parseTree reads a tree object whose ids have idSize bytes.
func parseTree(text string, idSize int) ([]namedEntry, error) {
	entries := make([]namedEntry, 0, len(text)/(idSize+len("100644 name.go\x00")))
	for text != "" {
		header, rest, ended := strings.Cut(text, "\x00")
		mode, name, named := strings.Cut(header, " ")
		if !ended || !named || mode == "" || name == "" || len(rest) < idSize {
			return nil, errMalformedTree
		}
		entries = append(entries, namedEntry{name: name, entry: entry{mode: mode, raw: rest[:idSize]}})
		text = rest[idSize:]
	}
	return entries, nil
}

// formatTree makes a tree object of entries that are in git's order.
func formatTree(entries []namedEntry) string {
	var text strings.Builder
	for _, e := range entries {
		for _, part := range []string{e.mode, " ", e.name, "\x00", e.raw} {
			text.WriteString(part)
		}
	}
	return text.String()
}

// sortTree puts entries in git's order, in which a folder's name ends in a slash.
func sortTree(entries []namedEntry) {
	key := func(e namedEntry) string {
		if e.isFolder() {
			return e.name + "/"
		}
		return e.name
	}
	slices.SortFunc(entries, func(a, b namedEntry) int { return strings.Compare(key(a), key(b)) })
}
