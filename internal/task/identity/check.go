package identity

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	inConfig = "auth.provider_config."
	inInputs = "auth.inputs."
)

// Settings are a pointer to one provider's struct. A field's `config` tag is its
// key in auth.provider_config, and its `input` tag its key in auth.inputs, which wins.
type settings interface {
	check(c *checker, id manifest.Identity)
	fetch(ctx context.Context, r *request) (grant, error)
}

// A stricter provider cannot run everything that agentcli calls valid.
type stricter interface {
	runnable(id manifest.Identity) error
}

type provider struct {
	settings              settings
	modes                 []string
	delegates, downscopes bool
}

func providers() map[string]provider {
	service := []string{"service"}
	return map[string]provider{
		"none":           {settings: &none{}, modes: []string{"none"}},
		"env-bearer":     {settings: &envBearer{}, modes: service},
		"file-bearer":    {settings: &fileBearer{}, modes: service},
		"vault":          {settings: &vaultEntry{}, modes: service},
		"stripe-api-key": {settings: &stripeKey{}, modes: service, downscopes: true},

		"oidc-client-credentials": {settings: &clientCredentials{}, modes: service},
		"oidc-token-exchange": {
			settings:   &tokenExchange{},
			modes:      []string{"exchange"},
			delegates:  true,
			downscopes: true,
		},
		"aws-sts-assume-role":    {settings: &assumeRole{}, modes: []string{"service", "exchange"}, delegates: true},
		"gcp-workload-identity":  {settings: &gcpWorkload{}, modes: service},
		"azure-managed-identity": {settings: &azureManaged{}, modes: service},
		"entra-agent-id": {
			settings:   &entraAgent{},
			modes:      []string{"service", "on-behalf-of"},
			delegates:  true,
			downscopes: true,
		},
		"spiffe-jwt-svid": {settings: &jwtSVID{}, modes: []string{"service", "delegated"}, delegates: true},
	}
}

// Capabilities are what a manifest may ask of a provider.
type Capabilities struct {
	Modes      []string `json:"auth_modes"`
	Delegation bool     `json:"delegation"`
	Handoffs   []string `json:"handoff_modes"`
}

// Providers describes each provider, by its name.
func Providers() map[string]Capabilities {
	all := map[string]Capabilities{}
	for name, p := range providers() {
		handoffs := []string{"none"}
		if p.downscopes {
			handoffs = append(handoffs, "downscope")
		}
		all[name] = Capabilities{Modes: p.modes, Delegation: p.delegates, Handoffs: handoffs}
	}
	return all
}

// Check lists what is wrong with an effective identity, with no I/O. Paths are
// relative to it, as in "auth.provider_config.token_env".
func Check(id manifest.Identity) []manifest.Problem {
	_, problems := configure(id)
	return problems
}

func configure(id manifest.Identity) (settings, []manifest.Problem) {
	var c checker
	c.bindings(id.Presentation.Bindings)
	if id.Provider == "" {
		return &none{}, c.problems
	}
	known := providers()
	chosen, ok := known[id.Provider]
	if !ok {
		c.add(
			"provider",
			"unknown provider %q; use one of %s",
			id.Provider,
			strings.Join(slices.Sorted(maps.Keys(known)), ", "),
		)
		return nil, c.problems
	}
	if id.Auth.Mode != "" {
		c.oneOf("auth.mode", id.Auth.Mode, chosen.modes...)
	}
	if mode := id.Subject.DelegationMode; mode != "" && mode != "none" && !chosen.delegates {
		c.add("subject.delegation_mode", "%s cannot delegate", id.Provider)
	}
	if handoff := id.Presentation.Handoff; handoff == "transaction-token" ||
		handoff == "downscope" && !chosen.downscopes {
		c.add("presentation.handoff", "%s has no %s handoff", id.Provider, handoff)
	}
	c.decode(chosen.settings, "config", inConfig, id.Auth.ProviderConfig)
	c.decode(chosen.settings, "input", inInputs, id.Auth.Inputs)
	chosen.settings.check(&c, id)
	return chosen.settings, c.problems
}

// A checker keeps the first problem at each path. None quotes a value that could be a secret.
type checker struct{ problems []manifest.Problem }

func (c *checker) add(path, format string, args ...any) {
	if !slices.ContainsFunc(c.problems, func(p manifest.Problem) bool { return p.Path == path }) {
		c.problems = append(c.problems, manifest.Problem{Path: path, Message: fmt.Sprintf(format, args...)})
	}
}

// decode fills the tagged fields key by key, so that every bad key is reported.
func (c *checker) decode(into settings, tag, prefix string, object manifest.Object) {
	fields := map[string]reflect.Value{}
	target := reflect.ValueOf(into).Elem()
	for _, field := range reflect.VisibleFields(target.Type()) {
		if key := field.Tag.Get(tag); key != "" {
			fields[key] = target.FieldByIndex(field.Index)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		field, ok := fields[key]
		if string(object[key]) == "null" {
			continue
		}
		if !ok {
			c.unknownKey(prefix+key, key, slices.Collect(maps.Keys(fields)))
			continue
		}
		c.exactKeys(prefix+key, object[key], field.Type())
		err := decodeStrictly(object[key], field.Addr().Interface())
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			c.add(prefix+key, "%s", strings.TrimSpace(wrong.Field+" must be "+kindName(wrong.Type.Kind())))
		} else if err != nil {
			c.add(prefix+key, "%s", strings.TrimPrefix(err.Error(), "json: "))
		}
	}
}

func decodeStrictly[T any](data []byte, into T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func kindName(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

func (c *checker) require(key, value string) {
	if strings.TrimSpace(value) == "" {
		c.add(inConfig+key, "is required")
	}
}

func (c *checker) oneOf(path, value string, choices ...string) {
	if !slices.Contains(choices, value) {
		c.add(path, "must be %s", strings.Join(choices, " or "))
	}
}

func (c *checker) variable(path, name string) {
	if !envName().MatchString(name) {
		c.add(path, "must be the name of a variable")
	}
}

func (c *checker) matches(key, value string, pattern *regexp.Regexp, shape string) {
	if value != "" && !pattern.MatchString(value) {
		c.add(inConfig+key, "must be %s", shape)
	}
}

func (c *checker) between(key string, value *int, least, most int) {
	if value != nil && (*value < least || *value > most) {
		c.add(inConfig+key, "must be from %d to %d", least, most)
	}
}

// given counts the values that are set.
func given(values ...string) (count int) {
	for _, value := range values {
		if value != "" {
			count++
		}
	}
	return count
}

// An input is written as a string, or as {"value_from": {...}}.
type input struct{ from manifest.ValueFrom }

type longInput struct {
	From manifest.ValueFrom `json:"value_from"`
}

func (in *input) UnmarshalJSON(data []byte) error {
	var long longInput
	if json.Unmarshal(data, &long.From.Literal) != nil && decodeStrictly(data, &long) != nil || !oneSource(long.From) {
		return errors.New("must be a string, or a value_from with one of env, file, command, vault and literal")
	}
	in.from = long.From
	return nil
}

func oneSource(from manifest.ValueFrom) bool {
	return given(from.Env, from.File, from.Literal, from.Command, from.Vault) == 1
}
