package diffview

import (
	"cmp"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/patch"
)

// noteContext is how many lines are shown on each side of a note that no hunk holds.
const noteContext = 2

// A Body is a file's diff, or one part of a long one.
type Body struct {
	// Added and Removed count the lines of the whole diff.
	Added, Removed int
	// Notes are those that stand at no line that can be shown.
	Notes    []Note
	Pictures []Picture
	Sections []Section
	// Next is the Start of the following part, or 0. Left is the number of lines from there on.
	Next, Left int
}

// A Picture is an image with its caption, or the reason why there is none.
type Picture struct {
	Caption, Problem string
	Source           template.URL
}

// A Section is a hunk, some unchanged lines outside any hunk, a gap or a remark.
type Section struct {
	Hunk *Hunk
	// Continued means that the hunk began in an earlier part.
	Continued bool
	Blocks    []Block
	Gap       *Gap
	Remark    string
}

// A Hunk is the header of a hunk.
type Hunk struct {
	repo.Hunk
	Header string
	// Exact is false where the hunk is not one of the file's own bytes at one path, so it cannot be dropped alone.
	Exact bool
}

// A Gap is unchanged lines that are not shown. First and Last are in the new file, and the old numbers are Shift more.
type Gap struct{ First, Last, Shift int }

// Size returns the number of lines.
func (g Gap) Size() int { return g.Last - g.First + 1 }

// A Block is a run of unchanged lines, or else removed lines and the added ones that replace them.
type Block struct {
	Changed bool
	Lines   []Line
}

// A Line is a line of code.
type Line struct {
	patch.Line
	HTML template.HTML
	// Unended means that the file ends here without a newline.
	Unended bool
	Notes   []Note
}

// Class returns added, removed or context.
func (l Line) Class() string {
	return [...]string{patch.Unchanged: "context", patch.Added: "added", patch.Removed: "removed"}[l.Kind]
}

// A Source is what a Body is made from.
type Source struct {
	File File
	// Patch is the file's lines of the patch.
	Patch []patch.Line
	// Text is the lines of the new file. Without them there are no gaps to open.
	Text []string
}

// A Part is the lines of a patch from Start on, about Size of them.
type Part struct{ Start, Size int }

// Own returns the lines of a patch that belong to a file. git gives some files two sections, such as one that
// became a symlink. If none is the file's, the result says so, lest the file pass for unchanged.
func Own(file File, sections []patch.File) (lines []patch.Line) {
	found := false
	for _, section := range sections {
		if section.Path == file.Path || section.Path == file.OldPath && section.Status == "deleted" {
			lines, found = append(lines, section.Lines...), true
		}
	}
	if !found {
		return []patch.Line{{Kind: patch.Remark, Text: "This file's change cannot be shown here. See landrail diff."}}
	}
	return lines
}

// Lay lays out one part of a file's diff.
func (s Source) Lay(part Part, colours *Highlighter) *Body {
	start := min(max(part.Start, 0), len(s.Patch))
	end := s.partEnd(start, part.Size)
	body := &Body{}
	if end < len(s.Patch) {
		body.Next, body.Left = end, len(s.Patch)-end
	}
	exact := s.File.OldPath == ""
	var hunk *Hunk
	unshown := Gap{First: 1} // what follows the last hunk so far
	for i := 0; i < end; i++ {
		switch line := s.Patch[i]; {
		case line.Kind == patch.Hunk:
			hunk = parseHunk(s.File.Path, line.Text, exact)
			unshown.Last = hunk.firstNew() - 1
			if i >= start {
				body.Sections = append(body.Sections, s.between(unshown, colours)...)
			}
			unshown.First = hunk.firstNew() + hunk.NewLines
			unshown.Shift = hunk.firstOld() + hunk.OldLines - unshown.First
		case line.Kind == patch.Remark && !isUnended(line):
			exact = exact && !strings.Contains(line.Text, "decoded from")
			if i >= start && !strings.HasPrefix(line.Text, "old mode ") && !strings.HasPrefix(line.Text, "new mode ") {
				body.Sections = append(body.Sections, Section{Remark: line.Text})
			}
		case i >= start:
			length := 1
			for i+length < end && isCode(s.Patch[i+length]) {
				length++
			}
			body.Sections = append(body.Sections, Section{
				Hunk: hunk, Continued: i > 0 && i == start, Blocks: s.blocks(s.Patch[i:i+length], colours),
			})
			i += length - 1
		}
	}
	if body.Next == 0 {
		unshown.Last = len(s.Text)
		body.Sections = append(body.Sections, s.between(unshown, colours)...)
	}
	if start == 0 {
		s.sumUp(body)
	}
	return body
}

// partEnd keeps a header with its hunk and, within reason, removed lines with what replaces them.
func (s Source) partEnd(start, size int) int {
	end, bytes := start, 0
	for ; end < len(s.Patch); end++ {
		line := s.Patch[end]
		full := end-start >= size || bytes > size*1000
		if full && !isUnended(line) && s.Patch[end-1].Kind != patch.Hunk {
			replaces := line.Kind != patch.Unchanged && line.Kind != patch.Hunk && s.removesBefore(start, end)
			if !replaces || end-start >= 2*size || bytes > size*1000 {
				break
			}
		}
		bytes += len(line.Text)
	}
	return end
}

// removesBefore reports whether the changed lines that end at end include a removed one.
func (s Source) removesBefore(start, end int) bool {
	for end > start && s.Patch[end-1].Kind == patch.Added {
		end--
	}
	return end > start && s.Patch[end-1].Kind == patch.Removed
}

// sumUp counts the lines, and finds the notes that no line will show.
func (s Source) sumUp(body *Body) {
	body.Notes = slices.DeleteFunc(slices.Clone(s.File.Notes), func(note Note) bool {
		return note.Line > 0 && (note.Line <= len(s.Text) ||
			slices.ContainsFunc(s.Patch, func(line patch.Line) bool { return line.New == note.Line }))
	})
	for _, line := range s.Patch {
		switch line.Kind {
		case patch.Added:
			body.Added++
		case patch.Removed:
			body.Removed++
		}
	}
}

// between returns a gap, opened around each note in it.
func (s Source) between(gap Gap, colours *Highlighter) (sections []Section) {
	gap.Last = min(gap.Last, len(s.Text))
	notes := slices.SortedFunc(slices.Values(s.File.Notes), func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
	for _, note := range notes {
		if note.Line < gap.First || note.Line > gap.Last {
			continue
		}
		shown := Gap{max(note.Line-noteContext, gap.First), min(note.Line+noteContext, gap.Last), gap.Shift}
		if shown.First > gap.First {
			sections = append(sections, Section{Gap: &Gap{gap.First, shown.First - 1, gap.Shift}})
		}
		sections = append(sections, s.unchanged(shown, colours))
		gap.First = shown.Last + 1
	}
	if gap.Size() > 0 {
		sections = append(sections, Section{Gap: &gap})
	}
	return sections
}

// Reveal shows up to size lines of a gap, from its end if upward is set, and leaves the rest as a gap.
func (s Source) Reveal(gap Gap, size int, upward bool, colours *Highlighter) *Body {
	gap.First, gap.Last = max(gap.First, 1), min(gap.Last, len(s.Text))
	shown, rest := gap, gap
	switch {
	case gap.Size() <= size:
		return &Body{Sections: []Section{s.unchanged(gap, colours)}}
	case upward:
		shown.First, rest.Last = gap.Last-size+1, gap.Last-size
		return &Body{Sections: []Section{{Gap: &rest}, s.unchanged(shown, colours)}}
	}
	shown.Last, rest.First = gap.First+size-1, gap.First+size
	return &Body{Sections: []Section{s.unchanged(shown, colours), {Gap: &rest}}}
}

func (s Source) unchanged(gap Gap, colours *Highlighter) Section {
	var lines []patch.Line
	for n := gap.First; n <= gap.Last; n++ {
		lines = append(lines, patch.Line{Old: n + gap.Shift, New: n, Text: s.Text[n-1]})
	}
	return Section{Blocks: s.blocks(lines, colours)}
}

// blocks colours consecutive lines of code, and groups them.
func (s Source) blocks(code []patch.Line, colours *Highlighter) (blocks []Block) {
	var lines []Line
	for _, line := range code {
		if isUnended(line) {
			if len(lines) > 0 {
				lines[len(lines)-1].Unended = true
			}
			continue
		}
		laid := Line{Line: line}
		for _, note := range s.File.Notes {
			if line.New > 0 && note.Line == line.New {
				laid.Notes = append(laid.Notes, note)
			}
		}
		lines = append(lines, laid)
	}
	tokens := colours.tokens(s.File.Path, lines)
	for start := 0; start < len(lines); {
		end, changed := start, lines[start].Kind != patch.Unchanged
		for end < len(lines) && (lines[end].Kind != patch.Unchanged) == changed {
			end++
		}
		block := Block{Changed: changed, Lines: lines[start:end]}
		for i, words := range changedWords(block.Lines) {
			block.Lines[i].HTML = markUp(block.Lines[i].Text, tokens[start+i], words)
		}
		blocks, start = append(blocks, block), end
	}
	return blocks
}

func isUnended(line patch.Line) bool {
	return line.Kind == patch.Remark && strings.HasPrefix(line.Text, `\ `)
}

func isCode(line patch.Line) bool {
	return line.Kind != patch.Hunk && (line.Kind != patch.Remark || isUnended(line))
}

// parseHunk reads "@@ -1,2 +3,4 @@ heading".
func parseHunk(path, header string, exact bool) *Hunk {
	hunk := &Hunk{Hunk: repo.Hunk{Path: path}, Header: header, Exact: exact}
	if fields := strings.SplitN(header, " ", 4); len(fields) == 4 {
		hunk.OldStart, hunk.OldLines = parseRange(fields[1])
		hunk.NewStart, hunk.NewLines = parseRange(fields[2])
	}
	return hunk
}

func parseRange(text string) (start, lines int) {
	first, count, _ := strings.Cut(strings.TrimLeft(text, "+-"), ",")
	start, _ = strconv.Atoi(first)
	lines, _ = strconv.Atoi(cmp.Or(count, "1")) // git leaves out a count of one
	return start, lines
}

func (h *Hunk) firstOld() int { return firstLine(h.OldStart, h.OldLines) }
func (h *Hunk) firstNew() int { return firstLine(h.NewStart, h.NewLines) }

// firstLine allows for git, which names an empty range by the line before it.
func firstLine(start, lines int) int {
	if lines == 0 {
		return start + 1
	}
	return start
}
