package manifest

import (
	"math"

	"github.com/landrail/landrail/internal/base/netaddr"
)

const (
	flatVersion    = "0.1"
	currentVersion = "0.2"

	controls = `\x00-\x08\x0B\x0C\x0E-\x1F\x7F`
	// blanks are what ECMAScript trims.
	blanks = `\t\n\r ` + "\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
	// maxTimeoutMS, about 30 years, fits in a time.Duration.
	maxTimeoutMS = 1e12
)

// A format is one version of the manifest.
type format struct{ manifest, task shape }

// vocabulary holds the simple shapes. It is made on demand, since most commands read no manifest.
type vocabulary struct {
	text, id, token, variable, anyString, flag, level, free, valueFrom, requirement shape
}

func newVocabulary() vocabulary {
	v := vocabulary{
		text: matching(
			"text",
			"^["+blanks+"]*[^"+blanks+controls+"][^"+controls+"]*$",
			"text that is not blank and has no control character",
		),
		id: matching("id", `^[A-Za-z0-9][A-Za-z0-9._-]*$`, "a letter or digit, then any of those or . _ -"),

		token:     matching("token", `^[A-Za-z0-9@:_./-]+$`, "one word of letters, digits and @ : _ . / -"),
		variable:  matching("variable", `^[A-Za-z_][A-Za-z0-9_]*$`, "the name of an environment variable"),
		anyString: shape{kind: "string", wants: "text"},
		flag:      shape{kind: "boolean", wants: "true or false"},
		level:     enum("untrusted", "restricted", "supervised", "autonomous"),
		free:      entries(nil, shape{}),
	}
	v.valueFrom = object(fields{
		"env": v.text, "file": v.text, "literal": v.text, "command": v.text,
		"vault": v.text.doc("landrail only: the name of an entry in the user's vault"),
	}).oneOf("env", "file", "literal", "command", "vault").named("value_from")
	v.requirement = object(fields{"required": v.flag.keeping(true)})
	return v
}

func newFormat(version string) format {
	v := newVocabulary()
	inherited, own := v.inheritedFields(version), v.taskFields()
	condition := v.text.checked(checkCondition).doc("contains:TEXT or regex:PATTERN, tried on the parent's stdout")
	// These two are inherited too, but a handler cannot have its own.
	notForHandlers := fields{
		"child_credential_policy": enum("none", "inherit", "downscope", "independent"),
		"verify": object(fields{
			"shell":           v.text.must(),
			"timeout_seconds": atLeast(1).or(30),
			"on_failure":      enum("error", "warn").or("error"),
		}).whole().named("verify").doc("A shell command that must pass after the task has"),
	}
	names := fields{"id": v.id.must(), "name": v.text.must()}
	const noCommand = "is not supported; use shell.program and shell.args"
	handler := object(
		inherited,
		own,
		fields{"id": v.id, "name": v.text, "delay_s": atLeast(0), "condition": condition},
	).
		refusing(noCommand, "command").
		doc("A task that runs when this one fails")
	task := object(inherited, own, notForHandlers, names, fields{
		"enabled": v.flag.or(true),
		"target":  own["target"].must(),
		"schedule": object(
			fields{"cron": v.text.must(), "tz": v.text.or("UTC")},
		).doc("Makes the task a root of its workflow"),
		"trigger": object(fields{
			"parent":    v.id.must(),
			"on":        enum("success", "failure", "complete").must(),
			"delay_s":   atLeast(0),
			"condition": condition,
		}).doc("Makes the task follow another"),
		"auth_profile": v.text,
		"on_failure":   handler,
	}).oneOf("schedule", "trigger").refusing(noCommand, "command")
	workflow := object(inherited, notForHandlers, names, fields{"tasks": some(task).must()})
	return format{task: task, manifest: object(v.profileFields(), fields{
		"$schema":   v.text.doc("landrail only: where an editor finds this schema"),
		"version":   enum(flatVersion, currentVersion).must(),
		"workflows": some(workflow).must(),
	})}
}

// taskFields are those of tasks and their handlers.
func (v vocabulary) taskFields() fields {
	return fields{
		"enabled": v.flag,
		"target": object(fields{
			"session_target": enum(
				"main",
				"isolated",
				"shell",
			).must().
				doc("shell runs a program; the others give a prompt to an agent"),
			"agent_id":     v.token.or("main"),
			"payload_kind": enum("systemEvent", "agentTurn", "shellCommand"),
		}).named("target"),
		"prompt": v.text,
		"shell": object(fields{
			"program": v.token.must(),
			"args":    array(v.text),
			"env":     entries(&v.variable, v.text),
			"cwd":     v.text,
			"stdin":   v.anyString,
		}).named("shell").doc("A program that is started directly, with no expansion"),
		"intent": object(
			fields{"mode": enum("execute", "plan").or("execute"), "read_only": v.flag},
		).always().
			named("intent"),
		"output": object(fields{
			"format":        enum("json", "ndjson", "text"),
			"preview_bytes": atLeast(64).or(2000),
			"offload": enum(
				"auto",
				"always",
				"never",
			).or("auto"),
			"retrieve": enum("inline", "on-demand").or("on-demand"),
		}).always().named("output"),
		"budgets": object(fields{
			"max_iterations": atLeast(1), "max_fanout": atLeast(1).or(25), "max_context_items": atLeast(1),
			"max_pending_approvals": atLeast(1).or(10), "max_queued_dispatches": atLeast(1).or(25),
		}).always().named("budgets"),
		"delivery": object(fields{
			"mode": enum("announce", "announce-always", "none").or("none"), "channel": v.token, "to": v.token,
		}).always().named("delivery"),
		"reliability": object(fields{
			"guarantee":      enum("at-most-once", "at-least-once").or("at-most-once"),
			"overlap_policy": enum("skip", "allow", "queue").or("skip"),
			"max_retries":    atLeast(0),
		}).always().named("reliability"),
		"runtime": object(fields{"timeout_ms": between(1, maxTimeoutMS)}).named("runtime"),
		"approval": object(fields{
			"policy": enum(
				"manual",
				"auto-approve",
				"auto-reject",
			),
			"required":       v.flag,
			"risk_level":     enum("low", "medium", "high").or("medium"),
			"approver_scope": v.token,
			"timeout_s":      atLeast(1),
			"auto":           enum("approve", "reject"),
		}).named("approval").doc("With the policy manual, each execution needs a signed approval"),
		"context": object(
			fields{"retrieval": enum("none", "recent", "hybrid").or("none"), "limit": atLeast(1)},
		).always().
			named("context"),
		"session":          object(fields{"preferred_key": v.token}).named("session"),
		"delete_after_run": v.flag,
	}
}

// inheritedFields are those that a workflow hands down to tasks and their handlers.
func (v vocabulary) inheritedFields(version string) fields {
	identity := object(v.identityFields(), fields{"ref": v.id, "scope": v.text}).
		refusing("belongs to version 0.1; `landrail task convert` moves it into a profile", "principal", "run_as",
			"attestation")
	if version == flatVersion {
		identity = object(fields{"principal": v.token, "run_as": v.token, "attestation": v.text})
	}
	return fields{
		"model_policy": object(
			fields{"provider": v.token, "model": v.token, "thinking": v.token},
		).named("model_policy"),
		"contract": object(fields{
			"sandbox":       enum("none", "permissive", "strict"),
			"allowed_paths": array(v.text).doc("Writable, besides the working folder"),
			"network":       enum("unrestricted", "restricted", "none"),
			"allowed_hosts": some(
				v.text.checked(netaddr.CheckHost),
			).doc("landrail only: what a restricted network may reach"),
			"max_cost_usd":         {kind: "number", most: math.MaxFloat64, wants: "a number, 0 or more"},
			"audit":                enum("none", "on-failure", "always").or("always"),
			"required_trust_level": v.level,
			"trust_enforcement":    enum("none", "advisory", "strict").or("none"),
		}).always().named("contract").doc("What the task may touch"),
		"identity":            identity.named("identity"),
		"authorization_proof": object(v.proofFields(), fields{"ref": v.id.must()}).named("authorization_proof"),
		"authorization":       object(v.authorizationFields(), fields{"ref": v.id.must()}).named("authorization"),
		"evidence":            object(v.evidenceFields(), fields{"ref": v.id}).named("evidence"),
	}
}

func (v vocabulary) profileFields() fields {
	id := fields{"id": v.id.must()}
	return fields{
		"identity_profiles": array(
			object(id, v.identityFields(), fields{"provider": v.text.must(), "provider_config": v.free}),
		),
		"authorization_proof_profiles": array(object(id, v.proofFields(), fields{
			"method": enum("none", "jwt", "detached-signature", "certificate").must(),
			"issuer": v.text, "audience": v.text, "jwks_uri": v.text, "public_key": v.text, "allowed_signers": v.text,
			"principal": v.text, "namespace": v.text, "ca_certificate": v.text, "ca_certificate_from": v.valueFrom,
			"proof": object(fields{"value_from": v.valueFrom.must()}),
		})),
		"authorization_profiles": array(
			object(id, v.authorizationFields(), fields{"provider": enum("none", "opa").must()}),
		),
		"evidence_profiles": array(object(id, v.evidenceFields(), fields{
			"provider": enum("none", "ssh").must(), "methods": array(v.text), "provider_config": v.free,
		})),
	}
}

// identityFields, like the three below, are those that a profile and its uses share.
func (v vocabulary) identityFields() fields {
	binding := object(fields{
		"source": v.text.must(), "required": v.flag, "redact": v.flag, "format": enum("raw", "json", "base64"),
		"target": object(fields{
			"kind": enum("env", "file", "stdin", "none").must(), "name": v.text,
			"prefix":    v.text.doc("what a file's name starts with, if it has no name"),
			"expose_as": v.variable.doc("landrail only: the variable that gets the file's path"),
		}).must(),
	})
	return fields{
		"subject": object(fields{
			"kind":      enum("agent", "service", "workload", "user", "composite", "delegated-agent", "unknown"),
			"principal": v.text, "display_name": v.text, "issuer": v.text, "run_as": v.token,
			"delegation_mode": enum("none", "on-behalf-of", "impersonation"), "attributes": v.free.whole(),
		}).named("subject"),
		"auth": object(fields{
			"mode":   enum("none", "service", "delegated", "on-behalf-of", "impersonation", "exchange"),
			"scopes": array(v.anyString), "audience": v.text, "resource": v.text,
			"cache": enum("none", "memory", "state"), "refresh": enum("never", "manual", "auto"),
			"required": v.flag.or(true), "provider_config": v.free, "inputs": v.free,
			"delegation_policy": object(fields{
				"max_depth": atLeast(
					1,
				),
				"allowed_delegators":    array(v.anyString),
				"require_grant_per_hop": v.flag.or(true),
			}),
		}).always().named("auth"),
		"trust": object(fields{"level": v.level, "constraints": object(fields{
			"escalation": enum("fail", "human-approval", "log-and-proceed"), "max_autonomy": v.level,
			"escalation_timeout": v.text, "require_justification": v.flag,
		})}).named("trust"),
		"presentation": object(fields{
			"bindings": array(binding), "handoff": enum("none", "downscope", "transaction-token"),
			"cleanup": enum("always", "on-success", "on-failure", "never"), "default_redaction": v.flag,
		}).named("presentation"),
	}
}

func (v vocabulary) proofFields() fields { return fields{"claims": v.free, "verify": v.requirement} }

func (v vocabulary) authorizationFields() fields {
	values := array(v.text)
	return fields{
		"provider_config": v.free,
		"on_error":        enum("deny", "warn").or("deny").keeping("deny"),
		"request":         object(fields{"include": values}).whole(),
		"decision": object(
			fields{"allow_values": values, "deny_values": values, "escalate_values": values},
		).whole(),
	}
}

func (v vocabulary) evidenceFields() fields {
	return fields{
		"payload": object(
			fields{"bind": array(v.text), "context": v.free.whole(), "format": enum("canonical-json", "json")},
		),
		"verify": v.requirement,
	}
}
