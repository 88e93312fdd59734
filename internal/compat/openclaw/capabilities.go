package openclaw

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
)

// Features says which of the scheduler's features it has, of those that a task can depend on.
type Features map[string]bool

// StaticFeatures are assumed of a scheduler that does not say: none.
func StaticFeatures() Features {
	return Features{
		"root_approval_gate":               false,
		"approval_scope_enforcement":       false,
		"structured_output_format":         false,
		"authorization_hook":               false,
		"trust_evaluation":                 false,
		"evidence_generation":              false,
		"credential_handoff":               false,
		"runtime_identity_resolution":      false,
		"authorization_proof_verification": false,
	}
}

// Capabilities are what a scheduler says of itself, or else the static ones.
type Capabilities struct {
	Source     string   `json:"source"` // runtime or static
	Negotiated bool     `json:"negotiated"`
	Version    string   `json:"scheduler_version,omitempty"`
	Handoff    string   `json:"handoff_version"`
	Features   Features `json:"features"`

	silence string // why they are static
}

// Capabilities asks the scheduler. One that runs but gives no answer has the static ones.
func (s Scheduler) Capabilities(ctx context.Context) (Capabilities, error) {
	c := Capabilities{Source: "static", Handoff: "1", Features: StaticFeatures()}
	var reply struct {
		Version  string                     `json:"scheduler_version"`
		Handoff  json.Number                `json:"handoff_version"`
		Features map[string]json.RawMessage `json:"features"`
	}
	err := s.call(ctx, &reply, "capabilities")
	if _, exited := errors.AsType[*proc.ExitError](err); err != nil && !exited && !errors.Is(err, errUnreadable) {
		return c, err
	}
	if err != nil || reply.Features == nil {
		c.silence = "it named no features"
		if err != nil {
			c.silence = err.Error()
		}
		return c, nil
	}
	c.Source = "runtime"
	c.Negotiated = true
	c.Version = safetext.Line(reply.Version)
	if version, err := strconv.Atoi(reply.Handoff.String()); err == nil && version > 1 {
		c.Handoff = strconv.Itoa(version)
	}
	for name := range c.Features {
		c.Features[name] = string(reply.Features[name]) == "true"
	}
	return c, nil
}

// VerifiesProofs reports whether the scheduler checks a job's proof before each run.
func (c Capabilities) VerifiesProofs() bool { return c.Features["authorization_proof_verification"] }

// version is the newest hand-off that both sides know.
func (c Capabilities) version() int {
	advertised, _ := strconv.Atoi(c.Handoff)
	return min(max(advertised, 1), newestHandoff)
}

// Negotiate gives the hand-off to use, or a *Refusal that lists all that this scheduler lacks.
func (c Capabilities) Negotiate(plan *Plan) (_ Handoff, warnings []string, _ error) {
	var found findings
	if !c.Negotiated {
		found.warnings = []string{
			"the scheduler did not tell its capabilities (" + c.silence + "), so hand-off 1 and no feature are assumed",
		}
	}
	byID := map[nullable]Job{}
	for _, job := range plan.Jobs {
		byID[nullable(job.ID)] = job
	}
	for _, job := range plan.Jobs {
		found.checkFeatures(job, c.Features)
		found.checkTrust(job)
		if c.version() == 2 {
			found.checkDispatch(job)
			if job.Parent != "" {
				found.checkChild(job, byID[job.Parent])
			}
		}
		if lost := job.beyond(c.version()); len(lost) > 0 {
			found.refuse(job, "handoff_version", "hand-off %d has no %s", c.version(), strings.Join(lost, ", "))
		}
		if c.version() > 2 && c.VerifiesProofs() && job.proofOutOfReach() {
			found.refuse(
				job,
				"authorization_proof",
				"the scheduler verifies proofs itself, and is given no command, literal or vault entry; "+
					"use env or file",
			)
		}
		if job.VerifyShell != "" && c.version() == 2 {
			found.refuse(job, "verify", "a scheduler with hand-off 2 may drop it unsaid; it needs hand-off 3")
		}
	}
	if len(found.mismatches) > 0 {
		if !c.Negotiated { // a broken scheduler must not pass for an old one
			found.notes = found.warnings[:1]
		}
		return Handoff{}, nil, found.refusal(
			"upgrade the scheduler, or have landrail run the tasks: landrail task apply MANIFEST --target local",
		)
	}
	return handoffOf(c.version()), found.warnings, nil
}

func (f *findings) checkFeatures(job Job, features Features) {
	var handoff string
	if job.Identity != nil {
		handoff = job.Identity.Presentation.Handoff
	}
	for _, need := range []struct {
		applies      bool
		feature, why string
	}{
		{bool(job.ApprovalRequired) && job.Parent == "", "root_approval_gate", "an approval on a scheduled task"},
		{job.ApproverScope != "", "approval_scope_enforcement", "approval.approver_scope"},
		{job.OutputFormat != "", "structured_output_format", "output.format"},
		{job.Authorization != nil, "authorization_hook", "authorization"},
		{job.RequiredTrust != "", "trust_evaluation", "contract.required_trust_level"},
		{job.Evidence != nil, "evidence_generation", "evidence"},
		{handoff != "" && handoff != none, "credential_handoff", "identity.presentation.handoff"},
		{job.ChildCredentials == "downscope", "credential_handoff", "child_credential_policy: downscope"},
		{job.Identity != nil, "runtime_identity_resolution", "identity.provider"},
	} {
		if need.applies && !features[need.feature] {
			f.refuse(job, need.feature, "%s needs it, and the scheduler does not advertise it", need.why)
		}
	}
}
