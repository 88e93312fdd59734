package review

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/run"
)

const (
	formatVersion = 1
	// lockPoll is how often a process asks again for the lock that another one holds.
	lockPoll = 10 * time.Millisecond
)

// Path is the file in a run's folder that has its comments. It has no extension, which would make it a log for gc.
func Path(runDir string) string { return filepath.Join(runDir, "comments") }

// An envelope is the stored file. A sealed run's has Sealed in place of Content.
type envelope struct {
	Version int             `json:"version"`
	Unsent  int             `json:"unsent"`
	Content json.RawMessage `json:"content,omitempty"`
	Sealed  []byte          `json:"sealed,omitempty"`
}

// A notebook is all that is kept of one run's review.
type notebook struct {
	Comments []Comment `json:"comments,omitempty"`
	// Viewed has, for each path, the tree in which the person viewed it.
	Viewed  map[string]string `json:"viewed,omitempty"`
	Sending *sending          `json:"sending,omitempty"`
}

func (n *notebook) find(id string) int {
	return slices.IndexFunc(n.Comments, func(c Comment) bool { return c.ID == id })
}

func (n *notebook) drafts() []Comment {
	return slices.DeleteFunc(slices.Clone(n.Comments), func(c Comment) bool { return !c.isDraft() })
}

func readEnvelope(path string) (stored envelope, err error) {
	data, err := privatefs.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	} else if err != nil {
		return stored, err
	}
	err = json.Unmarshal(data, &stored)
	if stored.Version > formatVersion {
		return envelope{}, fault.TooNew("%s was written by a newer landrail", path)
	} else if err != nil {
		return envelope{}, damaged(path, err)
	}
	return stored, nil
}

func damaged(path string, cause error) error {
	return fault.New(fault.InvalidInput, "the comments in %s cannot be read: %w", path, cause).
		Then("restore that file from a backup, or move it away")
}

func (svc *Service) read(s run.State) (*notebook, error) {
	path, book := Path(svc.Engine().Dir(s.Run)), &notebook{}
	stored, err := readEnvelope(path)
	if err != nil {
		return nil, err
	}
	if stored.Sealed != nil {
		opened, err := svc.VaultStore().Open()
		if err != nil {
			return nil, err
		}
		if stored.Content, err = opened.Unseal(stored.Sealed); err != nil {
			return nil, err
		}
	}
	if stored.Content == nil {
		return book, nil
	}
	if err := json.Unmarshal(stored.Content, book); err != nil {
		return nil, damaged(path, err)
	}
	return book, nil
}

func (svc *Service) write(s run.State, book *notebook) error {
	content, err := json.Marshal(book)
	if err != nil {
		return err
	}
	stored := envelope{Version: formatVersion, Unsent: len(book.drafts())}
	if s.Terms.Sealed {
		opened, err := svc.VaultStore().Open()
		if err != nil {
			return err
		}
		if stored.Sealed, err = opened.Seal(content); err != nil {
			return err
		}
	} else {
		stored.Content = content
	}
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(Path(svc.Engine().Dir(s.Run)), data)
}

// update changes a run's notebook while no other request can. It stores nothing if change fails.
func (svc *Service) update(ctx context.Context, s run.State, change func(*notebook) error) error {
	dir := svc.Engine().Dir(s.Run)
	if err := privatefs.Dir(dir); err != nil {
		return err
	}
	lock := flock.New(Path(dir) + "-lock")
	if err := suspended.Lock(ctx, lock, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	book, err := svc.read(s)
	if err != nil {
		return err
	}
	if err := svc.settle(ctx, s, book); err != nil {
		return err
	}
	if err := change(book); err != nil {
		return err
	}
	return svc.write(s, book)
}
