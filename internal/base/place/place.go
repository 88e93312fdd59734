// Package place recognises the folders that landrail has worked in, after a rename too, and writes
// nothing in them. Each has a name for life, under which its trust, trees and memory are filed.
package place

import (
	"fmt"
	"path/filepath"
	"slices"
)

// A Kind says what a folder is to landrail.
type Kind string

// The kinds of folder.
const (
	// Checkout is the root of a checkout, or a folder with no repository. Its name is its first path.
	Checkout Kind = "checkout"
	// Repository is the git folder that worktrees share, or a folder with no repository. Its name is
	// that of its private folder.
	Repository Kind = "repository"
)

// A Place is one folder, where it was last seen.
type Place struct {
	Kind     Kind   `json:"kind"`
	Path     string `json:"path"`
	Identity string `json:"identity"`
	Name     string `json:"name"`
	// Repository is the name of a checkout's repository.
	Repository string `json:"repository,omitempty"`
}

// identify prefers a checkout's git folder, so that a new repository in an emptied folder is a new one.
func (k Kind) identify(dir string) string {
	if id := identity(filepath.Join(dir, ".git")); id != "" && k == Checkout {
		return id
	}
	return identity(dir)
}

// IsAt reports whether dir is this very folder. A plain folder stays itself when it gets a repository.
func (p *Place) IsAt(dir string) bool {
	return p.Identity == p.Kind.identify(dir) || p.Identity == identity(dir)
}

// Find returns the place that dir is, or nil. A snapshot or a second mount has the identity of its
// original, so a folder counts as moved only when it has left its path.
func (b *Book) Find(kind Kind, dir string) *Place {
	ids := []string{kind.identify(dir), identity(dir)}
	var moved *Place
	for _, p := range b.Places {
		switch {
		case p.Kind != kind:
		case p.Path == dir && (ids[0] == "" || slices.Contains(ids, p.Identity)):
			return p
		case slices.Contains(ids, p.Identity) && !p.IsAt(p.Path):
			moved = p
		}
	}
	return moved
}

// LastAt returns the checkout that was last seen at dir, or nil.
func (b *Book) LastAt(dir string) *Place {
	return b.first(func(p *Place) bool { return p.Kind == Checkout && p.Path == dir })
}

// Named returns the place with that name, or nil.
func (b *Book) Named(kind Kind, name string) *Place {
	return b.first(func(p *Place) bool { return p.Kind == kind && p.Name == name })
}

func (b *Book) first(matches func(*Place) bool) *Place {
	if i := slices.IndexFunc(b.Places, matches); i >= 0 {
		return b.Places[i]
	}
	return nil
}

// Name returns dir's name. For an unknown folder that is usual, which comes from its path, unless
// a folder that was there before has taken it.
func (b *Book) Name(kind Kind, dir, usual string) string {
	if known := b.Find(kind, dir); known != nil {
		return known.Name
	}
	if b.Named(kind, usual) != nil {
		return fmt.Sprintf("%s-%s", usual, kind.identify(dir))
	}
	return usual
}

// Add remembers dir under a name that Name gave, and returns nil if it has no identity.
func (b *Book) Add(kind Kind, dir, name string) *Place {
	p := &Place{Kind: kind, Path: dir, Identity: kind.identify(dir), Name: name}
	if p.Identity == "" {
		return nil
	}
	b.Places = append(b.Places, p)
	return p
}

// Become makes p stand for the folder dir, and forgets what dir was.
func (b *Book) Become(p *Place, dir string) {
	was := b.Find(p.Kind, dir)
	b.Places = slices.DeleteFunc(b.Places, func(other *Place) bool { return other == was && other != p })
	p.Path, p.Identity = dir, p.Kind.identify(dir)
	if p.Identity == "" {
		p.Identity = "unknown" // so that it is found by its path alone
	}
}

// NameOf reads the book in stateDir, and returns Name.
func NameOf(stateDir string, kind Kind, dir, usual string) (string, error) {
	book, err := Read(stateDir)
	if err != nil {
		return "", err
	}
	return book.Name(kind, dir, usual), nil
}
