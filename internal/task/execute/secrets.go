package execute

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// ManifestSecrets are the secrets of the environment, and those of m's identities that take no command and
// no server to read. It leaves the vault shut.
func (site *Site) ManifestSecrets(m *manifest.Manifest) []string {
	secrets, sources := redact.Environment(site.Env()), site.sources()
	sources.Vault = nil
	for _, id := range m.Identities() {
		secrets = append(secrets, identity.Known(id, sources)...)
	}
	return secrets
}

// KnownSecrets is ManifestSecrets with the vault's entries.
func (site *Site) KnownSecrets(m *manifest.Manifest) *redact.Redactor {
	return redact.New(append(site.ManifestSecrets(m), site.VaultSecrets()...)...)
}

// RefuseSecretsIn refuses a manifest that is about to be copied, if it holds a known secret anywhere.
func RefuseSecretsIn(m *manifest.Manifest, known *redact.Redactor) error {
	if err := RefuseSecretsInTasks(m, known); err != nil {
		return err
	}
	if HoldsSecret(known, string(m.Canonical)) {
		return SecretIn("the manifest")
	}
	return nil
}

// RefuseSecretsInTasks refuses a manifest if any of its tasks spells out a known secret.
func RefuseSecretsInTasks(m *manifest.Manifest, known *redact.Redactor) error {
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			if err := RefuseSecretInTask(t, known); err != nil {
				return err
			}
		}
	}
	return nil
}

// RefuseSecretInTask refuses a task that spells out a known secret, which would reach a request for an approval,
// a policy, evidence and the list of processes. A secret may be written where the manifest defines it.
func RefuseSecretInTask(t manifest.Task, known *redact.Redactor) error {
	data, err := json.Marshal(t)
	if err != nil {
		return err
	}
	var literals []string
	if t.Identity != nil {
		literals = identity.Literals(*t.Identity)
	}
	variables, _ := shell.Declared(t)
	inline := redact.New(redact.Environment(variables)...)
	place := findText(gjson.ParseBytes(data), "", func(place, text string) bool {
		switch {
		case strings.HasPrefix(place, "identity.auth.") && slices.Contains(literals, text):
			return false
		case strings.HasPrefix(place, "shell.env."), place == "shell.stdin", len(variables) == 0:
			return HoldsSecret(known, text)
		}
		return HoldsSecret(known, text) || HoldsSecret(inline, text)
	})
	if place == "" {
		return nil
	}
	return SecretIn(known.String(inline.String(place + " of task " + t.ID)))
}

// findText returns the dotted path of the first string within value that is wanted, or "".
func findText(value gjson.Result, path string, wanted func(path, text string) bool) (found string) {
	if value.Type == gjson.String && wanted(path, value.Str) {
		return path
	}
	if value.IsObject() || value.IsArray() {
		value.ForEach(func(key, item gjson.Result) bool {
			below := strings.TrimPrefix(path+"."+key.Str, ".")
			if value.IsArray() {
				below = path + "[" + key.String() + "]"
			}
			found = findText(item, below, wanted)
			return found == ""
		})
	}
	return found
}

// HoldsSecret reports whether text has a known secret in it.
func HoldsSecret(known *redact.Redactor, text string) bool {
	return len(text) >= redact.MinLength && known.String(text) != text
}

// SecretIn is the refusal of a secret that was found in that place.
func SecretIn(place string) error {
	return fault.New(fault.InvalidInput,
		"%s holds the value of a key or of a secret variable, which landrail will not store", place).
		Then("take it out, and hand it to the task with an identity's binding")
}

// RefuseSecrets refuses a workflow that is about to be recorded, if it would store a known secret.
func (r *Runner) RefuseSecrets() error {
	if HoldsSecret(r.known, r.terms.Options.InstanceID) {
		return SecretIn("--instance-id")
	}
	for _, node := range r.terms.Nodes {
		t, err := r.manifest.Task(r.workflow.ID, node.ID)
		if err == nil {
			err = RefuseSecretInTask(t, r.known)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RefuseStoredSecrets refuses a manifest that is about to be kept, if it has or may have a secret in it.
func (site *Site) RefuseStoredSecrets(m *manifest.Manifest) error {
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			if inline := inlineValue(t); inline != "" {
				return fault.New(fault.InvalidInput,
					"task %s/%s has %s inline, which may be a secret and would be stored", w.ID, t.ID, inline).
					Then("move it to a script or a file, or to an identity that reads a variable, a file or the vault")
			}
		}
	}
	user, err := site.User()
	if err != nil {
		return err
	}
	_, secrets, err := site.Redactors(user)
	if err != nil {
		return err
	}
	secrets.Add(site.ManifestSecrets(m)...)
	return RefuseSecretsIn(m, secrets)
}

func inlineValue(t manifest.Task) string {
	switch {
	case t.Shell != nil && len(t.Shell.Env) > 0:
		return "shell.env"
	case t.Shell != nil && t.Shell.Stdin != nil:
		return "shell.stdin"
	case t.Identity != nil:
		return identity.LiteralSecret(*t.Identity)
	}
	return ""
}
