package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// takeOver takes the offer with that id, if one is given, and then shows the others. On a terminal it asks about each.
func (s *session) takeOver(ctx context.Context, id string) ([]config.Offer, error) {
	offers := []config.Offer{}
	if id != "" {
		taken, err := s.app.Setup.TakeOver(id)
		if err != nil {
			return offers, err
		}
		s.showOffer(taken)
		s.showTaken(taken)
		offers = append(offers, taken)
	}
	for {
		// An offer that was taken changes what the next would add.
		open, err := s.app.Setup.Offers()
		next := slices.IndexFunc(open, func(offer config.Offer) bool {
			return !slices.ContainsFunc(offers, func(shown config.Offer) bool { return shown.From == offer.From })
		})
		if err != nil || next < 0 {
			return offers, err
		}
		offer, err := s.makeOffer(ctx, open[next])
		if err != nil {
			return offers, err
		}
		offers = append(offers, offer)
	}
}

func (s *session) makeOffer(ctx context.Context, offer config.Offer) (config.Offer, error) {
	s.showOffer(offer)
	if offer.ID == "" || s.json {
		return offer, nil
	}
	if s.interactive() {
		yes, err := s.confirm(ctx, "Add these settings from %s?", peerName(offer))
		if err != nil {
			return offer, err
		}
		if yes {
			taken, err := s.app.Setup.TakeOver(offer.ID)
			s.showTaken(taken)
			return taken, err
		}
	}
	s.stdout.field("offer", "to add these settings, run: %s", offer.Command)
	return offer, nil
}

func peerName(offer config.Offer) string {
	if offer.From == "overseer" {
		return "AI Overseer"
	}
	return offer.From
}

func (s *session) showOffer(offer config.Offer) {
	if s.json {
		return
	}
	out := s.promptScreen()
	out.field("found", "a configuration of %s", peerName(offer))
	for _, source := range offer.Sources {
		out.field("", "%s", source)
	}
	for _, omission := range offer.LeftOut {
		out.field("left out", "%s: %s", strings.Join(omission.Settings, ", "), omission.Reason)
	}
	for _, addition := range offer.Additions {
		out.field("add", "to %s", addition.Path)
		out.quote(addition.Text)
	}
}

func (s *session) showTaken(offer config.Offer) {
	if s.json {
		return
	}
	for _, addition := range offer.Additions {
		s.stdout.field("updated", "%s", addition.Path)
	}
}
