package config

import (
	"os"
	"strings"
)

// readStringbean fills the draft from the configuration that stringbean would use. It has no checks.
func (d *draft) readStringbean(checkout *os.Root) error {
	file, text, found, err := d.Paths.readStringbean(checkout)
	if err != nil || !found {
		return err
	}
	d.Sources = append(d.Sources, file)
	names := oneOrMore(line)
	var advisorPolicy string
	err = decode(file, text, d.peerFields("", fields{
		"version": unread,
		"agents":  func(v value) error { return v.each(d.stringbeanAgent) },
		"workflow": d.peerFields("workflow.", fields{
			"orchestrator":   into(&d.roles.Planner, names),
			"advisors":       into(&d.roles.Advisor, names),
			"implementers":   into(&d.roles.Implementer, names),
			"reviewers":      into(&d.roles.Reviewer, names),
			"advisor_policy": into(&advisorPolicy, line),
			// stringbean itself does nothing with these.
			"parallel_read_only_agents": unread,
			"parallel_write_agents":     unread,
		}),
		"repository": d.peerFields("repository.", fields{
			"excluded_paths":            unread, // every run obeys it where it is
			"create_checkpoint_commits": unread,
		}),
	}))
	if advisorPolicy != "" {
		d.leave("workflow.advisor_policy", "each run decides whether it needs a plan and advice")
	}
	return err
}

func (d *draft) stringbeanAgent(name, settings value) error {
	agent := peerAgent{name: name.Value, key: "agents." + name.Value}
	err := d.peerFields("agents.*.", fields{
		"name":             unread,
		"role":             unread, // the workflow's lists decide who is called
		"adapter":          into(&agent.cli, line),
		"model":            into(&agent.model, argument),
		"command":          into(&agent.command, oneOrMore(argument)),
		"prompt_transport": into(&agent.prompt, oneOf("stdin", "argv", "file")),
		"working_directory": func(v value) error {
			if v.Value != "." {
				d.leave(settings.key+".working_directory", "an agent starts at the root of its private copy")
			}
			return nil
		},
		"environment_overrides": func(v value) error {
			return v.each(func(variable, _ value) error {
				if choosesServer().MatchString(variable.Value) {
					agent.obstacle = otherServer
				}
				d.leave(
					v.key+"."+variable.Value,
					"a value may be a secret; export it, and name it in `env` or `key_env`",
				)
				return nil
			})
		},
	})(settings)
	if err != nil {
		return err
	}
	switch agent.cli = strings.ToLower(agent.cli); {
	case agent.cli == "generic":
		agent.cli = ""
	case d.knownCLI(agent) == "":
		agent.obstacle = "its adapter is not `codex`, `claude`, `grok` or `generic`"
	}
	return d.takeAgent(agent)
}
