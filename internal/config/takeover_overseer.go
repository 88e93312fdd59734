package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const overseerProject = ".oseer/project.yaml"

// readOverseer fills the draft from AI Overseer's files: the project's checks, and the user's profiles and roles.
func (d *draft) readOverseer(checkout *os.Root) error {
	if err := d.readPeer(checkout.OpenFile, overseerProject, d.overseerChecks); err != nil {
		return err
	}
	if tasks, _ := os.ReadDir(filepath.Join(d.Root, ".oseer/tasks")); len(tasks) > 0 {
		d.leave(".oseer/tasks", "give a run its goal and `--check` when you start it")
	}
	home := cmp.Or(d.Env.Get("OSEER_CONFIG_HOME"), filepath.Join(d.Paths.Home, ".oseer"))
	if !filepath.IsAbs(home) {
		return nil
	}
	profiles, _ := os.ReadDir(filepath.Join(home, "profiles")) // a user may have none
	for _, entry := range profiles {
		name, extension := entry.Name(), filepath.Ext(entry.Name())
		if strings.HasPrefix(name, ".") || extension != ".yaml" && extension != ".yml" {
			continue
		}
		read := func(v value) error { return d.overseerProfile(strings.TrimSuffix(name, extension), v) }
		if err := d.readPeer(os.OpenFile, filepath.Join(home, "profiles", name), read); err != nil {
			d.leave("profiles/"+name, d.explain(err))
		}
	}
	role := func(names *[]string) reader {
		return d.peerFields("roles.*.", fields{"profiles": into(names, oneOrMore(line))})
	}
	return d.readPeer(os.OpenFile, filepath.Join(home, "policy.yaml"), d.peerFields("", fields{
		"version": unread,
		"roles": d.peerFields("roles.", fields{
			"planner":       role(&d.roles.Planner),
			"plan_reviewer": role(&d.roles.Advisor),
			"implementer":   role(&d.roles.Implementer),
			"reviewer":      role(&d.roles.Reviewer),
		}),
	}))
}

// readPeer reads a file if it exists. A relative name is in the checkout.
func (d *draft) readPeer(open opener, name string, read reader) error {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(d.Root, name)
	}
	text, found, err := readText(open, name, path)
	if err != nil || !found {
		return err
	}
	d.Sources = append(d.Sources, path)
	return decode(path, text, read)
}

// overseerChecks takes the sets of checks that a task gets by default: the named one or else the first, and the baseline.
func (d *draft) overseerChecks(project value) error {
	var sets []value
	var usual, baseline string
	var setup []string
	err := d.peerFields("", fields{
		"version": unread,
		"project": unread,
		"setup":   into(&setup, oneOrMore(script)),
		"checks": func(v value) error {
			return v.each(func(_, set value) error {
				sets = append(sets, set)
				return nil
			})
		},
		"defaults": d.peerFields("defaults.", fields{
			"checks":          into(&usual, line),
			"baseline_checks": into(&baseline, line),
		}),
	})(project)
	if err != nil {
		return err
	}
	for _, name := range []string{usual, baseline} {
		if name != "" && !slices.ContainsFunc(sets, func(set value) bool { return set.key == "checks."+name }) {
			return project.errorf("`defaults` names the checks %.60q, which are not defined", name)
		}
	}
	const secret = "a command seems to hold a secret; add it yourself, and pass the secret through `env`"
	for i, set := range sets {
		if set.key != "checks."+usual && set.key != "checks."+baseline && (usual != "" || i > 0) {
			d.leave(set.key, "only the default checks are taken over; give a run others with `--check`")
			continue
		}
		commands, err := oneOrMore(script)(set)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(commands, d.holdsSecret) {
			d.leave(set.key, secret)
		}
		d.checks = append(d.checks, slices.DeleteFunc(commands, d.holdsSecret)...)
	}
	if slices.ContainsFunc(setup, d.holdsSecret) {
		d.leave("setup", secret) // all of it, since each command may need the one before
	} else {
		d.setup = setup
	}
	return nil
}

func (d *draft) overseerProfile(name string, profile value) error {
	agent := peerAgent{name: name}
	var program, role, runner, effort string
	var args []string
	elsewhere := func(value) error {
		agent.obstacle = otherServer
		return nil
	}
	err := d.peerFields("profiles.*.", fields{
		"version":         unread,
		"profile":         into(&agent.name, line),
		"role":            into(&role, line),
		"vendor":          into(&agent.vendor, line),
		"model":           into(&agent.model, argument),
		"command":         into(&program, line),
		"args":            into(&args, oneOrMore(argument)),
		"runner":          into(&runner, line),
		"prompt_delivery": into(&agent.prompt, line),
		"endpoint":        elsewhere,
		"connection":      elsewhere,
		"effort": func(v value) error {
			d.leave("profiles.*.effort", inPlaceOf("effort"))
			return into(&effort, argument)(v)
		},
	})(profile)
	if err != nil {
		return err
	}
	agent.key = "profiles." + agent.name
	if program != "" {
		agent.command = []string{program}
		fill := strings.NewReplacer("{{model}}", agent.model, "{{effort}}", effort)
		for _, arg := range args {
			agent.command = append(agent.command, fill.Replace(arg))
		}
	}
	switch {
	case runner == "api" || runner == "local":
		agent.obstacle = "landrail runs agent CLIs, and calls no model's API itself"
	case role == "visual_qa" || role == "architect":
		agent.obstacle = "landrail has no such role"
	case agent.obstacle == "" && d.knownCLI(agent) == "":
		agent.placePrompt()
	}
	return d.takeAgent(agent)
}

// placePrompt turns a placeholder for the prompt into a profile's `prompt`, which can only be the last argument.
func (a *peerAgent) placePrompt() {
	if last := len(a.command) - 1; last > 0 && a.command[last] == "{{prompt}}" {
		a.prompt, a.command = "argv", a.command[:last]
	} else if last > 0 && a.command[last] == "{{prompt_file}}" {
		a.prompt, a.command = "file", a.command[:last]
	} else if a.prompt != "stdin" {
		a.prompt = ""
	}
	if a.prompt == "" || slices.ContainsFunc(a.command, func(arg string) bool { return strings.Contains(arg, "{{") }) {
		a.obstacle = "a program gets its prompt on stdin or as its last argument, and no other placeholder is filled"
	}
}
