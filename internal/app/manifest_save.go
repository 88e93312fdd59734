package app

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Starter says what InitManifest writes.
type Starter struct{ Output, Workflow, Task, Tool string }

// InitManifest writes a new manifest with one task.
func (a *App) InitManifest(s Starter) (*manifest.Manifest, error) {
	text := manifest.Starter(s.Workflow, s.Task, s.Tool)
	m, report := manifest.Load(text)
	switch {
	case !report.OK:
		return nil, invalidManifest("with those names, the manifest", report).Then("landrail task init --help")
	case namesYAML(s.Output):
		return m, a.createFile(s.Output, text)
	}
	return m, a.SaveManifest(m, s.Output)
}

// SaveManifest writes a new file: YAML if its name says so, and otherwise JSON.
func (a *App) SaveManifest(m *manifest.Manifest, path string) error {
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
	return a.createFile(path, data)
}

func namesYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// createFile never replaces a file, since a manifest is someone's work.
func (a *App) createFile(path string, data []byte) error {
	file, err := os.OpenFile(a.inFolder(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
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

// SavePlan writes a compiled plan inside the working folder. It replaces only an earlier plan.
func (a *App) SavePlan(plan *Compiled, path string) error {
	const next = "name another with --write FILE"
	root, err := os.OpenRoot(a.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	name, err := filepath.Rel(a.dir, a.inFolder(path))
	if err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && (!info.Mode().IsRegular() || !holdsPlan(root, name)) {
		return fault.New(fault.UnsafePath, "%s exists and is not a compiled plan", path).Then(next)
	}
	data, err := json.MarshalIndent(plan.Output, "", "  ")
	if err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		err = privatefs.Fill(file, append(data, '\n'))
	}
	if err != nil {
		return fault.New(fault.UnsafePath, "cannot write the plan inside the working folder: %w", err).Then(next)
	}
	return nil
}

func holdsPlan(root *os.Root, name string) bool {
	var plan struct{ Target string }
	data, err := root.ReadFile(name)
	return err == nil && json.Unmarshal(data, &plan) == nil &&
		(plan.Target == manifest.Standalone || plan.Target == OpenClawTarget)
}
