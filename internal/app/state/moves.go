package state

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/place"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// followMoves gives the checkout at root the runs that it had at another path, and takes from it
// those of a checkout that was at root before. It reports whether it took any such away.
func (req *Request) followMoves(ctx context.Context, j *journal.Journal, root string) (replaced bool, err error) {
	book, err := place.Read(req.Paths().State)
	if err != nil || !book.Restored() && book.Find(place.Checkout, root) == book.LastAt(root) {
		return false, err
	}
	err = place.Edit(ctx, req.Paths().State, func(book *place.Book) error {
		moves := mover{book: book, journal: j}
		found, last := book.Find(place.Checkout, root), book.LastAt(root)
		replaced = last != nil && last != found
		switch found {
		case last:
			return nil
		case nil:
			return moves.vacate(ctx, root)
		default:
			return moves.followAll(ctx, found.Path, root)
		}
	})
	return replaced, err
}

// A mover changes the journal and the book together. Each step may be repeated after a crash.
type mover struct {
	book    *place.Book
	journal *journal.Journal
}

// followAll follows a checkout, and the others that moved with it: inside it, or in a renamed parent.
func (m mover) followAll(ctx context.Context, from, to string) error {
	if err := m.follow(ctx, m.book.LastAt(from), to); err != nil {
		return err
	}
	for filepath.Base(from) == filepath.Base(to) && from != filepath.Dir(from) && to != filepath.Dir(to) {
		from, to = filepath.Dir(from), filepath.Dir(to)
	}
	for _, other := range m.book.Places {
		below, inside := strings.CutPrefix(other.Path, from+"/")
		if now := filepath.Join(to, below); inside && m.book.Find(place.Checkout, now) == other {
			if err := m.follow(ctx, other, now); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m mover) follow(ctx context.Context, checkout *place.Place, to string) error {
	if checkout.Path == to {
		return nil
	}
	if err := m.vacate(ctx, to); err != nil {
		return err
	}
	return m.move(ctx, checkout, to)
}

// vacate files the checkout that was last at root, if any, under a path where nothing is, until it turns up.
func (m mover) vacate(ctx context.Context, root string) error {
	last := m.book.LastAt(root)
	if last == nil {
		return nil
	}
	aside := root + " (replaced)"
	for n := 2; m.book.LastAt(aside) != nil; n++ {
		aside = fmt.Sprintf("%s (replaced %d)", root, n)
	}
	return m.move(ctx, last, aside)
}

func (m mover) move(ctx context.Context, checkout *place.Place, to string) error {
	if err := m.journal.Move(ctx, checkout.Path, to); err != nil {
		return err
	}
	checkout.Path = to
	return m.book.Save()
}

// refuseReplaced keeps a run from the repository that has taken the path of its own.
func (req *Request) refuseReplaced(ctx context.Context, terms run.Terms) error {
	replaced, err := req.followMoves(ctx, req.Engine().Journal, terms.Root)
	if replaced && err == nil && terms.Base.Tree != "" {
		return workspace.Gone(terms.Root)
	}
	return err
}

// remember notes a checkout and its repository, so that they are recognised after a move.
func (req *Request) remember(ctx context.Context, private *workspace.Repo) error {
	root, shared, name := private.Root(), private.Shared(), filepath.Base(private.Dir())
	note := func(book *place.Book) (changed bool) {
		if known := book.Find(place.Repository, shared); known == nil {
			changed = book.Add(place.Repository, shared, name) != nil
		} else if known.Path != shared {
			known.Path, changed = shared, true
		}
		checkout := book.Find(place.Checkout, root)
		if checkout == nil {
			checkout = book.Add(place.Checkout, root, book.Name(place.Checkout, root, root))
		}
		if checkout != nil && checkout.Repository != name {
			checkout.Repository, changed = name, true
		}
		return changed
	}
	book, err := place.Read(req.Paths().State)
	if err != nil {
		return err
	}
	// A linked worktree names its repository by path, so git takes a copy at that path for the original.
	if known := book.Find(place.Checkout, root); known != nil && known.Repository != name && workspace.IsLinked(root) {
		return fault.New(fault.NotARepository, "the worktree %s now leads to another repository, %s", root, shared).
			Then("in the repository that it was made from: git worktree repair <this worktree>")
	}
	if !note(book) {
		return nil
	}
	return place.Edit(ctx, req.Paths().State, func(book *place.Book) error {
		note(book)
		return nil
	})
}

// Adopt gives the working folder's checkout everything of the one that a run with these terms was made
// in. It is for a copy that has taken the place of its original, which nothing but the person can know.
func (req *Request) Adopt(ctx context.Context, terms run.Terms) (root string, err error) {
	root, plain, err := req.Root()
	if err != nil || root == terms.Root {
		return root, err
	}
	j := req.Engine().Journal
	own, err := j.Runs(ctx, journal.Filter{Root: root, Limit: 1})
	if err != nil {
		return "", err
	} else if len(own) > 0 {
		return "", fault.New(fault.WrongState, "%s has runs of its own, so it cannot take over another's", root).
			Then("clone it to a new folder, and adopt the runs there")
	}
	private, err := req.openWorkspace(ctx, root, plain)
	if err != nil {
		return "", err
	}
	if plain != terms.Base.Plain || !plain && !private.HasCommit(ctx, terms.Base.Commit) {
		return "", fault.New(fault.WrongState, "%s lacks the commit that the run started from", root).
			Then("cd <a copy of the run's repository>")
	}
	return root, place.Edit(ctx, req.Paths().State, func(book *place.Book) error {
		checkout := book.LastAt(terms.Root)
		if checkout == nil || checkout.IsAt(terms.Root) {
			return fault.New(fault.WrongState, "the run's repository, %s, is not known to be gone", terms.Root).
				Then("work on the run there")
		}
		if err := j.Move(ctx, terms.Root, root); err != nil {
			return err
		}
		book.Become(checkout, root)
		if repository := book.Named(place.Repository, checkout.Repository); repository != nil {
			book.Become(repository, private.Shared())
		}
		return nil
	})
}
