// Package execute performs the steps of a workflow. It takes each task through its approval, proof,
// identity and policy, runs it, and signs how it ended.
package execute

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Machine is what a task needs of the user's machine and of landrail's state.
type Machine interface {
	// Env is the user's whole environment, and Host that without the PATH entries inside a repository.
	Env() proc.Env
	Host(root string) proc.Env
	// Dir is the absolute working folder.
	Dir() string
	Paths() config.Paths
	Scratch() string
	// User reads the user's configuration as it is now.
	User() (config.User, error)
	Redactors(user config.User) (output, secrets *redact.Redactor, err error)
	VaultValue(name string) (string, error)
	VaultSecrets() []string
	Signer(ctx context.Context, keyOverride string) (*sign.Signer, error)
	AllowedSigners(override string) (sign.Trust, error)
	ApprovalStore(ctx context.Context) (approval.Store, error)
	ExecutionEvidence(id string) (string, error)
}

// A Site is one folder of a machine in which tasks run.
type Site struct {
	Machine
	// Announce tells the person of a new request for an approval. It returns at once.
	Announce func(ctx context.Context, id string)
}

// Bind is the one way to bind a task, so that an approval and its execution agree.
func (site *Site) Bind(
	m *manifest.Manifest,
	t manifest.Task,
	timeoutMS int64,
	instanceID string,
) (approval.Binding, error) {
	agents, err := site.agentsDigest(t)
	if err != nil {
		return approval.Binding{}, err
	}
	return approval.Bind(
		m,
		t,
		approval.Site{Dir: site.Dir(), Env: site.Host(""), TimeoutMS: timeoutMS, InstanceID: instanceID, Agent: agents},
	)
}

// agentsDigest covers the settings that decide who runs a prompt task, and with what authority.
func (site *Site) agentsDigest(t manifest.Task) (string, error) {
	if t.Shell != nil {
		return "", nil
	}
	user, err := site.User()
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(config.User{
		Agents:   user.Agents,
		Roles:    user.Roles,
		Budget:   user.Budget,
		Failover: user.Failover,
		Posture:  user.Posture,
		Sandbox:  user.Sandbox,
	})
	return checksum.Of(data), err
}

// InvalidManifest is the refusal of a manifest that has errors.
func InvalidManifest(name string, report manifest.Report) *fault.Error {
	lines := make([]string, len(report.Errors))
	for i, problem := range report.Errors {
		lines[i] = problem.String()
	}
	return fault.New(fault.InvalidInput, "%s is not valid\n%s", name, strings.Join(lines, "\n"))
}
