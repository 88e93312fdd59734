package app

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

// manifestSecrets are the secrets of the environment, and those of m's identities that take no command and
// no server to read. It leaves the vault shut.
func (a *App) manifestSecrets(m *manifest.Manifest) []string {
	secrets, sources := a.environmentSecrets(), a.sources()
	sources.Vault = nil
	for _, id := range m.Identities() {
		secrets = append(secrets, identity.Known(id, sources)...)
	}
	return secrets
}

// knownSecrets is manifestSecrets with the vault's entries.
func (a *App) knownSecrets(m *manifest.Manifest) *redact.Redactor {
	return redact.New(append(a.manifestSecrets(m), a.vaultSecrets()...)...)
}

// refuseSecretsIn refuses a manifest that is about to be copied, if it holds a known secret anywhere.
func refuseSecretsIn(m *manifest.Manifest, known *redact.Redactor) error {
	if err := refuseSecretsInTasks(m, known); err != nil {
		return err
	}
	if holds(known, string(m.Canonical)) {
		return secretIn("the manifest")
	}
	return nil
}

func refuseSecretsInTasks(m *manifest.Manifest, known *redact.Redactor) error {
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			if err := refuseSecretInTask(t, known); err != nil {
				return err
			}
		}
	}
	return nil
}

// refuseSecretInTask refuses a task that spells out a known secret, which would reach a request for an approval,
// a policy, evidence and the list of processes. A secret may be written where the manifest defines it.
func refuseSecretInTask(t manifest.Task, known *redact.Redactor) error {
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
			return holds(known, text)
		}
		return holds(known, text) || holds(inline, text)
	})
	if place == "" {
		return nil
	}
	return secretIn(known.String(inline.String(place + " of task " + t.ID)))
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

func holds(known *redact.Redactor, text string) bool {
	return len(text) >= redact.MinLength && known.String(text) != text
}

func secretIn(place string) error {
	return fault.New(fault.InvalidInput, "%s holds the value of a key or of a secret variable, which landrail will not store", place).
		Then("take it out, and hand it to the task with an identity's binding")
}

// refuseSecrets is for a workflow that is about to be recorded.
func (r *taskRunner) refuseSecrets() error {
	if holds(r.known, r.terms.Options.InstanceID) {
		return secretIn("--instance-id")
	}
	for _, node := range r.terms.Nodes {
		t, err := r.manifest.Task(r.workflow.ID, node.ID)
		if err == nil {
			err = refuseSecretInTask(t, r.known)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
