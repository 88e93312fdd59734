package workspace

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxCompared bounds the bytes of deleted files whose lines are remembered.
	maxCompared = 8 << 20
	// maxRenamed bounds the deleted files that one with another name is compared with.
	maxRenamed = 200
)

// lineBytes holds, by a checksum of each line, the bytes that a file has in such lines.
type lineBytes map[uint32]int64

func linesOf(data []byte) lineBytes {
	lines := lineBytes{}
	for line := range bytes.Lines(data) {
		lines[crc32.ChecksumIEEE(bytes.TrimSpace(line))] += int64(len(line))
	}
	return lines
}

func (l lineBytes) shared(other lineBytes) (size int64) {
	for sum, n := range l {
		size += min(n, other[sum])
	}
	return size
}

// A deletedFile is a tracked file that is no longer at its path.
type deletedFile struct {
	entry
	size  int64
	lines lineBytes // nil for a large file
}

// A moveFinder recognises deleted files among the ignored ones. Git cannot, since a plain mv tells it nothing.
type moveFinder struct {
	ignoredFiles
	hash    string
	deleted []deletedFile
	bySize  map[int64][]deletedFile
	byName  map[string][]deletedFile
	// The last parts of the paths that stay in the tree, and the stems of the new ones.
	staying, addedStems map[string]bool
	vacated             map[string]bool // the kindAndFolder of each deleted file that has an extension
	mirrors             map[string]bool // the answers of isMirror
}

// moves lists the ignored files that are tracked files, moved and perhaps edited.
func (s *Slot) moves(ctx context.Context, ignored ignoredFiles) (moved []string, err error) {
	if len(ignored.deleted) == 0 {
		return nil, nil
	}
	m := moveFinder{
		ignoredFiles: ignored,
		hash:         s.repo.hash,
		bySize:       map[int64][]deletedFile{},
		byName:       map[string][]deletedFile{},
		staying:      map[string]bool{},
		addedStems:   map[string]bool{},
		vacated:      map[string]bool{},
		mirrors:      map[string]bool{},
	}
	for _, name := range m.added {
		m.addedStems[stemOf(path.Base(name))] = true
	}
	var gone []entry
	err = s.work.git.Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		if submodule, deleted := m.unseen[name]; !deleted {
			m.staying[path.Base(name)] = true
		} else if fields := strings.Fields(header); !submodule { // mode id stage
			gone = append(gone, entry{Path: name, Mode: fields[0], ID: fields[1]})
		}
	}, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	room := int64(maxCompared)
	err = eachBlob(ctx, s.repo.store, gone, func(e entry, size int64, content io.Reader) error {
		file := deletedFile{entry: e, size: size}
		if size <= min(maxSource, room) {
			data, err := io.ReadAll(content)
			if err != nil {
				return err
			}
			file.lines, room = linesOf(data), room-size
		}
		name := path.Base(e.Path)
		m.vacated[kindAndFolder(e.Path)] = path.Ext(name) != "" && path.Ext(name) != name
		m.deleted, m.bySize[size], m.byName[name] = append(
			m.deleted,
			file,
		), append(
			m.bySize[size],
			file,
		), append(
			m.byName[name],
			file,
		)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, root := range m.ignored {
		m.walk(root, func(string) bool { return false }, func(name string, info fs.FileInfo) {
			if m.isMove(name, info) {
				moved = append(moved, name)
			}
		})
	}
	return moved, nil
}

func kindAndFolder(name string) string { return path.Dir(name) + "/*" + path.Ext(name) }

func (m moveFinder) isMove(name string, info fs.FileInfo) bool {
	namesakes := m.byName[path.Base(name)]
	inOutput := slices.ContainsFunc(slices.Collect(parents(name)), m.isOutputFolder)
	if inOutput && m.isMirror(path.Dir(name)) {
		return false
	}
	if sameSize := m.bySize[info.Size()]; len(sameSize) > 0 && (info.Size() > 0 || len(namesakes) > 0) {
		id := m.blobID(name, info)
		if slices.ContainsFunc(sameSize, func(old deletedFile) bool { return old.ID == id }) {
			return true
		}
	}
	if !info.Mode().IsRegular() || isJunk(name) && len(namesakes) == 0 || m.isCompiled(name) {
		return false
	}
	// A short file may keep no line at all, so the name, or the folder and the extension, are enough.
	if !inOutput && (len(namesakes) > 0 && !m.isMirror(path.Dir(name)) || m.vacated[kindAndFolder(name)]) {
		return true
	}
	if len(namesakes) == 0 {
		namesakes = m.deleted[:min(len(m.deleted), maxRenamed)]
	}
	return m.resembles(name, info.Size(), namesakes, inOutput)
}

// resembles reports whether the file has at least half of the lines of one of the deleted ones.
func (m moveFinder) resembles(name string, size int64, deleted []deletedFile, inOutput bool) bool {
	var lines lineBytes
	for _, old := range deleted {
		sameKind := extensionOf(old.Path) == extensionOf(name)
		if old.size == 0 || old.lines == nil || size > maxSource || 2*size < old.size ||
			!sameKind && (inOutput || compiledFrom[extensionOf(name)] != "") {
			continue
		}
		if lines == nil {
			data, _ := os.ReadFile(filepath.Join(m.root, name)) // what cannot be read resembles nothing
			lines = linesOf(data)
		}
		// A bundle or a report holds a whole file too, among much else.
		if shared := old.lines.shared(lines); 2*shared >= old.size && (4*shared >= size || sameKind && !inOutput) {
			return true
		}
	}
	return false
}

// isMirror reports whether a build has copied files of the tree to dir. A copy
// there of a deleted file is then only out of date.
func (m moveFinder) isMirror(dir string) bool {
	answer, known := m.mirrors[dir]
	if !known {
		answer = m.anyFileIn(dir, func(name string) bool {
			return m.covers(dir+"/"+name) && (m.addedStems[stemOf(name)] || m.staying[name] && len(m.byName[name]) == 0)
		})
		m.mirrors[dir] = answer
	}
	return answer
}

// blobID returns the id that git would give the file, or "" if it cannot be read.
func (m moveFinder) blobID(name string, info fs.FileInfo) string {
	file, sum := filepath.Join(m.root, name), sha1.New()
	if m.hash == "sha256" {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	if target, err := os.Readlink(file); err == nil {
		sum.Write([]byte(target))
		return fmt.Sprintf("%x", sum.Sum(nil))
	}
	content, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer content.Close()
	if _, err := io.Copy(sum, content); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
