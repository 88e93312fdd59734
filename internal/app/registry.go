package app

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
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Registered is a manifest that commands find by name.
type Registered struct {
	Name      string   `json:"name"`
	Path      string   `json:"path"`
	Digest    string   `json:"manifest_digest,omitempty"`
	Workflows []string `json:"workflows"`
	// Problem says why a stored file can no longer be used.
	Problem string `json:"problem,omitempty"`
}

func (a *App) registryDir() string { return filepath.Join(a.paths.State, "registry") }

// registryEntry is the file for a name, which may end in .json.
func (a *App) registryEntry(name string) (string, error) {
	name = strings.TrimSuffix(name, ".json")
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`).MatchString(name) || len(name) > 128 {
		return "", fault.New(fault.InvalidInput, "%.200q is not a name: a letter or digit, then up to 127 of those or . _ -", name).
			Then("landrail task registry add MANIFEST --name NAME")
	}
	return filepath.Join(a.registryDir(), name+".json"), nil
}

// Register stores a valid manifest, in place of any with that name. The name defaults to the file's.
func (a *App) Register(source, name string, stdin io.Reader) (entry Registered, replaced bool, err error) {
	m, err := a.LoadManifest(source, stdin)
	if err != nil {
		return entry, false, err
	}
	if err := refuseSecretsIn(m, a.knownSecrets(m)); err != nil {
		return entry, false, err
	}
	usual := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	if source == "-" || inlineJSON(source) {
		usual = m.Workflows[0].ID
	}
	path, err := a.registryEntry(cmp.Or(name, usual))
	if err != nil {
		return entry, false, err
	}
	for _, dir := range []string{a.paths.State, a.registryDir()} {
		if err := privatefs.Dir(dir); err != nil {
			return entry, false, err
		}
	}
	_, err = os.Lstat(path)
	replaced = err == nil
	if err := privatefs.WriteFile(path, m.Canonical); err != nil {
		return entry, false, err
	}
	return a.registered(path), replaced, nil
}

func (a *App) registered(path string) Registered {
	entry := Registered{Name: strings.TrimSuffix(filepath.Base(path), ".json"), Path: path, Workflows: []string{}}
	m, err := a.LoadManifest(path, nil)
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
func (a *App) Registry() ([]Registered, error) {
	files, err := os.ReadDir(a.registryDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := []Registered{}
	for _, file := range files {
		if filepath.Ext(file.Name()) == ".json" {
			entries = append(entries, a.registered(filepath.Join(a.registryDir(), file.Name())))
		}
	}
	return entries, nil
}

// RegisteredManifest reads a stored manifest, whatever files the working folder has.
func (a *App) RegisteredManifest(name string) (*manifest.Manifest, error) {
	path, err := a.storedEntry(name)
	if err != nil {
		return nil, err
	}
	return a.LoadManifest(path, nil)
}

// Unregister removes a stored manifest.
func (a *App) Unregister(name string) error {
	path, err := a.storedEntry(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

func (a *App) storedEntry(name string) (string, error) {
	path, err := a.registryEntry(name)
	if err == nil {
		_, err = os.Lstat(path)
	}
	if err != nil {
		return "", fault.New(fault.InvalidInput, "the registry has no manifest %.200q", name).
			Then("landrail task registry list")
	}
	return path, nil
}
