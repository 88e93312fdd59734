package rewrite

import (
	"bufio"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// An objectType is a kind of git object, with its number in a pack.
type objectType struct {
	name   string
	number byte
}

var (
	commitObject = objectType{name: "commit", number: 1}
	treeObject   = objectType{name: "tree", number: 2}
	blobObject   = objectType{name: "blob", number: 3}
	tagObject    = objectType{name: "tag", number: 4}
)

// packSignature begins a pack, and the count of its objects follows.
const packSignature = "PACK\x00\x00\x00\x02"

// A packWriter writes new objects to one pack, and has git copy existing ones to another. An object's id
// is known at once, with no exchange with git. A failure to write shows in finish.
type packWriter struct {
	prefix  string
	hash    hash.Hash
	file    *os.File
	out     *bufio.Writer
	deflate *zlib.Writer
	count   uint32
	known   map[string]bool
	copies  []string
}

func newPackWriter(prefix, algorithm string) (*packWriter, error) {
	file, err := os.OpenFile(prefix+"unfinished", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	p := &packWriter{prefix: prefix, hash: sha1.New(), file: file, known: map[string]bool{}}
	if algorithm == "sha256" {
		p.hash = sha256.New()
	}
	p.out = bufio.NewWriterSize(file, 256<<10)
	// Trees and short commits hardly shrink, and compressing them would take most of the time.
	p.deflate, _ = zlib.NewWriterLevel(p.out, zlib.NoCompression) // the level is valid
	_, _ = p.out.WriteString(packSignature + "\x00\x00\x00\x00")
	return p, nil
}

// id returns the id that an object has.
func (p *packWriter) id(kind objectType, content string) string {
	p.hash.Reset()
	fmt.Fprintf(p.hash, "%s %d\x00%s", kind.name, len(content), content)
	return hex.EncodeToString(p.hash.Sum(nil))
}

// add writes an object unless the packs have it, and returns its id.
func (p *packWriter) add(kind objectType, content string) string {
	id := p.id(kind, content)
	if p.known[id] {
		return id
	}
	p.known[id] = true
	p.count++
	// The header has the type and four bits of the size, and then the other bits as a varint.
	header := []byte{kind.number<<4 | byte(len(content)&0x0f)}
	if rest := uint64(len(content) >> 4); rest > 0 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, rest)
	}
	_, _ = p.out.Write(header)
	p.deflate.Reset(p.out)
	_, _ = io.WriteString(p.deflate, content)
	_ = p.deflate.Close()
	return id
}

// copy adds an object of the repository as it is.
func (p *packWriter) copy(id string) {
	if !p.known[id] {
		p.known[id] = true
		p.copies = append(p.copies, id)
	}
}

// finish makes the packs and their indexes.
func (p *packWriter) finish(ctx context.Context, from git.Runner) error {
	if err := p.out.Flush(); err != nil {
		return err
	}
	if _, err := p.file.WriteAt(binary.BigEndian.AppendUint32(nil, p.count), int64(len(packSignature))); err != nil {
		return err
	}
	if _, err := p.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	p.hash.Reset()
	if _, err := io.Copy(p.hash, p.file); err != nil {
		return err
	}
	sum := p.hash.Sum(nil)
	if _, err := p.file.Write(sum); err != nil {
		return err
	}
	name := fmt.Sprintf("%snew-%x.pack", p.prefix, sum)
	if err := errors.Join(p.file.Sync(), os.Rename(p.file.Name(), name)); err != nil {
		return err
	}
	if err := from.Run(ctx, "index-pack", "--no-rev-index", name); err != nil {
		return err
	}
	// Git makes the index of a named pack readable by everyone, whatever its settings say.
	if err := os.Chmod(strings.TrimSuffix(name, ".pack")+".idx", 0o400); err != nil || len(p.copies) == 0 {
		return err
	}
	// Git reuses a delta only if its base is in the same pack, so no other content comes along.
	return from.Stdin(git.Terminated(p.copies, "\n")).
		Run(ctx, "pack-objects", "--quiet", "--window=0", "--compression=1", "--delta-base-offset", p.prefix+"old")
}

// discard closes the file, and removes it unless it was finished.
func (p *packWriter) discard() error { return errors.Join(p.file.Close(), os.RemoveAll(p.file.Name())) }
