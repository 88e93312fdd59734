package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/sandbox/httpclient"
	"github.com/landrail/landrail/internal/task/manifest"
)

const opaTimeout = 10 * time.Second

// Ask puts a task to its authorization provider. A task without one is permitted.
func Ask(ctx context.Context, host proc.Env, t manifest.Task, facts Facts) (Decision, error) {
	auth := t.Authorization
	if auth == nil || auth.Provider == "none" {
		return Decision{Outcome: Permit, Provider: "none"}, nil
	}
	d := Decision{Outcome: Deny, Provider: auth.Provider}
	// on_error excuses a server's failure, never a manifest that could not ask.
	endpoint, body, err := prepare(t, facts)
	if err != nil {
		d.Reason = err.Error()
		return d, fault.New(fault.AuthorizationError, "authorization profile %s: %w", auth.Ref, err).
			Then("correct the profile in the manifest")
	}
	var reply struct {
		Result json.RawMessage `json:"result"`
	}
	if err := httpclient.JSON(ctx, host, endpoint, body, opaTimeout, &reply); err != nil {
		if ctx.Err() != nil {
			return d, ctx.Err()
		}
		d.Reason = "the policy engine gave no answer: " + err.Error()
		if auth.OnError == "warn" {
			d.Outcome, d.Warning = Permit, d.Reason+"; on_error is warn, so the task runs"
			return d, nil
		}
		return d, fault.New(fault.AuthorizationError, "%s", d.Reason).
			Then("check that OPA serves the profile's endpoint, then run the task again")
	}
	d.Outcome, d.Reason = interpret(reply.Result, auth.Decision)
	d.Reason = fmt.Sprintf("%.300s", safetext.Line(d.Reason))
	if d.Outcome == Deny {
		return d, fault.New(fault.AuthorizationDenied, "the policy %s denies task %s: %s", auth.Ref, t.ID, d.Reason).
			Then("ask the policy's owner")
	}
	return d, nil
}

func prepare(t manifest.Task, facts Facts) (endpoint string, body []byte, err error) {
	if t.Authorization.Provider != "opa" {
		return "", nil, fmt.Errorf("the provider %q is neither opa nor none", t.Authorization.Provider)
	}
	if json.Unmarshal(t.Authorization.ProviderConfig["endpoint"], &endpoint) != nil {
		return "", nil, errors.New("provider_config.endpoint must be the address of a rule")
	}
	if err := netaddr.CheckSecureURL(endpoint); err != nil {
		return "", nil, fmt.Errorf("provider_config.endpoint: %w", err)
	}
	input, err := newRequest(t, facts)
	if err != nil {
		return "", nil, err
	}
	body, err = json.Marshal(struct {
		Input request `json:"input"`
	}{Input: input})
	return endpoint, body, err
}

// interpret reads a rule's value: a boolean, {allow, reason} or a word. All else denies.
func interpret(result json.RawMessage, words manifest.Decision) (Outcome, string) {
	var (
		word, reason string
		allow        bool
	)
	switch {
	case len(result) == 0 || string(result) == "null":
		return Deny, "the rule is undefined for this input"
	case json.Unmarshal(result, &word) == nil:
	case json.Unmarshal(result, &allow) == nil, readObject(result, &allow, &reason):
		word = string(Deny)
		if allow {
			word = string(Permit)
		}
	default:
		return Deny, "the rule's value is not a boolean, a string or {allow, reason}"
	}
	if len(words.AllowValues)+len(words.DenyValues)+len(words.EscalateValues) == 0 {
		words = manifest.Decision{AllowValues: []string{string(Permit)}, EscalateValues: []string{string(Escalate)}}
	}
	reason = cmp.Or(reason, fmt.Sprintf("it answered %q", word))
	switch {
	case slices.Contains(words.AllowValues, word):
		return Permit, reason
	case !slices.Contains(words.DenyValues, word) && slices.Contains(words.EscalateValues, word):
		return Escalate, reason
	}
	return Deny, reason
}

// readObject reads {allow, reason} by those exact names. A struct would let "Allow" overrule "allow".
func readObject(result json.RawMessage, allow *bool, reason *string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(result, &fields) == nil &&
		(fields["allow"] == nil || json.Unmarshal(fields["allow"], allow) == nil) &&
		(fields["reason"] == nil || json.Unmarshal(fields["reason"], reason) == nil)
}
