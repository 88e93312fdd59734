package place

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

const (
	version  = 1
	fileName = "places.json"
	lockPoll = 10 * time.Millisecond
)

// A Book lists the places of one state folder.
type Book struct {
	Version int `json:"version"`
	// Home is the identity of the state folder itself.
	Home   string   `json:"home"`
	Places []*Place `json:"places"`

	stateDir string
	restored bool
}

// Read returns the book of a state folder, which may not exist yet. It writes nothing.
func Read(stateDir string) (*Book, error) {
	path, home := filepath.Join(stateDir, fileName), identity(stateDir)
	data, err := privatefs.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Book{Version: version, Home: home, stateDir: stateDir}, nil
	} else if err != nil {
		return nil, err
	}
	b := &Book{stateDir: stateDir}
	err = json.Unmarshal(data, b)
	if b.Version > version {
		return nil, fault.TooNew("%s has format %d, and this landrail reads up to %d", path, b.Version, version)
	} else if err != nil || b.Version != version || b.hasGap() {
		return nil, fault.New(fault.AuditBroken, "%s, which says where your repositories are, is damaged", path).
			Then("restore it from a backup, or remove it if no repository has been moved or replaced")
	}
	if b.restored = b.Home != home; b.restored { // from a backup, probably with the repositories
		b.Home = home
		for _, p := range b.Places {
			if id := p.Kind.identify(p.Path); id != "" && !p.IsAt(p.Path) {
				p.Identity = id
			}
		}
	}
	return b, nil
}

func (b *Book) hasGap() bool {
	for _, p := range b.Places {
		if p == nil || p.Identity == "" || p.Name == "" {
			return true
		}
	}
	return false
}

// Restored reports whether the state folder is a copy. Read has then taken each folder at a known path
// for the one that was there, and Save makes that last.
func (b *Book) Restored() bool { return b.restored }

// Edit calls change with the book while no other process edits it, and then saves it.
func Edit(ctx context.Context, stateDir string, change func(*Book) error) error {
	path := filepath.Join(stateDir, "places.lock")
	if err := errors.Join(privatefs.Dir(stateDir), privatefs.CheckFile(path)); err != nil {
		return err
	}
	lock := flock.New(path)
	defer lock.Close()
	if err := suspended.Lock(ctx, lock, lockPoll); err != nil {
		return err
	}
	book, err := Read(stateDir)
	if err != nil {
		return err
	}
	if err := change(book); err != nil {
		return err
	}
	return book.Save()
}

// Save writes the book. Only a change within Edit may call it.
func (b *Book) Save() error {
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(filepath.Join(b.stateDir, fileName), append(data, '\n'))
}
