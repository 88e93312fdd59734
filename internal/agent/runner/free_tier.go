package runner

import (
	"context"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
)

// orFreeModel makes a call again with the model that an unpaid key may use, if
// the vendor refused the default one for that reason. A model that the person chose is never replaced.
func (s *session) orFreeModel(
	ctx context.Context,
	c Call,
	outcome agent.Outcome,
) (agent.Outcome, error) {
	free := adapter.FreeModel(s.cli, outcome.Failure)
	if free == "" {
		return outcome, nil
	}
	advice := "set agents." + c.Profile.Name + ".model to " + free + " in your config.yaml"
	if s.profile.ModelFor(c.Effort) != "" {
		outcome.Failure.Message = "an unpaid key cannot use this model, so " + advice + ": " + outcome.Failure.Message
		return outcome, nil
	}
	c.Profile.Model = free
	outcome, err := s.Call(ctx, c)
	outcome.Warnings = append(outcome.Warnings,
		"an unpaid key cannot use the default model, so "+free+" was used; to ask for it at once, "+advice)
	return outcome, err
}
