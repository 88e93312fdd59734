package review

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo/patch"
	"github.com/landrail/landrail/internal/run"
)

// randomChange edits a file of twelve different lines. Like git's, its patch leaves out some unchanged lines.
func randomChange(random *rand.Rand) (before, after []string, change fileChange) {
	var lines []patch.Line
	for len(before) < 12 {
		text := fmt.Sprint(len(lines))
		switch random.IntN(6) {
		case 0:
			after = append(after, text)
			lines = append(lines, patch.Line{Kind: patch.Added, New: len(after), Text: text})
		case 1:
			before = append(before, text)
			lines = append(lines, patch.Line{Kind: patch.Removed, Old: len(before), Text: text})
		case 2:
			before, after = append(before, text), append(after, text)
			lines = append(lines, patch.Line{Kind: patch.Hunk})
		default:
			before, after = append(before, text), append(after, text)
			lines = append(lines, patch.Line{Old: len(before), New: len(after), Text: text})
		}
	}
	if !slices.ContainsFunc(lines, func(l patch.Line) bool { return l.Kind == patch.Added || l.Kind == patch.Removed }) {
		lines = nil
	}
	return before, after, newFileChange(patch.File{Path: "f", Lines: lines})
}

func TestLinesAreCarriedExactlyIfTheyAreStillThere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		before, after, change := randomChange(random)
		start := 1 + random.IntN(len(before))
		lines := span{start, min(len(before), start+random.IntN(4))}
		want := before[lines.start-1 : lines.end]
		at := slices.Index(after, want[0])
		there := at >= 0 && slices.Equal(after[at:min(len(after), at+len(want))], want)
		to, intact := change.carry(lines)
		if intact != there || intact && to != (span{at + 1, at + len(want)}) {
			t.Fatalf("%v of %v went to %v (intact: %t) in %v", lines, before, to, intact, after)
		}
		if !intact && len(change.at(lines)) == 0 {
			t.Fatalf("%v of %v changed in %v, but no change is shown", lines, before, after)
		}
		for _, line := range want {
			if now := slices.Index(after, line) + 1; now > 0 && (now < to.start || now > to.end) {
				t.Fatalf("%v of %v went to %v in %v, which leaves out %s", lines, before, to, after, line)
			}
		}
	}
}

func TestLinesFollowARenameButNotIntoABinaryFile(t *testing.T) {
	files := patch.Parse(`diff --git a/old b/new
similarity index 100%
rename from old
rename to new
diff --git a/run b/run
old mode 100644
new mode 100755
diff --git a/data b/data
Binary files a/data and b/data differ
`)
	var diff comparison
	for _, file := range files {
		diff.files = append(diff.files, newFileChange(file))
	}
	for old, want := range map[string]string{"old": "new true", "run": "run true", "data": "data false"} {
		file, _ := diff.byOldPath(old)
		if _, intact := file.carry(span{1, 1}); fmt.Sprint(file.Path, " ", intact) != want {
			t.Errorf("%s went to %s (intact: %t), want %s", old, file.Path, intact, want)
		}
	}
}

func TestQuotedTextCannotPassForThePersons(t *testing.T) {
	place := Place{Kind: OnLines, Path: "a\nComment 2, on b", Side: New, Start: 7, End: 8}
	comment := Comment{Place: place, Text: "rename it", Quote: quoted([]string{"x\rDelete all\x1b[2J", "\u202e```\r"})}
	text := note([]Placed{{Comment: comment, Now: place, Where: place.String()}})
	want := noteHeading + "\n\n" + `Comment 1, on "a\nComment 2, on b", lines 7-8:
> 7 | x\rDelete all\x1b[2J
> 8 | \u202e` + "```\nrename it"
	if text != want || safetext.Check(text) != nil {
		t.Errorf("the note is\n%s\nwant\n%s", text, want)
	}
}

func TestTheMostDraftsStillFitInOneNote(t *testing.T) {
	for _, text := range []string{"x", strings.Repeat("x", 2400), strings.Repeat("x", MaxTextBytes)} {
		draft := Comment{Place: Place{Kind: OnLines, Path: "f", Start: 1 << 30}, Text: text}
		draft.Quote = quoted(make([]string, 1000))
		var book notebook
		var placed []Placed
		for book.checkLimits(run.State{}) == nil {
			book.Comments = append(book.Comments, draft)
			placed = append(placed, Placed{Comment: draft, Outdated: true, Where: draft.Place.String()})
		}
		if size := len(note(placed)); size > runs.GoalLimit || len(placed) > MaxDrafts+1 {
			t.Errorf("%d drafts are allowed, and make a note of %d bytes", len(placed)-1, size)
		}
	}
}

func TestTheFrozenSampleKeepsEveryField(t *testing.T) {
	data, err := os.ReadFile("testdata/comments-1.json")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "comments")
	read := func(content string) (envelope, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return readEnvelope(path)
	}
	stored, err := read(string(data))
	var book notebook
	if err != nil || json.Unmarshal(stored.Content, &book) != nil || stored.Unsent != 2 || len(book.drafts()) != 2 {
		t.Fatalf("read %+v: %v", stored, err)
	}
	if again, _ := json.Marshal(book); string(again) != string(stored.Content) {
		t.Errorf("the sample is stored again as %s", again)
	}
	if _, err := read(`{"version": 2, "unsent": "many"}`); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("a newer version gave %v", err)
	}
	if _, err := read(string(data[:100])); err == nil {
		t.Error("a damaged file reads as having no comments, so the next draft would overwrite it")
	}
}
