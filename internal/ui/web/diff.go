package web

import (
	"bytes"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo/patch"
)

const (
	// patchShown and linesShown bound the patch in a page. A line costs far more memory than its bytes.
	patchShown, linesShown = 8 << 20, 100_000
	// rowsUnfolded bounds the rows that a browser must lay out at first.
	rowsUnfolded = 2000
)

type file struct {
	patch.File
	Rows []row
	Open bool
}

type row struct {
	Class, Text string
	Old, New    int
	Findings    []agent.Finding
}

var rowStyles = [...]struct{ class, sign string }{
	patch.Unchanged: {"", " "},
	patch.Added:     {"added", "+"},
	patch.Removed:   {"removed", "-"},
	patch.Hunk:      {"header", ""},
	patch.Remark:    {"header", ""},
}

// files lays a patch out, with each finding under its line where the patch has that line.
func files(text string, findings []agent.Finding) (files []file) {
	room := rowsUnfolded
	for _, parsed := range patch.Parse(text) {
		f := file{File: parsed, Open: len(parsed.Lines) <= room}
		if f.Open {
			room -= len(parsed.Lines)
		}
		own := slices.DeleteFunc(
			slices.Clone(findings),
			func(finding agent.Finding) bool { return strings.TrimPrefix(finding.Path, "./") != f.Path },
		)
		for _, line := range parsed.Lines {
			kind := rowStyles[line.Kind]
			r := row{Class: kind.class, Text: kind.sign + visible(line.Text), Old: line.Old, New: line.New}
			for _, finding := range own {
				if line.New > 0 && finding.Line == line.New {
					r.Findings, f.Open = append(r.Findings, finding), true
				}
			}
			f.Rows = append(f.Rows, r)
		}
		files = append(files, f)
	}
	return files
}

// visible spells out the characters that would hide or reorder code.
func visible(text string) string {
	var shown strings.Builder
	out := safetext.Visible(&shown)
	_, _ = out.Write([]byte(text)) // a Builder never fails
	_ = out.Close()
	return shown.String()
}

// A head keeps the start of what is written to it.
type head struct {
	kept        strings.Builder
	room, lines int // the bytes and the lines that it still takes
	cut         bool
}

func (h *head) Write(p []byte) (int, error) {
	n := 0
	for line := range bytes.Lines(p[:min(len(p), h.room)]) {
		if h.lines == 0 {
			break
		}
		n += len(line)
		if bytes.HasSuffix(line, []byte("\n")) {
			h.lines--
		}
	}
	h.kept.Write(p[:n])
	h.room, h.cut = h.room-n, h.cut || n < len(p)
	return len(p), nil
}
