package runview

import (
	"cmp"
	"strings"
	"unicode/utf8"

	gitpatch "github.com/landrail/landrail/internal/repo/patch"
)

// rowBytes bounds a row's text. A longer line of a patch takes several rows.
const rowBytes = 4 << 10

type rowKind uint8

const (
	unchanged rowKind = iota
	added
	removed
	fileRow
	hunkRow
	remarkRow // of git's: a mode, a binary file, a missing newline
	findingRow
	commentRow
)

// A row is a line of a patch, as git wrote it but for its sign.
type row struct {
	kind      rowKind
	continued bool // it is a later part of a very long line
	file      int  // an index of the patch's files, or -1
	number    int  // of its line: in the old file if removed, otherwise in the new
	old       int  // its number in the old file, or 0
	text      string
	// other is the line that this one replaces or is replaced by, if that is plain to see.
	other string
}

type file struct {
	path, status   string
	added, removed int
}

// A patch is git's, parsed but not yet made safe or styled.
type patch struct {
	files   []file
	rows    []row
	highest int // of the line numbers
}

var rowKinds = [...]rowKind{
	gitpatch.Unchanged: unchanged,
	gitpatch.Added:     added,
	gitpatch.Removed:   removed,
	gitpatch.Hunk:      hunkRow,
	gitpatch.Remark:    remarkRow,
}

func parsePatch(text string) *patch {
	p := &patch{rows: make([]row, 0, strings.Count(text, "\n"))}
	for _, f := range gitpatch.Parse(text) {
		if f.Path != "" {
			p.files = append(p.files, file{path: f.Path, status: f.Status, added: f.Added, removed: f.Removed})
			p.add(fileRow, gitpatch.Line{})
		}
		for _, line := range f.Lines {
			if f.Path == "" {
				line.Kind = gitpatch.Remark
			}
			p.add(rowKinds[line.Kind], line)
		}
	}
	p.pair()
	return p
}

func (p *patch) add(kind rowKind, line gitpatch.Line) {
	number, text := cmp.Or(line.New, line.Old), line.Text
	p.highest = max(p.highest, number)
	for continued := false; !continued || text != ""; continued = true {
		size := min(len(text), rowBytes)
		for size < len(text) && size > rowBytes-utf8.UTFMax && !utf8.RuneStart(text[size]) {
			size--
		}
		p.rows = append(
			p.rows,
			row{
				kind:      kind,
				continued: continued,
				file:      len(p.files) - 1,
				number:    number,
				old:       line.Old,
				text:      text[:size],
			},
		)
		text = text[size:]
	}
}

// pair matches the lines of each block that replaces as many lines as it adds.
func (p *patch) pair() {
	count := func(from int, kind rowKind) (n int) {
		for from+n < len(p.rows) && p.rows[from+n].kind == kind {
			n++
		}
		return n
	}
	for i := 0; i < len(p.rows); i++ {
		n := count(i, removed)
		if n > 0 && count(i+n, added) == n {
			for j := i; j < i+n; j++ {
				p.rows[j].other, p.rows[j+n].other = p.rows[j+n].text, p.rows[j].text
			}
		}
		i += n
	}
}
