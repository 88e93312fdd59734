package rewrite

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/testenv"
)

// A longHistory is a repository whose main branch has one commit after another, each of which changes one
// file. Its first commit has the tag v0.
type longHistory struct {
	testing.TB
	git git.Runner
}

func newLongHistory(t testing.TB, commits, files int) longHistory {
	h := longHistory{TB: t, git: git.Private(testenv.Env(t), t.TempDir())}
	h.line("init", "--bare", "--quiet")
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter A <a@b> %d +0000\ndata <<.\nnumber %[1]d\n.\n", i+1)
		for file := i % files; file == i%files || i == 0 && file < files; file++ {
			fmt.Fprintf(&script, "M 644 inline %d/%d/%d\ndata <<.\n%[3]d %d\n.\n", file/2500, file/50, file, i)
		}
		if i == 0 {
			script.WriteString("reset refs/tags/v0\nfrom refs/heads/main\n")
		}
	}
	h.ok(h.git.Stdin(strings.NewReader(script.String())).Run(t.Context(), "fast-import", "--quiet"))
	return h
}

func (h longHistory) ok(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h longHistory) line(args ...string) string {
	h.Helper()
	out, err := h.git.Line(h.Context(), args...)
	h.ok(err)
	return out
}

// rewrite returns the history of main, and the repository with the new objects in sight.
func (h longHistory) rewrite(limits Limits, oldContent bool) (History, longHistory) {
	objects, tree := h.TempDir(), h.line("rev-parse", "main^{tree}")
	h.ok(os.Mkdir(filepath.Join(objects, "pack"), 0o700))
	refs, err := ListRefs(h.Context(), h.git, "main")
	h.ok(err)
	history, err := Write(h.Context(), Request{
		Git: h.git, Hash: "sha1", Commit: h.line("rev-parse", "main"), Base: Checkout{Stored: tree, Shown: tree},
		Refs: refs, Redact: func(text string) string { return text }, Limits: limits, OldContent: oldContent,
	}, objects)
	h.ok(err)
	h.git = h.git.Env("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + objects)
	return history, h
}

func TestBeyondTheLimitsNoComparisonIsEmpty(t *testing.T) {
	original, limits := newLongHistory(t, 12, 2), Limits{Commits: 8, Trees: 3, TreeBytes: 1 << 20}
	history, shown := original.rewrite(limits, false)
	head := history.Head
	got := []string{
		shown.line("rev-list", "--count", head),
		shown.line("diff", "--name-only", head+"~2", head+"~1"),
		shown.line("diff", "--name-only", head+"~3", head),
		shown.line("diff", "--name-only", head+"~5", head+"~4"),
		shown.line("log", "--format=%s", history.Refs["refs/tags/v0"]),
		strings.Join(history.Shallow, " "),
	}
	want := []string{"8", "0/0/0", "0/0/0\n0/0/1\n" + noticeName, noticeName, "number 1", shown.line("rev-parse", head+"~7")}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if history, _ := original.rewrite(limits, true); history.Head != original.line("rev-parse", "main") {
		t.Error("with old content, the history is not the whole, real one")
	}
}

func TestAddressesLoseTheirCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://ann:SECRET@example.com/a/b.git":  "https://example.com/a/b.git",
		"https://SECRET@example.com/b.git":        "https://example.com/b.git",
		"https://ann:SE/CR@ET@example.com/b.git":  "https://example.com/b.git",
		"https://example.com/b.git?token=SECRET":  "https://example.com/b.git",
		"https://example.com/b.git?token=SE@CRET": "https://",
		"https://git:SECRET@example.com/b.git":    "https://example.com/b.git",
		"ssh://git@example.com:22/b.git":          "ssh://git@example.com:22/b.git",
		"git@example.com:a/b.git":                 "git@example.com:a/b.git",
		"ann:SECRET@example.com:b.git":            "example.com:b.git",
		"ext::sshpass -p SECRET ssh host":         "ext::",
		"https://[::1]/b.git":                     "https://[::1]/b.git",
		"/srv/git/a@b.git":                        "/srv/git/a@b.git",
	} {
		if got := withoutCredentials(address); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}

func TestPlaceholdersAreRecognised(t *testing.T) {
	for _, text := range []string{placeholder(999_999_999), notice(999_999_999)} {
		if !IsPlaceholder([]byte(text)) || len(text) > MaxPlaceholder || IsPlaceholder([]byte(text+"more\n")) {
			t.Errorf("%q", text)
		}
	}
}

func FuzzParseTree(f *testing.F) {
	f.Add("100644 a\x00" + strings.Repeat("i", 20) + "40000 d\x00" + strings.Repeat("j", 20))
	f.Fuzz(func(t *testing.T, text string) {
		if entries, err := parseTree(text, 20); err == nil && formatTree(entries) != text {
			t.Errorf("%q became %q", text, formatTree(entries))
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for _, size := range []struct{ commits, files int }{{1_000, 1_000}, {100_000, 1_000}, {2_000, 100_000}} {
		b.Run(fmt.Sprintf("%d-commits-%d-files", size.commits, size.files), func(b *testing.B) {
			h := newLongHistory(b, size.commits, size.files)
			for b.Loop() {
				h.rewrite(DefaultLimits, false)
			}
		})
	}
}
