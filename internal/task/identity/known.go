package identity

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/task/manifest"
)

// secretSources says where an identity's secrets are. The first is the one that a task gets as it is, if
// direct says so; the others are spent to get a credential, or are another scope's.
func secretSources(id manifest.Identity, s Sources) (all []manifest.ValueFrom, direct bool) {
	inputs := func(given ...*input) {
		for _, in := range given {
			if in != nil {
				all = append(all, in.from)
			}
		}
	}
	settings, _ := configure(id) // a setting that is wrong names no secret
	switch p := settings.(type) {
	case *envBearer:
		return []manifest.ValueFrom{{Env: p.Variable}}, true
	case *vaultEntry:
		return []manifest.ValueFrom{{Vault: p.Name}}, true
	case *jwtSVID:
		return []manifest.ValueFrom{{File: p.File}}, true
	case *fileBearer:
		if p.Path != nil {
			path, _ := s.peek(p.Path.from) // with no path there is no source
			return []manifest.ValueFrom{{File: path}}, true
		}
	case *stripeKey:
		for _, scope := range p.scopes() {
			all = append(all, p.Sets[scope].source())
		}
		if len(all) > 0 {
			return append([]manifest.ValueFrom{p.Sets[cmp.Or(id.Scope, p.scopes()[0])].source()}, all...), true
		}
		all = append(all, p.Master)
	case *clientCredentials:
		inputs(p.Secret)
	case *tokenExchange:
		inputs(p.Secret, p.Subject)
		all = append(all, manifest.ValueFrom{Env: p.SubjectEnv})
	case *entraAgent:
		inputs(p.Assertion, p.User)
		all = append(all, manifest.ValueFrom{Env: assertionVariable})
	case *assumeRole:
		all = append(
			all,
			manifest.ValueFrom{Env: "AWS_SECRET_ACCESS_KEY"},
			manifest.ValueFrom{Env: "AWS_SESSION_TOKEN"},
		)
	}
	return all, false
}

// peek returns the value of any source but a command.
func (s Sources) peek(from manifest.ValueFrom) (string, error) {
	s.NoCommands = errors.ErrUnsupported
	return s.Value(context.Background(), from)
}

// Known returns those of id's secrets that can be read with no command and no server.
func Known(id manifest.Identity, s Sources) (secrets []string) {
	sources, _ := secretSources(id, s)
	for _, from := range sources {
		if value, err := s.peek(from); err == nil {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Literals returns those of id's secrets that the manifest itself holds.
func Literals(id manifest.Identity) (secrets []string) {
	sources, _ := secretSources(id, Sources{})
	for _, from := range sources {
		if from.Literal != "" {
			secrets = append(secrets, from.Literal)
		}
	}
	return secrets
}

// Precheck makes, with no command and no server, two refusals that would otherwise come after an
// approval is spent or a schedule is installed: of a file that s rules out, and of a short credential.
func Precheck(id manifest.Identity, s Sources) error {
	sources, direct := secretSources(id, s)
	if direct {
		sources = sources[:1]
	}
	for _, from := range sources {
		value, err := s.peek(from)
		switch {
		case fault.Is(err, fault.ContractViolation):
			return fault.New(fault.ContractViolation, "identity %s: %w", id.Ref, errHiddenFile).
				Then("%s", fault.From(err).Next)
		case err == nil && direct && handsOver(id.Presentation):
			return refuseShort(value)
		}
	}
	return nil
}

// errHiddenFile leaves out the file's name, which may be a secret that was given in its place.
var errHiddenFile = errors.New("a secret's file is outside the task's contract, or is landrail's own")

// handsOver reports whether a task gets something of its credentials.
func handsOver(p manifest.Presentation) bool {
	return slices.ContainsFunc(p.Bindings, func(b manifest.Binding) bool {
		return strings.HasPrefix(b.Source, "credentials") && b.Target.Kind != "none"
	})
}

// refuseShort refuses a credential that output could show. Redacting so few bytes would damage ordinary text.
func refuseShort(credential string) error {
	if len(strings.TrimSpace(credential)) >= redact.MinLength {
		return nil
	}
	return fault.New(fault.IdentityFailed,
		"a credential has fewer than %d bytes, which is too few to redact from the task's output", redact.MinLength).
		Then("replace it with a longer one")
}
