package runner

import (
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

const vettingVersion = 1

// vetting is the stored record of a person's decision.
type vetting struct {
	Version int    `json:"version"`
	Digest  string `json:"digest"`
	// Exported is the exported address that was vetted, for messages. Digest binds it.
	Exported string `json:"exported,omitempty"`
	// Key is the digest of the key that was exported beside it.
	Key string `json:"key,omitempty"`
}

// Vetted reports whether a person vetted p exactly as it is now. It writes nothing.
func Vetted(stateDir string, p agent.Profile) (bool, error) {
	record, err := readVetting(stateDir, p)
	return err == nil && record.Digest == p.Digest(), err
}

// RequireVetted refuses a profile that no person has vetted as it is now.
func RequireVetted(stateDir string, p agent.Profile) error {
	record, err := readVetting(stateDir, p)
	switch {
	case err != nil || record.Digest == p.Digest():
		return err
	case record.Exported != "" && p.Exported.URL == "" && p.BaseURL == "":
		return fault.New(fault.AgentUnvetted,
			"%s was vetted for %s, which is not exported here; export it again if its key is for that address",
			p.Name, record.Exported).
			Then("landrail agents vet %s", p.Name)
	case p.Exported.URL != "" && p.Exported.URL != record.Exported:
		return fault.New(fault.AgentUnvetted,
			"%s is not vetted for %s, the address that is exported beside its key", p.Name, p.Exported.URL).
			Then("landrail agents vet %s", p.Name)
	}
	return fault.New(fault.AgentUnvetted, "%s is not vetted, or its profile has changed since", p.Name).
		Then("landrail agents vet %s", p.Name)
}

// readVetting returns the zero vetting for one that is missing or damaged.
func readVetting(stateDir string, p agent.Profile) (vetting, error) {
	path := statePath(stateDir, "vetted", p)
	data, err := privatefs.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return vetting{}, nil
	} else if err != nil {
		return vetting{}, err
	}
	var record vetting
	damaged := json.Unmarshal(data, &record) != nil
	if record.Version > vettingVersion {
		return vetting{}, fault.TooNew("%s was written by a newer landrail", path)
	}
	if damaged {
		return vetting{}, nil
	}
	return record, nil
}

// Vet records that a person, shown this probe, allows p to be dispatched.
func Vet(stateDir string, p agent.Profile, probe ProbeResult) error {
	if !probe.Passed || probe.Digest != p.Digest() {
		return fault.New(fault.AgentUnvetted, "agent %s has not passed a probe with its present settings", p.Name).
			Then("landrail agents probe %s", p.Name)
	}
	if _, err := Vetted(stateDir, p); err != nil {
		return err
	}
	data, err := json.Marshal(
		vetting{Version: vettingVersion, Digest: probe.Digest, Exported: p.Exported.URL, Key: probe.key},
	)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(statePath(stateDir, "vetted", p), data)
}
