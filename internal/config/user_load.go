package config

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// LoadUser reads config.yaml in paths.Config and fills in the defaults. The
// file need not exist. Adapters, and the agents that roles name, are for the
// caller to check.
func LoadUser(paths Paths) (User, error) {
	path := filepath.Join(paths.Config, "config.yaml")
	text, _, err := readYAML(os.OpenFile, path, path)
	if err != nil {
		return User{}, err
	}
	return paths.parseUser(path, text)
}

func (p Paths) parseUser(path, text string) (User, error) {
	user := User{
		Sandbox:  "auto",
		Failover: Failover{OnQuotaExhausted: Confirm, OnVendorFailure: Stop},
		Posture:  Posture{Permissions: Standard, Approval: Ask},
		Queue:    defaultQueue,
		Budget: Budget{
			MaxCalls: 8, MaxFixes: 2, MaxCostUSD: 10,
			MaxTime: Duration(60 * time.Minute), CallTimeout: Duration(30 * time.Minute),
		},
	}
	var engineAt value
	err := decode(path, text, fields{
		"agents": into(&user.Agents, p.agents),
		"roles": fields{
			"planner":     into(&user.Roles.Planner, list(agentName)),
			"advisor":     into(&user.Roles.Advisor, list(agentName)),
			"implementer": into(&user.Roles.Implementer, list(agentName)),
			"reviewer":    into(&user.Roles.Reviewer, list(agentName)),
		}.read,
		"budget": fields{
			"max_calls": func(v value) error {
				user.MaxCallsSet = true
				return into(&user.Budget.MaxCalls, atLeast(1))(v)
			},
			"max_fixes":    into(&user.Budget.MaxFixes, atLeast(0)),
			"max_cost_usd": into(&user.Budget.MaxCostUSD, ceiling),
			"max_time":     into(&user.Budget.MaxTime, duration),
			"call_timeout": into(&user.Budget.CallTimeout, duration),
		}.read,
		"failover": fields{
			"on_quota_exhausted": into(&user.Failover.OnQuotaExhausted, oneOf(Confirm, Auto, Stop, Wait)),
			"on_vendor_failure":  into(&user.Failover.OnVendorFailure, oneOf(Confirm, Auto, Stop)),
		}.read,
		"named_agents": into(&user.Named, namedAgents),
		"permissions":  into(&user.Posture.Permissions, oneOf(ReadOnly, Standard, Full)),
		"approval":     into(&user.Posture.Approval, oneOf(Ask, Yolo)),
		"sandbox":      into(&user.Sandbox, oneOf("auto", "native", "bwrap", "seatbelt", "none")),
		"limits":       into(&user.Limits, sandboxLimits),
		"web_access":   into(&user.WebAccess, list(host)),
		"seal_runs":    into(&user.SealRuns, boolean),
		"pull_request": into(&user.PullRequest, p.command),
		"forges":       into(&user.Forges, list(forge)),
		"queue":        into(&user.Queue, queue),
		"notify":       into(&user.Notify, p.notify),
		"delivery":     into(&user.Delivery, p.channels),
		"proofs":       into(&user.Proofs, p.proofs),
		"signing":      into(&user.Signing, p.signing),
		"engine":       into(&user.Engine, engine(&engineAt)),
		"temporal":     into(&user.Temporal, p.temporal),
		"team":         into(&user.Team, p.team),
	}.read)
	if err == nil {
		err = user.checkEngine(engineAt)
	}
	if err != nil {
		return User{}, err
	}
	return user, nil
}

func (p Paths) agents(v value) (map[string]Agent, error) {
	agents := map[string]Agent{}
	folded := map[string]string{} // Names become file names, and some file systems ignore case.
	err := v.each(func(key, item value) error {
		name, err := agentName(key)
		if err != nil {
			return err
		}
		if other, taken := folded[strings.ToLower(name)]; taken {
			return key.errorf("%q and %q differ only in case; rename one", other, name)
		}
		folded[strings.ToLower(name)] = name
		agents[name], err = p.agent(item)
		return err
	})
	return agents, err
}

func (p Paths) agent(v value) (Agent, error) {
	var agent Agent
	err := fields{
		"adapter": into(&agent.Adapter, line),
		"vendor":  into(&agent.Vendor, line),
		"command": into(&agent.Command, p.command),
		"args":    into(&agent.Args, list(argument)),
		"model":   into(&agent.Model, line),
		"models": fields{
			"low":    into(&agent.Models.Low, line),
			"medium": into(&agent.Models.Medium, line),
			"high":   into(&agent.Models.High, line),
		}.read,
		"tools":    into(&agent.Tools, list(line)),
		"auth":     into(&agent.Auth, oneOf("key", "login")),
		"key_env":  into(&agent.KeyEnv, variable),
		"base_url": into(&agent.BaseURL, baseURL),
		"provider": into(&agent.Provider, oneOf("bedrock", "vertex", "azure", "ollama")),
		"prices":   into(&agent.Prices, prices),
		"prompt":   into(&agent.Prompt, oneOf("stdin", "file", "argv")),
		"read":     into(&agent.Read, list(p.readable)),
		"env":      into(&agent.Env, list(variable)),
		"network":  into(&agent.Network, list(host)),
		"acp":      into(&agent.ACP, acp),

		"inherit":     into(&agent.Inherit, inheritedParts),
		"key_vault":   into(&agent.KeyVault, line),
		"login_vault": into(&agent.LoginVault, boolean),

		"mcp":       into(&agent.MCP, list(line)),
		"mcp_allow": into(&agent.MCPAllow, list(line)),
	}.read(v)
	return agent, err
}

// prices parses an agent's prices. It never takes a missing price for zero,
// which would understate the cost.
func prices(v value) (*Prices, error) {
	const unset = -1
	p := Prices{Input: unset, CachedInput: unset, Output: unset}
	err := fields{
		"input":        into(&p.Input, dollars),
		"cached_input": into(&p.CachedInput, dollars),
		"output":       into(&p.Output, dollars),
	}.read(v)
	switch {
	case err != nil:
		return nil, err
	case p.Input == unset || p.Output == unset:
		return nil, v.errorf("expected both input and output, in dollars per million tokens")
	case p.CachedInput == unset:
		p.CachedInput = p.Input
	}
	return &p, nil
}
