package tasks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Starter says what InitManifest writes.
type Starter struct{ Output, Workflow, Task, Tool string }

// InitManifest writes a new manifest with one task.
func (svc *Service) InitManifest(s Starter) (*manifest.Manifest, error) {
	text := manifest.Starter(s.Workflow, s.Task, s.Tool)
	m, report := manifest.Load(text)
	switch {
	case !report.OK:
		return nil, execute.InvalidManifest("with those names, the manifest", report).Then("landrail task init --help")
	case namesYAML(s.Output):
		return m, svc.createFile(s.Output, text)
	}
	return m, svc.SaveManifest(m, s.Output)
}

// SaveManifest writes a new file: YAML if its name says so, and otherwise JSON.
func (svc *Service) SaveManifest(m *manifest.Manifest, path string) error {
	render := m.JSON
	if namesYAML(path) {
		render = m.YAML
	}
	data, err := render()
	if err != nil {
		return err
	}
	if again, _ := manifest.Load(data); again == nil || again.Digest != m.Digest {
		data = m.Canonical // indenting made it too large, or YAML cannot spell it
	}
	return svc.createFile(path, data)
}

func namesYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// createFile never replaces a file, since a manifest is someone's work.
func (svc *Service) createFile(path string, data []byte) error {
	file, err := os.OpenFile(svc.Abs(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.Write(data)
		if err = errors.Join(err, file.Close()); err != nil {
			err = errors.Join(err, os.Remove(file.Name()))
		}
	}
	if err != nil {
		return fault.New(fault.InvalidInput, "cannot write a new file: %w", err).Then("name another with --output FILE")
	}
	return nil
}
