package manifest

import "strings"

// checkTask holds the rules between the fields of a task as it was written.
func (c *checker) checkTask(task node, path string) {
	c.checkRefs(task, path)
	if target := str(task, "target", "session_target"); target != "" {
		needed, barred := "prompt", "shell"
		if target == "shell" {
			needed, barred = barred, needed
		}
		if !has(task, needed) {
			c.fail(path+"."+needed, "is required when the target is %s", target)
		}
		if has(task, barred) {
			c.fail(path+"."+barred, "is not allowed when the target is %s", target)
		}
		if kind := str(task, "target", "payload_kind"); target == "shell" && kind != "" && kind != "shellCommand" {
			c.fail(path+".target.payload_kind", `must be "shellCommand" when the target is shell`)
		}
		if target == "shell" && (str(task, "intent", "mode") == "plan" || get(task, "intent", "read_only") == true) {
			c.warn(path+".intent", "does not restrain a shell task; its contract does")
		}
	}
	if mode := str(task, "delivery", "mode"); strings.HasPrefix(mode, "announce") && !has(task, "delivery", "to") {
		c.fail(path+".delivery.to", "is required when the mode is %s", mode)
	}
	if has(task, "approval", "policy") && has(task, "approval", "required") {
		c.warn(path+".approval.required", "is ignored, since there is a policy")
	} else if get(task, "approval", "required") == true && has(task, "schedule") {
		c.warn(path+".approval.required", "some schedulers do not hold a root task for approval; landrail does")
	}
	limit, limited := get(task, "context", "limit").(float64)
	if items, ok := get(task, "budgets", "max_context_items").(float64); ok && limited && items != limit {
		c.warn(path+".context.limit", "differs from budgets.max_context_items")
	}
}

// checkEffective holds the rules that inheritance can meet or break.
func (c *checker) checkEffective(task, written node, path string) {
	required := Level(str(task, "contract", "required_trust_level"))
	ceiling := Level(str(task, "identity", "trust", "constraints", "max_autonomy"))
	if ceiling != "" && ceiling.Below(required) {
		c.fail(path+".contract.required_trust_level", "%s is above the identity's max_autonomy, %s", required, ceiling)
	}
	gated := has(written, "approval", "policy") || has(written, "approval", "required") || has(task, "authorization") ||
		str(task, "identity", "trust", "constraints", "escalation") == "human-approval"
	if !gated && (has(written, "approval", "approver_scope") || has(written, "approval", "timeout_s")) {
		c.warn(path+".approval", "has no policy, so the task runs unasked; add `policy: manual`")
	}
	network := get(task, "contract", "network")
	optedOut := has(written, "contract", "network") && !has(written, "contract", "allowed_hosts")
	if has(task, "contract", "allowed_hosts") && (network == nil || network == "unrestricted") && !optedOut {
		c.fail(path+".contract.network", `must be "restricted", or allowed_hosts would limit nothing`)
	}
	if has(written, "shell", "stdin") {
		for _, binding := range list(task, "identity", "presentation", "bindings") {
			if str(binding, "target", "kind") == "stdin" {
				c.fail(path+".shell.stdin", "is not allowed when the identity presents a credential on stdin")
			}
		}
	}
	if str(task, "authorization", "provider") == "opa" &&
		str(task, "authorization", "provider_config", "endpoint") == "" {
		c.fail(
			path+".authorization.provider_config.endpoint",
			"is required by the provider opa, here or in the profile",
		)
	}
	if source := c.profiles[profileKey{block: "evidence", id: str(task, "evidence", "ref")}]; source != nil &&
		str(source.value, "payload", "format") != "json" {
		c.checkEvidence(task["evidence"], path+".evidence")
	}
	for _, keys := range [][]string{
		{"authorization_proof", "verify", "required"},
		{"evidence", "verify", "required"},
		{"authorization", "on_error"},
	} {
		if has(written, keys...) && get(written, keys...) != get(task, keys...) {
			c.warn(
				path+"."+strings.Join(keys, "."),
				"is ignored, since the inherited %v cannot be loosened",
				get(task, keys...),
			)
		}
	}
	c.checkIdentity(task["identity"], path+".identity")
}
