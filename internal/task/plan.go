package task

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

// Alone is the plan for one task, whatever its trigger and even if it is disabled.
func Alone(t manifest.Task) []Node {
	node := Node{ID: t.ID, Repeatable: t.Reliability.Guarantee == "at-least-once"}
	if t.Approval.Policy != "manual" { // an approval covers one attempt
		node.Retries = t.Reliability.MaxRetries
	}
	return []Node{node}
}

// Tree is the plan for a root and all that follows it. With no root named, the
// workflow must have only one, unless all are wanted.
func Tree(w manifest.Workflow, root string, all bool) ([]Node, error) {
	var roots []string
	children := map[string][]manifest.Task{}
	for _, t := range w.Tasks {
		if t.Trigger != nil {
			children[t.Trigger.Parent] = append(children[t.Trigger.Parent], t)
		} else if roots = append(roots, t.ID); root == "" || root == t.ID {
			children[""] = append(children[""], t)
		}
	}
	switch {
	case root != "" && !slices.Contains(roots, root):
		return nil, fault.New(fault.Usage,
			"workflow %s has no scheduled task %q (it has: %s)", w.ID, root, strings.Join(roots, ", ")).
			Then("landrail task run MANIFEST --root TASK")
	case root == "" && !all && len(roots) > 1:
		return nil, fault.New(fault.Usage, "workflow %s has several roots: %s", w.ID, strings.Join(roots, ", ")).
			Then("landrail task run MANIFEST --root TASK, or --all-roots")
	}
	var nodes []Node
	for queue := children[""]; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		node := Alone(t)[0]
		node.Disabled = !t.Enabled
		if t.Trigger != nil {
			node.Parent, node.DelayS = t.Trigger.Parent, t.Trigger.DelayS
		}
		nodes, queue = append(nodes, node), append(queue, children[t.ID]...)
	}
	return nodes, nil
}
