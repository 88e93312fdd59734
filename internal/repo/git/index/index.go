// Package index reads and edits git's index file, for checkouts that only landrail's own git writes.
//
// Git and the Go libraries for it decode every entry and encode it again, which is most of the time
// that a small change to a large checkout takes. Here an entry stays the bytes that git wrote. Only
// version 2 with no extension but the cache of trees is read; for any other file, callers use git.
package index

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	signature  = "DIRC\x00\x00\x00\x02"
	headerSize = len(signature) + 4
	bufferSize = 64 << 10
)

var (
	// ErrDamaged is returned for an index that fails its checksum. Git does not check that, so it must not be given one.
	ErrDamaged = errors.New("the index is damaged")

	errUnknown = errors.New("the index is of a kind that only git reads")
)

// An Index lists the files of a checkout, sorted by path.
type Index struct {
	newHash func() hash.Hash
	idSize  int
	entries []Entry
	trees   map[string]string // the known ids of folders, by path with a final slash; the top is ""
	written time.Time
}

// New returns an empty index for a repository whose object format is sha1 or sha256.
func New(format string) *Index {
	if format == "sha256" {
		return &Index{newHash: sha256.New, idSize: sha256.Size, trees: map[string]string{}}
	}
	return &Index{newHash: sha1.New, idSize: sha1.Size, trees: map[string]string{}}
}

// Read loads an index, and checks its checksum.
func Read(file, format string) (*Index, error) {
	source, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	x := New(format)
	x.written = info.ModTime()
	size := info.Size() - int64(x.idSize)
	if size < int64(headerSize) {
		return nil, ErrDamaged
	}
	var content strings.Builder
	content.Grow(int(info.Size()))
	if _, err := io.CopyN(&content, source, info.Size()); err != nil {
		return nil, err
	}
	body, stored := content.String()[:size], content.String()[size:]
	parsed := make(chan bool, 1)
	go func() { parsed <- x.parse(body) }()
	sum := x.newHash()
	buffered := bufio.NewWriterSize(sum, bufferSize) // a hash takes every write
	_, _ = buffered.WriteString(body)
	_ = buffered.Flush()
	switch known := <-parsed; {
	case string(sum.Sum(nil)) != stored:
		return nil, ErrDamaged
	case !known:
		return nil, errUnknown
	}
	return x, nil
}

func (x *Index) parse(body string) bool {
	if len(body) < headerSize || !strings.HasPrefix(body, signature) {
		return false
	}
	count, rest := int(number(body, len(signature))), body[headerSize:]
	if count < 0 || count > len(rest)/statSize {
		return false
	}
	x.entries = make([]Entry, count)
	for i := range x.entries {
		e, ok := parseEntry(rest, x.idSize)
		if !ok || i > 0 && x.entries[i-1].Path() >= e.Path() {
			return false
		}
		x.entries[i], rest = e, rest[len(e.record):]
	}
	return rest == "" || x.parseTrees(rest)
}

// number reads the four bytes at an offset.
func number(data string, at int) uint32 { return binary.BigEndian.Uint32([]byte(data[at : at+4])) }

// Entries returns every entry. The caller must not change the slice.
func (x *Index) Entries() []Entry { return x.entries }

// Edit removes the entries at some paths, and then adds or replaces others. The caller sees to
// it that no path ends up as both a file and a folder.
func (x *Index) Edit(remove []string, set []Entry) {
	changes := make(map[string]Entry, len(remove)+len(set))
	for _, name := range remove {
		changes[name] = Entry{}
	}
	for _, e := range set {
		changes[e.Path()] = e
	}
	edited, rest := make([]Entry, 0, len(x.entries)+len(set)), x.entries
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		at, found := slices.BinarySearchFunc(rest, name, func(e Entry, name string) int {
			return strings.Compare(e.Path(), name)
		})
		edited, rest = append(edited, rest[:at]...), rest[at:]
		if found {
			rest = rest[1:]
		}
		if e := changes[name]; e != (Entry{}) {
			edited = append(edited, e)
		}
		x.forgetTrees(name)
	}
	edited = append(edited, rest...)
	x.entries = edited
}

// Write replaces file with the index. Git trusts an entry that is older than its index, so every
// file must hold what its entry says, or else differ from the entry in its size or times.
//
// A kill can leave the file absent, and a power cut can tear it. Renaming over the old one would
// prevent both, but ext4 then writes all of it to the disk, and the next fsync waits for that.
func (x *Index) Write(file string) error {
	temp := file + ".new"
	defer os.Remove(temp)
	target, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(x.encode(target), target.Close()); err != nil {
		return err
	}
	if err := os.RemoveAll(file); err != nil {
		return err
	}
	return os.Rename(temp, file)
}

// encode hashes the index on one processor while it writes it on another.
func (x *Index) encode(target io.Writer) error {
	trees := sync.OnceValue(x.treesExtension)
	checksum := make(chan []byte, 1)
	go func() {
		sum := x.newHash()
		_ = x.encodeBody(sum, trees) // a hash takes every write
		checksum <- sum.Sum(nil)
	}()
	err := x.encodeBody(target, trees)
	if sum := <-checksum; err == nil {
		_, err = target.Write(sum)
	}
	return err
}

func (x *Index) encodeBody(target io.Writer, trees func() []byte) error {
	out := bufio.NewWriterSize(target, bufferSize) // it keeps its first error for Flush
	_, _ = out.Write(binary.BigEndian.AppendUint32([]byte(signature), uint32(len(x.entries))))
	for _, e := range x.entries {
		_, _ = out.WriteString(e.record)
	}
	_, _ = out.Write(trees())
	return out.Flush()
}
