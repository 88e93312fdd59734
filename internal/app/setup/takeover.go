package setup

import (
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// Offers lists what can be taken over from stringbean and AI Overseer. It writes nothing.
func (svc *Service) Offers() ([]config.Offer, error) {
	root, _, err := svc.Root()
	if err != nil {
		return nil, err
	}
	return config.Takeover{
		Paths: svc.Paths(), Root: root, Env: svc.Env(), Known: adapter.Known(),
		CheckAgent: func(profile config.Agent) error {
			_, err := adapter.For(profile)
			return err
		},
	}.Offers()
}

// TakeOver writes the offer with that id, which changes whenever the additions do. So nothing is written
// that the person was not shown. It vets no agent and trusts no file.
func (svc *Service) TakeOver(id string) (config.Offer, error) {
	offers, err := svc.Offers()
	if err != nil {
		return config.Offer{}, err
	}
	for _, offer := range offers {
		if offer.ID != id || id == "" {
			continue
		}
		for _, addition := range offer.Additions {
			if err := addition.Write(); err != nil {
				return config.Offer{}, err
			}
		}
		offer.Taken, offer.Command = true, ""
		return offer, nil
	}
	return config.Offer{}, fault.New(
		fault.Usage,
		"there is no offer %q: it has been taken, or the files have changed since it was made",
		id,
	).Then("landrail init")
}
