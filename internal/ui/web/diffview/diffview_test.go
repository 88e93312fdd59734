package diffview

import (
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/repo/patch"
)

func source(path, hunks string, text []string, notes ...Note) Source {
	file := File{Path: path, Notes: notes}
	return Source{File: file, Text: text, Patch: Own(file, patch.Parse("diff --git a/"+path+" b/"+path+"\n"+hunks))}
}

func linesOf(body *Body) (lines []Line) {
	for _, section := range body.Sections {
		for _, block := range section.Blocks {
			lines = append(lines, block.Lines...)
		}
	}
	return lines
}

func TestColoursAndMarksNeverChangeTheText(t *testing.T) {
	pieces := []string{
		"<script>", `"`, "'", "&amp;", "/*", "*/", "func", " ", "\t", "\r", "\x1b", "\u202e", "\xff", "é", "x", "1", "`", "\x00",
	}
	ours := regexp.MustCompile(`</?mark>|<span class="[a-z-]+">|</span>`)
	random, colours := rand.New(rand.NewPCG(1, 2)), NewHighlighter(time.Minute)
	for round := range 300 {
		var lines strings.Builder
		for _, sign := range " --++" {
			lines.WriteRune(sign)
			for range random.IntN(9) {
				lines.WriteString(pieces[random.IntN(len(pieces))])
			}
			lines.WriteByte('\n')
		}
		hunk := "@@ -1,3 +1,3 @@\n" + lines.String()
		name := []string{"a.go", "a.html", "a.py", "a"}[round%4]
		for _, line := range linesOf(source(name, hunk, nil).Lay(Part{Size: 9}, colours)) {
			bare := ours.ReplaceAllString(string(line.HTML), "")
			if strings.ContainsAny(bare, `<>"`) || html.UnescapeString(bare) != Visible(line.Text) {
				t.Fatalf("%q became %q", line.Text, line.HTML)
			}
		}
	}
}

func TestAChangedWordIsMarkedAndAMissingNewlineIsTold(t *testing.T) {
	const hunk = "@@ -1 +1 @@\n-return one + x\n+return two + x\r\n\\ No newline at end of file\n"
	lines := linesOf(source("a.go", hunk, nil).Lay(Part{Size: 9}, NewHighlighter(time.Minute)))
	const want = `<span class="sx-keyword">return</span> <mark>two</mark> + x<mark><span class="unseen">\r</span></mark>`
	if lines[1].HTML != want || lines[0].Unended || !lines[1].Unended {
		t.Errorf("got %+v", lines)
	}
}

func TestPartsAndGapsShowEachLineOnceWithItsNotes(t *testing.T) {
	var text []string
	for n := range 40 {
		text = append(text, fmt.Sprint("line ", n+1))
	}
	const hunks = "@@ -9,3 +9,4 @@\n line 9\n-old\n+line 10\n+line 11\n line 12\n@@ -30,2 +31 @@\n line 31\n-gone\n"
	s := source("a", hunks, text, Note{Line: 20}, Note{Line: 21}, Note{Line: 10}, Note{Line: 40}, Note{Line: 41}, Note{})
	for size := 1; size < 12; size++ {
		var newNumbers, oldNumbers, noted []int
		var walk func(*Body)
		walk = func(body *Body) {
			for _, section := range body.Sections {
				if section.Gap != nil {
					walk(s.Reveal(*section.Gap, size, size%2 == 0, nil))
				}
				for _, line := range linesOf(&Body{Sections: []Section{section}}) {
					if line.New > 0 && line.Text == text[line.New-1] {
						newNumbers = append(newNumbers, line.New)
					}
					if line.Old > 0 {
						oldNumbers = append(oldNumbers, line.Old)
					}
					if len(line.Notes) > 0 {
						noted = append(noted, line.New)
					}
				}
			}
			if body.Next > 0 {
				walk(s.Lay(Part{Start: body.Next, Size: size}, nil))
			}
		}
		first := s.Lay(Part{Size: size}, nil)
		walk(first)
		for _, numbers := range [][]int{newNumbers, oldNumbers} {
			if !slices.IsSorted(numbers) || len(slices.Compact(slices.Clone(numbers))) != 40 || len(numbers) != 40 {
				t.Errorf("parts of %d: lines %v", size, numbers)
			}
		}
		if !slices.Equal(noted, []int{10, 20, 21, 40}) || len(first.Notes) != 2 {
			t.Errorf("parts of %d: notes at %v, and %d on top", size, noted, len(first.Notes))
		}
	}
}

func TestALongLineOrASpentBudgetLeavesCodePlain(t *testing.T) {
	for text, budget := range map[string]time.Duration{strings.Repeat("var x;", longLine): time.Minute, "var x;": 0} {
		body := source("a.js", "@@ -0,0 +1 @@\n+"+text+"\n", nil).Lay(Part{Size: 9}, NewHighlighter(budget))
		if got := linesOf(body)[0].HTML; string(got) != text {
			t.Errorf("got %.80s", got)
		}
	}
}
