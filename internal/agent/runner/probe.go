package runner

import (
	"context"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	probePrompt  = "Reply with the single word: ready\n"
	probeTimeout = 2 * time.Minute
)

var probeAnswer = lazyregexp.New(`(?i)\bready\b`)

// A ProbeResult is what a person is shown before they vet an agent.
type ProbeResult struct {
	Passed bool `json:"passed"`
	// Digest is that of the profile which was probed.
	Digest string `json:"digest"`
	// Version is what the CLI says of itself; a command is not asked.
	Version string `json:"version,omitempty"`
	// Transcript is redacted, bounded and safe for a terminal.
	Transcript string        `json:"transcript"`
	Outcome    agent.Outcome `json:"outcome"`

	key string // the digest of a key that went to an exported address
}

// Probe makes one small real call. It never vets. A probe that did not pass has
// a Failure in its Outcome.
func (r *Runner) Probe(ctx context.Context, p agent.Profile, base sandbox.Spec) (ProbeResult, error) {
	payer, err := r.Ready(p)
	if err != nil {
		return ProbeResult{}, err
	}
	result := ProbeResult{Digest: p.Digest()}
	if payer == agent.PayerKey || payer == agent.PayerSubscription {
		result.key, err = r.checkProbedKey(p)
		if err != nil {
			return result, err
		}
	}
	if payer != agent.PayerOwn {
		result.Version, err = r.version(ctx, p, base)
		if err != nil {
			return result, err
		}
	}
	var transcript strings.Builder
	result.Outcome, err = r.Call(ctx, Call{
		Profile:    p,
		Role:       agent.Probe,
		Prompt:     probePrompt,
		Timeout:    probeTimeout,
		Sandbox:    base,
		Transcript: &transcript,
	})
	result.Transcript = clean(r.redactor, transcript.String(), maxAnswer)
	if err != nil {
		return result, err
	}
	if result.Outcome.Failure == nil && !probeAnswer().MatchString(result.Outcome.Answer) {
		result.Outcome.Failure = &agent.Failure{
			Class:   agent.Other,
			Message: `the answer does not contain the word "ready"`,
		}
	}
	result.Passed = result.Outcome.Failure == nil
	return result, nil
}
