// Package pack keeps packs: folders with a prompt, skills and tools, frozen by
// digest, and the person's grants for those tools. It runs nothing.
package pack

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// version is that of pack.yaml, of a frozen copy and of the store's records.
const version = 1

const (
	manifestFile = "pack.yaml"
	promptFile   = "prompt.md"
	skillFiles   = "skills/*/SKILL.md"

	maxEntries = 1000
	maxSize    = 16 << 20
	maxText    = 128 << 10 // of the manifest, and of the prompt
)

// A Pack is the content of a folder at one moment.
type Pack struct {
	Manifest
	Digest string
	Prompt string
	// Skills are the paths of the SKILL.md files.
	Skills []string
	Files  []File
}

// A File is one of a pack's files. Of its mode only Executable counts.
type File struct {
	Path       string `json:"path"`
	Executable bool   `json:"executable,omitempty"`
	Content    []byte `json:"content"`
}

// frozen is the stored form of a pack. The digest is that of its JSON.
type frozen struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`
}

func freeze(files []File) (data []byte, digest string) {
	data, _ = json.Marshal(frozen{Version: version, Files: files}) // strings and bytes always encode
	return data, digestOf(data)
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Read reads and checks the pack in a folder.
func Read(dir string) (*Pack, error) {
	if _, err := os.Lstat(filepath.Join(dir, manifestFile)); err != nil {
		return nil, fault.New(fault.InvalidInput, "%s is not a pack: %w", dir, err).Then("landrail pack create DIR")
	}
	files, err := readFiles(dir)
	var p *Pack
	if err == nil {
		p, err = parse(files)
	}
	if err != nil {
		code := fault.InvalidInput
		if errors.Is(err, errTooNew) {
			code = fault.FormatTooNew
		}
		return nil, fault.New(code, "the pack in %s: %w", dir, err).Then("correct it, and build again")
	}
	_, p.Digest = freeze(files)
	return p, nil
}

// readFiles takes a symlink to a file in the folder as that file, and refuses any other.
func readFiles(dir string) (files []File, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	room, entries := maxSize, 0
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entries > maxEntries:
			return fmt.Errorf("it has more than %d files and folders", maxEntries)
		case !utf8.ValidString(name) || strings.ContainsAny(name, "\n\r\t") || safetext.Check(name) != nil:
			return fmt.Errorf("the name %q is not plain text", name)
		case entry.IsDir(), entry.Name() == ".git", entry.Name() == ".DS_Store":
			return nil
		}
		file, err := readFile(root, name, room)
		files, room = append(files, file), room-len(file.Content)
		return err
	})
	return files, err
}

func readFile(root *os.Root, name string, room int) (File, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not hang us
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return File{}, cmp.Or(err, fmt.Errorf("%s is neither a regular file nor a symlink to one", name))
	}
	content, err := io.ReadAll(io.LimitReader(file, int64(room)+1))
	if len(content) > room {
		return File{}, fmt.Errorf("%s takes it over %d MiB", name, maxSize>>20)
	}
	return File{Path: name, Executable: info.Mode()&0o100 != 0, Content: content}, err
}

func parse(files []File) (*Pack, error) {
	p := &Pack{Files: files}
	var manifest string
	for _, file := range files {
		var err error
		switch isSkill, _ := path.Match(skillFiles, file.Path); {
		case isSkill:
			p.Skills = append(p.Skills, file.Path)
		case file.Path == promptFile:
			p.Prompt, err = file.text()
		case file.Path == manifestFile:
			manifest, err = file.text()
		default:
			err = file.checkScript()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	var err error
	p.Manifest, err = parseManifest(manifest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	return p, nil
}

func (f File) text() (string, error) {
	if len(f.Content) > maxText {
		return "", fmt.Errorf("it is longer than %d KiB", maxText>>10)
	}
	text, err := safetext.Decode(f.Content)
	return text, cmp.Or(err, safetext.Check(text))
}

// checkScript refuses a script that would fail with no hint of the cause.
func (f File) checkScript() error {
	first, _, _ := bytes.Cut(f.Content, []byte("\n"))
	switch {
	case bytes.HasPrefix(first, []byte("\uFEFF#!")):
		return errors.New("a script cannot begin with a byte order mark; save it without one")
	case bytes.HasPrefix(first, []byte("#!")) && bytes.HasSuffix(first, []byte("\r")):
		return errors.New("a script cannot have CRLF line endings; save it with LF")
	}
	return nil
}

// Unpack writes the files into dir.
func (p *Pack) Unpack(dir string) error { return writeFiles(dir, p.Files, 0o600) }

func writeFiles(dir string, files []File, mode fs.FileMode) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	searchable := mode | (mode&0o444)>>2
	for _, file := range files {
		own := mode
		if file.Executable {
			own = searchable
		}
		err := cmp.Or(root.MkdirAll(path.Dir(file.Path), searchable), root.WriteFile(file.Path, file.Content, own))
		if err != nil {
			return err
		}
	}
	return nil
}
