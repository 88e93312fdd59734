package memory

import (
	"context"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/place"
)

// nameOf is what the facts of the checkout at root are filed under, so that they follow a move.
func (s Store) nameOf(root string) (string, error) {
	return place.NameOf(filepath.Dir(s.Journal.Path()), place.Checkout, root, root)
}

// All returns the facts of every repository, each with the path that its repository has now.
func (s Store) All(ctx context.Context) ([]Fact, error) {
	book, err := place.Read(filepath.Dir(s.Journal.Path()))
	if err != nil {
		return nil, err
	}
	facts, err := s.filed(ctx)
	for i, fact := range facts {
		if checkout := book.Named(place.Checkout, fact.Repository); checkout != nil {
			facts[i].Repository = checkout.Path
		}
	}
	return facts, err
}
