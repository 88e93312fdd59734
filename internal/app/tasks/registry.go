package tasks

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// OwnPaths are landrail's folders.
type OwnPaths struct {
	// Root is agentcli's name for State.
	Root     string `json:"root"`
	Config   string `json:"config"`
	State    string `json:"state"`
	Cache    string `json:"cache"`
	Registry string `json:"registry"`
}

// OwnPaths names them, whether or not they exist.
func (svc *Service) OwnPaths() OwnPaths {
	return OwnPaths{
		Root:     svc.Paths().State,
		Config:   svc.Paths().Config,
		State:    svc.Paths().State,
		Cache:    svc.Paths().Cache,
		Registry: svc.registryDir(),
	}
}

// A Registered is a manifest that commands find by name.
type Registered struct {
	Name      string   `json:"name"`
	Path      string   `json:"path"`
	Digest    string   `json:"manifest_digest,omitempty"`
	Workflows []string `json:"workflows"`
	// Problem says why a stored file can no longer be used.
	Problem string `json:"problem,omitempty"`
}

func (svc *Service) registryDir() string { return filepath.Join(svc.Paths().State, "registry") }

// registryEntry is the file for a name, which may end in .json.
func (svc *Service) registryEntry(name string) (string, error) {
	name = strings.TrimSuffix(name, ".json")
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`).MatchString(name) || len(name) > 128 {
		return "", fault.New(fault.InvalidInput,
			"%.200q is not a name: a letter or digit, then up to 127 of those or . _ -", name).
			Then("landrail task registry add MANIFEST --name NAME")
	}
	return filepath.Join(svc.registryDir(), name+".json"), nil
}

// Register stores a valid manifest, in place of any with that name. The name defaults to the file's.
func (svc *Service) Register(source, name string, stdin io.Reader) (entry Registered, replaced bool, err error) {
	m, err := svc.LoadManifest(source, stdin)
	if err != nil {
		return entry, false, err
	}
	if err := execute.RefuseSecretsIn(m, svc.Site.KnownSecrets(m)); err != nil {
		return entry, false, err
	}
	usual := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	if source == "-" || inlineJSON(source) {
		usual = m.Workflows[0].ID
	}
	path, err := svc.registryEntry(cmp.Or(name, usual))
	if err != nil {
		return entry, false, err
	}
	for _, dir := range []string{svc.Paths().State, svc.registryDir()} {
		if err := privatefs.Dir(dir); err != nil {
			return entry, false, err
		}
	}
	_, err = os.Lstat(path)
	replaced = err == nil
	if err := privatefs.WriteFile(path, m.Canonical); err != nil {
		return entry, false, err
	}
	return svc.registered(path), replaced, nil
}

func (svc *Service) registered(path string) Registered {
	entry := Registered{Name: strings.TrimSuffix(filepath.Base(path), ".json"), Path: path, Workflows: []string{}}
	m, err := svc.LoadManifest(path, nil)
	if err != nil {
		entry.Problem = err.Error()
		return entry
	}
	entry.Digest = m.Digest
	for _, workflow := range m.Workflows {
		entry.Workflows = append(entry.Workflows, workflow.ID)
	}
	return entry
}

// Registry lists the stored manifests by name.
func (svc *Service) Registry() ([]Registered, error) {
	files, err := os.ReadDir(svc.registryDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := []Registered{}
	for _, file := range files {
		if filepath.Ext(file.Name()) == ".json" {
			entries = append(entries, svc.registered(filepath.Join(svc.registryDir(), file.Name())))
		}
	}
	return entries, nil
}

// RegisteredManifest reads a stored manifest, whatever files the working folder has.
func (svc *Service) RegisteredManifest(name string) (*manifest.Manifest, error) {
	path, err := svc.storedEntry(name)
	if err != nil {
		return nil, err
	}
	return svc.LoadManifest(path, nil)
}

// Unregister removes a stored manifest.
func (svc *Service) Unregister(name string) error {
	path, err := svc.storedEntry(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

func (svc *Service) storedEntry(name string) (string, error) {
	path, err := svc.registryEntry(name)
	if err == nil {
		_, err = os.Lstat(path)
	}
	if err != nil {
		return "", fault.New(fault.InvalidInput, "the registry has no manifest %.200q", name).
			Then("landrail task registry list")
	}
	return path, nil
}
