package runner

import (
	"context"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
)

// attemptOnAnyTier is attempt. If the vendor refuses the default model to an unpaid key, it
// tries the model that such a key may use. A model that the profile names is never replaced.
func (r *Runner) attemptOnAnyTier(ctx context.Context, c Call) (agent.Outcome, error) {
	outcome, err := r.attempt(ctx, c)
	if err != nil || outcome.Failure == nil {
		return outcome, err
	}
	cli, err := adapterFor(c.Profile)
	free := adapter.FreeModel(cli, outcome.Failure)
	if free == "" {
		return outcome, err
	}
	advice := "set agents." + c.Profile.Name + ".model to " + free + " in your config.yaml"
	if c.Profile.ModelFor(c.Effort) != "" {
		outcome.Failure.Message = "an unpaid key cannot use this model, so " + advice + ": " + outcome.Failure.Message
		return outcome, nil
	}
	c.Profile.Model = free
	outcome, err = r.attempt(ctx, c)
	outcome.Warnings = append(outcome.Warnings,
		"an unpaid key cannot use the default model, so "+free+" was used; to ask for it at once, "+advice)
	return outcome, err
}
