package manifest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const (
	// maxExpanded bounds what large defaults, handed to many tasks, can cost.
	maxExpanded         = 16 << 20
	defaultContextItems = 5
)

// inheritedBlocks are those that a workflow hands down.
var inheritedBlocks = slices.Concat(governed, []string{"model_policy", "contract", "verify", "child_credential_policy"})

func (c *checker) readWorkflow(workflow any, path string) Workflow {
	result := Workflow{ID: str(workflow, "id"), Name: str(workflow, "name")}
	c.checkRefs(workflow, path)
	ids := map[string]string{}
	add := func(task node, path string) {
		c.claim(ids, str(task, "id"), path)
		c.checkTask(task, path)
		result.Tasks = append(result.Tasks, c.effectiveTask(workflow, task, path))
	}
	for i, item := range list(workflow, "tasks") {
		task, ok := item.(node)
		if !ok || c.flooded() {
			continue
		}
		add(task, index(path+".tasks", i))
		if handler, ok := task["on_failure"].(node); ok {
			add(expandHandler(task, handler), index(path+".tasks", i)+".on_failure")
		}
	}
	c.checkTriggers(list(workflow, "tasks"), path+".tasks")
	return result
}

// expandHandler makes the task that an on_failure block stands for.
func expandHandler(owner, handler node) node {
	target := node{"session_target": "isolated", "agent_id": get(owner, "target", "agent_id")}
	if has(handler, "shell") {
		target["session_target"] = "shell"
	}
	written, _ := handler["target"].(node)
	maps.Copy(target, written)
	task := node{
		"id":      str(owner, "id") + ".failure",
		"name":    str(owner, "name") + " Failure Handler",
		"enabled": owner["enabled"],
	}
	maps.Copy(task, handler)
	task["target"] = target
	task["trigger"] = node{
		"parent":    owner["id"],
		"on":        "failure",
		"delay_s":   handler["delay_s"],
		"condition": handler["condition"],
	}
	return task
}

// checkTriggers finds missing parents, and each cycle once.
func (c *checker) checkTriggers(tasks []any, path string) {
	position := map[string]int{}
	for i, task := range slices.Backward(tasks) {
		position[str(task, "id")] = i
	}
	delete(position, "")
	visited := make([]bool, len(tasks))
	for start, task := range tasks {
		if parent := str(task, "trigger", "parent"); parent != "" {
			if _, found := position[parent]; !found {
				c.fail(
					index(path, start)+".trigger.parent",
					"this workflow has no task %.80q; an on_failure handler cannot be a parent",
					parent,
				)
			}
		}
		var chain []int
		i, found := start, true
		for ; found && !visited[i]; i, found = position[str(tasks[i], "trigger", "parent")] {
			visited[i], chain = true, append(chain, i)
		}
		if first := slices.Index(chain, i); found && first >= 0 {
			var ids []string
			for _, member := range append(chain[first:], i) {
				ids = append(ids, str(tasks[member], "id"))
			}
			c.fail(
				index(path, i)+".trigger.parent",
				"the triggers form a cycle, so none can start: %.400s",
				strings.Join(ids, " after "),
			)
		}
	}
}

// effectiveTask lays the task over its workflow and profiles, and fills in the defaults.
func (c *checker) effectiveTask(workflow any, written node, path string) (task Task) {
	if c.expanded > maxExpanded {
		return task
	}
	merged := maps.Clone(written)
	delete(merged, "on_failure")
	for _, block := range inheritedBlocks {
		var base any
		if ref := cmp.Or(str(written, block, "ref"), str(workflow, block, "ref")); ref != "" {
			if p := c.profiles[profileKey{block: block, id: ref}]; p != nil {
				base, p.used = p.asBlock(), true
			}
		}
		s := c.task.fields[block]
		merged[block] = s.inherit(s.inherit(base, get(workflow, block)), written[block])
	}
	c.checkEffective(merged, written, path)
	if flat := merged["identity"]; c.lenient && flat != nil {
		merged["identity"] = node{
			"subject":     flat,
			"attestation": get(flat, "attestation"),
			"auth":        node{"required": true},
		}
	}

	data, err := json.Marshal(c.task.withDefaults(merged))
	if err == nil {
		err = json.Unmarshal(data, &task)
	}
	if err != nil {
		c.fail(path, "%v", err)
	}
	c.expanded += len(data)
	if c.expanded > maxExpanded {
		c.fail("$", "with what they inherit, the tasks are larger than the limit of 16 MiB")
	}
	task.Workflow = str(workflow, "id")
	task.deriveDefaults(get(written, "approval", "required") == true)
	return task
}

// deriveDefaults fills in those that depend on other fields.
func (t *Task) deriveDefaults(approvalRequired bool) {
	kinds := map[string]string{"main": "systemEvent", "isolated": "agentTurn", "shell": "shellCommand"}
	t.Target.PayloadKind = cmp.Or(t.Target.PayloadKind, kinds[t.Target.SessionTarget])
	t.Budgets.MaxContextItems = cmp.Or(t.Budgets.MaxContextItems, t.Context.Limit, defaultContextItems)
	t.Context.Limit = cmp.Or(t.Context.Limit, t.Budgets.MaxContextItems)
	if t.Contract.Network != "restricted" {
		t.Contract.AllowedHosts = nil
	}
	if t.Approval.Policy == "" && approvalRequired {
		t.Approval.Policy = "manual"
	}
	switch t.Approval.Policy {
	case "auto-approve":
		t.Approval.Auto = "approve"
	case "auto-reject":
		t.Approval.Auto = "reject"
	case "manual":
		t.Approval.Auto = cmp.Or(t.Approval.Auto, "reject")
	}
}
