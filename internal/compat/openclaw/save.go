package openclaw

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/task/manifest"
)

// SavePlan writes a compiled plan inside the working folder. It replaces only an earlier plan.
func (svc *Service) SavePlan(plan *Compiled, path string) error {
	const next = "name another with --write FILE"
	root, err := os.OpenRoot(svc.Dir())
	if err != nil {
		return err
	}
	defer root.Close()
	name, err := filepath.Rel(svc.Dir(), svc.absolute(path))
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
		(plan.Target == manifest.Standalone || plan.Target == Target)
}
