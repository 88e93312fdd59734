package workspace

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/patch"
)

func encoded(e encoding.Encoding, text string) string { return must(e.NewEncoder().String(text)) }

func utf16le(text string) string {
	return encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text)
}

// noise is binary data that is the same for the same seed.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return "\x00" + string(data)
}

// changed returns the tree after an implementer has written content and run script.
func (f *fixture) changed(content files, script string) string {
	f.Helper()
	slot := f.acquire("1")
	work := f.work(slot, f.base.Tree)[0].Source
	f.write(work, content)
	f.sh(work, script)
	return f.snapshot(slot).Tree
}

func TestNoEncodingOrNameHidesText(t *testing.T) {
	before, after := files{}, files{}
	for name, encode := range map[string]func(string) string{
		"nul":             func(s string) string { return "'\x00'\n" + s },
		"esc\x1b[2K\n\"r": func(s string) string { return "\x00\n" + s },
		"le-bom":          utf16le,
		"le":              func(s string) string { return encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), s) },
		"be-bom":          func(s string) string { return encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), s) },
		"be":              func(s string) string { return encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), s) },
		"utf32":           func(s string) string { return encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), s) },
		"japanese": func(s string) string {
			return utf16le(strings.Repeat("これは日本語のテキストです。\n", 9) + s)
		},
		"false-bom":  func(s string) string { return "\xff\xfe\x00\n" + s },
		"appended":   func(s string) string { return utf16le("Write-Host 'one'\n") + "\n\n" + s },
		"script.png": func(s string) string { return "GIF89a='\x00'\n" + s },
	} {
		before[name], after[name] = encode("keep = 1\nkey = 'old'\n"), encode("keep = 1\nkey = 'QUINCE'; \n")
	}
	f := newFixture(t, before)
	tree := f.changed(after, "")

	changes, unreadable, err := f.repo.Compare(t.Context(), f.base.Tree, tree)
	f.ok(err)
	f.equal("unreadable", unreadable, []string{})
	for _, change := range changes {
		f.equal("counts", change, repo.Change{Path: change.Path, Status: "modified", Added: 1, Removed: 1})
	}
	var diff strings.Builder
	f.ok(f.repo.Diff(t.Context(), &diff, f.base.Tree, tree))
	shown, searched := map[string]bool{}, map[string]bool{}
	for _, file := range patch.Parse(diff.String()) {
		shown[file.Path] = slices.ContainsFunc(file.Lines, func(l patch.Line) bool { return l.Kind == patch.Added && l.Text == "key = 'QUINCE'; " })
	}
	f.ok(f.repo.Added(t.Context(), f.base.Tree, tree, func(path string, content io.Reader) error {
		searched[path] = bytes.Contains(must(io.ReadAll(content)), []byte("key = 'QUINCE'"))
		return nil
	}))
	for name := range after {
		if !shown[name] || !searched[name] {
			t.Errorf("%q: shown %t, searched %t", name, shown[name], searched[name])
		}
	}
}

func TestWhatCannotBeShownIsNamedAndListedUnlessAnAsset(t *testing.T) {
	png := "\x89PNG\r\n\x1a\n" + noise(1, 999)
	f := newFixture(t, files{"gone.bin": noise(2, 999), "old.jar": noise(3, 999), "was-text.js": "text\n", "was-binary": noise(4, 999)})
	written := files{
		"logo.PNG": png, "font.woff2": "wOF2" + noise(5, 999), "image.js": png, "script.png": "#!/bin/sh\n" + noise(6, 999),
		"tool": "\x7fELF" + noise(7, 999), "was-text.js": noise(8, 999), "huge.txt": strings.Repeat("line\n", maxShown/5+1),
	}
	written["was-binary"] = "now text\n"
	tree := f.changed(written, "rm gone.bin; mv old.jar new.jar")
	_, unreadable, err := f.repo.Compare(t.Context(), f.base.Tree, tree)
	f.ok(err)
	f.equal("unreadable", unreadable, []string{"huge.txt", "image.js", "script.png", "tool", "was-text.js"})
	var diff strings.Builder
	f.ok(f.repo.Diff(t.Context(), &diff, f.base.Tree, tree))
	for _, want := range []string{
		"and b/logo.PNG differ\n", "and b/tool differ\n", "a/gone.bin and /dev/null differ\n", "rename to new.jar\n", "\n+now text\n", "too large to show",
	} {
		if !strings.Contains(diff.String(), want) {
			t.Errorf("no %q in:\n%.3000s", want, diff.String())
		}
	}
}

func TestPatchAppliesInBothDirections(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		t.Run(hash, func(t *testing.T) {
			f := newFixture(t, files{
				"edited": noise(1, 999), "gone": noise(2, 51), "moved": noise(3, 99), "mode": noise(4, 99), "to-link": noise(5, 99),
				"from-link": "-> text", "to-folder": noise(6, 99), "emptied": noise(7, 99), "text": "a\r\nb", "wide": utf16le("a\n"),
			}, "--object-format="+hash)
			tree := f.changed(files{
				"edited": noise(8, 70_000), "with space": noise(9, 9), "odd\t\"\xff": noise(10, 9), "emptied": "", "text": "a\r\nc",
				"wide": utf16le("b\n"), "late": strings.Repeat("x\n", 5000) + "\x00", "empty": "",
			}, `rm gone to-link from-link to-folder; mv moved 'moved here'; chmod +x mode; ln -s text to-link
				printf '\0\1' >from-link; mkdir to-folder; echo in >to-folder/in`)
			var exact strings.Builder
			f.ok(f.repo.Patch(t.Context(), &exact, f.base.Tree, tree, func(string, io.Reader) error { return nil }))
			f.write(f.state, files{"patch": exact.String()})
			apply := "git apply " + f.state + "/patch"
			f.equal("forward", f.sh(f.root, apply+"; git add -A; git write-tree"), tree)
			f.equal("reverse", f.sh(f.root, apply+" -R; git add -A; git write-tree"), f.base.Tree)
		})
	}
}

func TestPatchIsVettedBeforeItIsWritten(t *testing.T) {
	f := newFixture(t, files{"a": "text\n", "old.bin": noise(1, 99) + utf16le("hunter2-old")})
	tree := f.changed(files{"a": "hunter2-text\n", "new.bin": noise(2, 99) + "hunter2-new"}, "rm old.bin")
	refusal := errors.New("refused")
	for _, secret := range []string{"hunter2-old", "hunter2-new", "hunter2-text"} {
		var out strings.Builder
		err := f.repo.Patch(t.Context(), &out, f.base.Tree, tree, func(_ string, content io.Reader) error {
			if bytes.Contains(must(io.ReadAll(content)), []byte(secret)) {
				return refusal
			}
			return nil
		})
		if !errors.Is(err, refusal) || out.Len() > 0 {
			t.Errorf("%s: got %v after %d bytes", secret, err, out.Len())
		}
	}
}

// Decoding loses nothing: the text can be encoded back to the very same bytes.
func FuzzAsText(f *testing.F) {
	for _, seed := range []string{utf16le("a 😀\n"), "\x00a\x00 \x00b", "a\x00b", "\xff\xfe\x00\xd8", "a\x00\x00\x00"} {
		f.Add([]byte(seed))
	}
	encodings := map[string]encoding.Encoding{
		"":         encoding.Nop,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "UTF-32BE": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, name, _ := asText(data); encoded(encodings[name], string(text)) != string(data) {
			t.Errorf("%q became %q as %s", data, text, name)
		}
	})
}
