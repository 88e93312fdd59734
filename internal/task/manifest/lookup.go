package manifest

import (
	"encoding/json"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
)

// Workflow finds a workflow. The id may be "" when there is only one.
func (m *Manifest) Workflow(id string) (Workflow, error) {
	var ids []string
	for _, workflow := range m.Workflows {
		if workflow.ID == id || id == "" && len(m.Workflows) == 1 {
			return workflow, nil
		}
		ids = append(ids, workflow.ID)
	}
	next, known := "add --workflow "+ids[0], strings.Join(ids, ", ")
	if id == "" {
		return Workflow{}, fault.New(fault.Usage, "the manifest has several workflows: %s", known).Then("%s", next)
	}
	return Workflow{}, fault.New(fault.InvalidInput, "the manifest has no workflow %q, only %s", id, known).
		Then("%s", next)
}

// Identities lists, once each, the tasks' identities and the profiles as they are written.
func (m *Manifest) Identities() (all []Identity) {
	seen := map[string]bool{}
	add := func(value any) {
		var id Identity
		if data, err := json.Marshal(value); err == nil && !seen[string(data)] && json.Unmarshal(data, &id) == nil {
			seen[string(data)], all = true, append(all, id)
		}
	}
	for _, profile := range list(m.document, "identity_profiles") {
		add(profile)
	}
	for _, workflow := range m.Workflows {
		for _, task := range workflow.Tasks {
			if task.Identity != nil {
				add(task.Identity)
			}
		}
	}
	return all
}

// Task finds a task, or an on_failure handler, in a workflow.
func (m *Manifest) Task(workflow, id string) (Task, error) {
	w, err := m.Workflow(workflow)
	if err != nil {
		return Task{}, err
	}
	var ids []string
	for _, task := range w.Tasks {
		if task.ID == id {
			return task, nil
		}
		ids = append(ids, task.ID)
	}
	return Task{}, fault.New(fault.InvalidInput,
		"the workflow %s has no task %q, only %s", w.ID, id, strings.Join(ids, ", ")).
		Then("landrail task validate MANIFEST")
}
