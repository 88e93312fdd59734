package index

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// The offsets of the numbers that begin an entry. The id, two bytes of flags and the path follow them.
const (
	atChanged  = 0
	atModified = 8
	atInode    = 20
	atMode     = 24
	atSize     = 36
	statSize   = 40
)

const (
	flagsSize = 2
	// lengthMask selects the flags that hold the length of the path. A longer path has them all set.
	lengthMask = 0xfff

	modeExecutable = 0o100755
	modeSymlink    = 0o120000
	modeSubmodule  = 0o160000
)

// An Entry is one file, symlink or submodule, with what stat said about it when git last read or wrote it.
type Entry struct {
	record     string // as in the file, with its padding
	start, end int32  // of the path
}

// NewEntry returns an entry that matches no file yet. The mode and id are as git prints them.
func NewEntry(path, mode, id string) (Entry, error) {
	bits, err := strconv.ParseUint(mode, 8, 32)
	if err != nil {
		return Entry{}, fmt.Errorf("the mode of %q: %w", path, err)
	}
	record := make([]byte, statSize)
	binary.BigEndian.PutUint32(record[atMode:], uint32(bits))
	if record, err = hex.AppendDecode(record, []byte(id)); err != nil {
		return Entry{}, fmt.Errorf("the id of %q: %w", path, err)
	}
	record = binary.BigEndian.AppendUint16(record, uint16(min(len(path), lengthMask)))
	start, end := len(record), len(record)+len(path)
	record = append(append(record, path...), make([]byte, padded(end)-end)...)
	return Entry{record: string(record), start: int32(start), end: int32(end)}, nil
}

// padded returns the size of an entry whose path ends at end. One to eight zeros follow the path.
func padded(end int) int { return (end + 8) &^ 7 }

// parseEntry reads the entry that data begins with. It refuses one in conflict, or with any other flag.
func parseEntry(data string, idSize int) (Entry, bool) {
	start := statSize + idSize + flagsSize
	if len(data) < start {
		return Entry{}, false
	}
	length := strings.IndexByte(data[start:], 0)
	flags := int(data[start-2])<<8 | int(data[start-1])
	if length <= 0 || flags != min(length, lengthMask) || padded(start+length) > len(data) {
		return Entry{}, false
	}
	return Entry{record: data[:padded(start+length)], start: int32(start), end: int32(start + length)}, true
}

// Path is the entry's path from the top of the checkout.
func (e Entry) Path() string { return e.record[e.start:e.end] }

// Mode is the entry's mode as git prints it.
func (e Entry) Mode() string { return strconv.FormatUint(uint64(e.mode()), 8) }

// ID is the id of the entry's object as git prints it.
func (e Entry) ID() string { return hex.EncodeToString([]byte(e.rawID())) }

// IsSubmodule reports whether the entry names a commit.
func (e Entry) IsSubmodule() bool { return e.mode() == modeSubmodule }

func (e Entry) mode() uint32 { return number(e.record, atMode) }

func (e Entry) rawID() string { return e.record[statSize : e.start-flagsSize] }

func comparePaths(a, b Entry) int { return strings.Compare(a.Path(), b.Path()) }
