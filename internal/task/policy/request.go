package policy

import (
	"encoding/json"
	"fmt"

	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/proof"
)

// Facts are what became known about a task on its way to the policy.
type Facts struct {
	Principal string
	Level     manifest.Level // the provider's, if one ran
	Proof     *proof.Summary // nil if the task has no proof
}

// A request is a policy's input, in agentcli's shape, so that its policies work unchanged.
type request struct {
	Source   source           `json:"source"`
	Identity *identitySection `json:"identity,omitempty"`
	Contract *contractSection `json:"contract,omitempty"`
	Command  *commandSection  `json:"command,omitempty"`
	Trust    *trustSection    `json:"trust,omitempty"`
	Actor    *actorSection    `json:"actor,omitempty"`
	StepUp   *stepUpSection   `json:"step_up,omitempty"`
	Resource json.RawMessage  `json:"resource,omitempty"`
}

type source struct {
	Workflow string `json:"workflow_id"`
	Task     string `json:"task_id"`
}

type identitySection struct {
	Principal string          `json:"principal"`
	Level     *manifest.Level `json:"trust_level"`
}

type contractSection struct {
	Required     *manifest.Level `json:"required_trust_level"`
	AllowedPaths []string        `json:"allowed_paths"`
}

type commandSection struct {
	Program *string  `json:"program"`
	Args    []string `json:"args"`
}

type trustSection struct {
	Declared  *manifest.Level `json:"declared_level"`
	Effective *manifest.Level `json:"effective_level"`
}

type actor struct {
	Principal   string  `json:"principal"`
	Kind        *string `json:"kind"`
	DisplayName *string `json:"display_name"`
}

type actorSection struct {
	Actor      actor           `json:"actor"`
	Org        json.RawMessage `json:"org_id"`
	OnBehalfOf json.RawMessage `json:"on_behalf_of_user_id"`
	Grant      json.RawMessage `json:"delegation_grant_id"`
	Run        json.RawMessage `json:"run_id"`
	Agent      json.RawMessage `json:"agent_id"`
}

type stepUpSection struct {
	Verified   bool            `json:"verified"`
	Method     *string         `json:"method"`
	Issuer     *string         `json:"issuer"`
	VerifiedAt *string         `json:"verified_at"`
	Policy     json.RawMessage `json:"step_up_policy"`
	Ref        json.RawMessage `json:"verification_ref"`
	Level      json.RawMessage `json:"verification_level"`
	Claims     manifest.Object `json:"claims"`
	Reason     *string         `json:"reason"`
}

func newRequest(t manifest.Task, facts Facts) (request, error) {
	r := request{Source: source{Workflow: t.Workflow, Task: t.ID}}
	var p proof.Summary
	if facts.Proof != nil {
		p = *facts.Proof
	}
	include := t.Authorization.Request.Include
	if len(include) == 0 {
		include = []string{"identity", "contract", "command"}
	}
	effective := orNull(level(t, facts.Level))
	for _, section := range include {
		switch section {
		case "source":
		case "identity":
			r.Identity = &identitySection{Principal: facts.Principal, Level: effective}
		case "contract":
			r.Contract = &contractSection{
				Required:     orNull(t.Contract.RequiredTrustLevel),
				AllowedPaths: t.Contract.AllowedPaths,
			}
		case "command":
			r.Command = &commandSection{Args: []string{}}
			if t.Shell != nil {
				r.Command = &commandSection{Program: &t.Shell.Program, Args: append([]string{}, t.Shell.Args...)}
			}
		case "trust":
			r.Trust = &trustSection{Declared: orNull(trustOf(t).Level), Effective: effective}
		case "actor":
			r.Actor = actorOf(t, facts.Principal, p.Claims)
		case "step_up":
			r.StepUp = &stepUpSection{
				Verified:   p.Verified,
				Method:     orNull(p.Method),
				Issuer:     orNull(p.Issuer),
				VerifiedAt: orNull(p.VerifiedAt),
				Policy:     p.Claims["step_up_policy"],
				Ref:        p.Claims["verification_ref"],
				Level:      p.Claims["verification_level"],
				Claims:     p.Claims,
				Reason:     orNull(p.Reason),
			}
		case "resource":
			r.Resource = json.RawMessage("null")
		default:
			return r, fmt.Errorf(
				"request.include names %q, which is none of identity, contract, command, trust, actor, "+
					"step_up and resource",
				section,
			)
		}
	}
	return r, nil
}

// actorOf prefers what a proof attests to what the manifest says of itself.
func actorOf(t manifest.Task, principal string, claims manifest.Object) *actorSection {
	var subject manifest.Subject
	if t.Identity != nil {
		subject = t.Identity.Subject
	}
	known := func(name string) json.RawMessage {
		if value, ok := claims[name]; ok {
			return value
		}
		return subject.Attributes[name]
	}
	section := &actorSection{
		Actor: actor{Principal: principal, Kind: orNull(subject.Kind), DisplayName: orNull(subject.DisplayName)},
		Org:   known("org_id"), OnBehalfOf: known("on_behalf_of_user_id"), Grant: known("delegation_grant_id"),
		Run: known("run_id"), Agent: known("agent_id"),
	}
	// "main" is the default, which says less than a claim does.
	if id := t.Target.AgentID; id != "" && (id != "main" || section.Agent == nil) {
		section.Agent, _ = json.Marshal(id) // text always encodes
	}
	return section
}

// orNull matters in Rego, where "" and null are told apart.
func orNull[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}
