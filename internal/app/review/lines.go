package review

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/patch"
)

// A span is the lines from start to end. With end before start, it is the gap just before line start.
type span struct{ start, end int }

// A block is a run of removed and added lines, with no unchanged line among them.
type block struct {
	old, new span
	lines    []patch.Line
}

// A fileChange is how one file differs between two trees. The zero value is a file that is the same in both.
type fileChange struct {
	patch.File
	oldPath string
	blocks  []block
}

func newFileChange(file patch.File) fileChange {
	change := fileChange{File: file, oldPath: file.Path}
	if old, renamed := strings.CutPrefix(file.Status, "renamed from "); renamed {
		change.oldPath = old
	}
	shift, inBlock := 0, false // shift is what the blocks so far have added to a line's number
	for _, line := range file.Lines {
		if line.Kind != patch.Added && line.Kind != patch.Removed {
			inBlock = inBlock && line.Kind == patch.Remark
			continue
		}
		if !inBlock {
			start := line.Old
			if line.Kind == patch.Added {
				start = line.New - shift
			}
			change.blocks = append(change.blocks,
				block{old: span{start, start - 1}, new: span{start + shift, start + shift - 1}})
			inBlock = true
		}
		last := &change.blocks[len(change.blocks)-1]
		last.lines = append(last.lines, line)
		if line.Kind == patch.Added {
			last.new.end++
			shift++
		} else {
			last.old.end++
			shift--
		}
	}
	return change
}

// opaque reports whether the patch cannot say where the file's lines went.
func (f fileChange) opaque() bool {
	return f.Status == "deleted" || len(f.blocks) == 0 && slices.ContainsFunc(f.Lines, func(line patch.Line) bool {
		return !strings.HasPrefix(line.Text, "old mode ") && !strings.HasPrefix(line.Text, "new mode ")
	})
}

// carry returns where the old file's lines are in the new one. If any of them changed, or a line came between
// them, intact is false and the result covers what took their place.
func (f fileChange) carry(lines span) (to span, intact bool) {
	to, intact = lines, !f.opaque()
	for _, b := range f.blocks {
		switch shift := b.new.end - b.old.end; {
		case b.old.end < lines.start:
			to = span{lines.start + shift, lines.end + shift}
		case b.old.start <= lines.end:
			intact = false
			if b.old.start <= lines.start {
				to.start = b.new.start
			}
			to.end = max(lines.end, b.old.end) + shift
		}
	}
	return to, intact
}

// at returns the changes to the old file's lines, with any lines that were added right next to them.
func (f fileChange) at(lines span) (changed []patch.Line) {
	for _, b := range f.blocks {
		reach := 0
		if b.old.end < b.old.start || lines.end < lines.start {
			reach = 1
		}
		if b.old.end >= lines.start-reach && b.old.start <= lines.end+reach {
			changed = append(changed, b.lines...)
		}
	}
	return changed
}

// shown returns the text of some lines of one side, if the patch has them all.
func (f fileChange) shown(side Side, lines span) (texts []string, whole bool) {
	for _, line := range f.Lines {
		number := line.New
		if side == Old {
			number = line.Old
		}
		if number >= lines.start && number <= lines.end {
			texts = append(texts, line.Text)
		}
	}
	return texts, len(texts) == lines.end-lines.start+1
}
