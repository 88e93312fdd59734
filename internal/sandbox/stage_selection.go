package sandbox

import (
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/proc"
)

// A selection is the part of a folder that is worth copying, by path in the original. A path is true
// if all below it is wanted, and false if it only leads to such a path. A nil selection is everything.
type selection map[string]bool

// selectionFor asks p's mount what the working folder needs of it.
func (s *stage) selectionFor(p *place) selection {
	if p.Needs == nil || len(p.Layers) > 0 || s.workspace == nil { // a layer was selected when it was made
		return nil
	}
	workspace, err := os.OpenRoot(s.workspace.Source)
	if err != nil {
		return nil
	}
	defer workspace.Close()
	source := proc.Resolved(p.Source)
	selected := selection{source: false}
	for _, name := range p.Needs(workspace.FS()) {
		if !filepath.IsLocal(name) {
			continue
		}
		path := filepath.Join(source, name)
		selected[path] = true
		for ; path != source; path = filepath.Dir(path) {
			if _, known := selected[path]; !known {
				selected[path] = false
			}
		}
	}
	return selected
}

// lstat is os.Lstat for an original that has only what is selected. It also returns what is selected below path.
func (s selection) lstat(path string) (info os.FileInfo, below selection, err error) {
	whole, listed := s[path]
	if s != nil && !listed {
		return nil, s, os.ErrNotExist
	}
	if !whole {
		below = s
	}
	info, err = os.Lstat(path)
	return info, below, err
}
