package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/redact"
)

// maxTakenOver bounds the agents of an offer, and each list in it, since a person has to read them.
const maxTakenOver = 100

// A peerAgent is an agent as another program describes it.
type peerAgent struct {
	name, key string // key is where its settings are
	// cli is the vendor's CLI, if the other program names it apart from the command.
	cli, vendor, model, prompt string
	command                    []string
	// obstacle says why it cannot be taken over, if that is already known.
	obstacle string
}

// A draftAgent is a profile for the user's configuration.
type draftAgent struct {
	Agent
	name, original, key string
}

func (a draftAgent) flow() string {
	var parts []string
	for _, pair := range [][2]string{
		{"adapter", a.Adapter}, {"vendor", a.Vendor}, {"model", a.Model}, {"prompt", a.Prompt},
	} {
		if pair[1] != "" {
			parts = append(parts, pair[0]+": "+scalar(pair[1]))
		}
	}
	if a.Command != nil {
		parts = append(parts, "command: "+flowList(a.Command))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// otherServer is the obstacle for an agent that would reach its vendor, and not the server that the user chose.
const otherServer = "it may use another server than its vendor's; write a profile with `base_url` or `provider` for it"

var (
	// choosesServer matches a variable's name, or an argument, that can send a vendor's CLI elsewhere.
	choosesServer = lazyregexp.New(`(?i)url|endpoint|provider|_host$|_use_|_api_base$|_home$|_config_dir$|^--oss$`)
	secretFlag    = lazyregexp.New(`(?i)^--?(?:[\w-]*[_-])?(?:key|apikey|token|secret|password|passwd|auth)(?:=.*)?$`)
)

// takeAgent adds an agent to the draft, or lists why it is left out. A known CLI brings only its model:
// its adapter writes the command line, so no flag that lifts a vendor's own guards can come along.
func (d *draft) takeAgent(peer peerAgent) error {
	if len(d.agents) == maxTakenOver {
		return fmt.Errorf("there are more than %d agents", maxTakenOver)
	}
	agent := draftAgent{name: peer.name, original: peer.name, key: peer.key}
	if slices.Contains(d.Known, strings.ToLower(peer.name)) { // the user's ready-made profile stays as it is
		agent.name = d.From + "-" + peer.name
	}
	cli := d.knownCLI(peer)
	if cli == "" {
		agent.Agent = Agent{Adapter: "command", Vendor: vendorNamed(peer.vendor), Command: peer.command}
		if peer.prompt != "stdin" {
			agent.Prompt = peer.prompt
		}
	} else {
		agent.Agent = Agent{Adapter: cli, Model: cmp.Or(modelArgument(peer.command), peer.model)}
		if len(peer.command) > 1 && mayChooseServer(cli, peer.command[1:]) {
			peer.obstacle = otherServer
		}
	}
	if obstacle := cmp.Or(peer.obstacle, d.obstacleTo(agent)); obstacle != "" {
		d.leave(peer.key, obstacle)
		return nil
	}
	if cli != "" && len(peer.command) > 1 {
		d.leave("the arguments of "+cli, "landrail writes the command line itself, and keeps only the model")
	}
	if cli != "" && len(peer.command) > 0 && peer.command[0] != cli {
		d.leave("the program of "+peer.key, "the CLI on your PATH is used; set `command` in the profile for another")
	}
	d.agents, d.renamed[peer.name] = append(d.agents, agent), agent.name
	return nil
}

// mayChooseServer reports whether a CLI's arguments name a server, or a set of settings that could name one.
func mayChooseServer(cli string, args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return choosesServer().MatchString(arg) || flag == "--settings" || flag == "--profile" ||
			cli == "codex" && (flag == "-p" || flag == "profile") // the last follows -c
	})
}

// knownCLI returns the adapter for an agent, or "" if it is a program of the user's own.
func (d *draft) knownCLI(peer peerAgent) string {
	if peer.cli == "" && len(peer.command) > 0 {
		program := path.Base(strings.ReplaceAll(peer.command[0], `\`, "/"))
		peer.cli = strings.TrimSuffix(strings.TrimSuffix(program, ".cmd"), ".exe")
	}
	if slices.Contains(d.Known, peer.cli) {
		return peer.cli
	}
	return ""
}

func (d *draft) obstacleTo(agent draftAgent) string {
	const secret = "it seems to hold a secret; write a profile for it, and pass the secret through `env`"
	sameName := func(other draftAgent) bool { return strings.EqualFold(other.name, agent.name) }
	switch {
	case !fileSafeName().MatchString(agent.name):
		return "a name here is a letter or digit, and then up to 63 of those or . _ -"
	case slices.ContainsFunc(d.agents, sameName):
		return "another agent has the same name"
	case agent.Adapter == "command" && len(agent.Command) == 0:
		return "it has no command"
	case strings.HasPrefix(agent.Model, "-"):
		return "its model looks like a flag"
	case d.holdsSecret(agent.Model), d.holdsSecret(strings.Join(agent.Command, " ")),
		slices.ContainsFunc(agent.Command, d.holdsSecret):
		return secret
	}
	if _, err := d.Paths.parseUser("", "agents: {a: "+agent.flow()+"}"); err != nil {
		return "a profile needs a program that is on PATH or has an absolute path, and one argument in each item"
	}
	if err := d.CheckAgent(agent.Agent); err != nil {
		return d.explain(err)
	}
	return ""
}

// holdsSecret errs towards yes. A flag such as --token counts unless a variable gives its value.
func (d *draft) holdsSecret(text string) bool {
	words := strings.Fields(text)
	for i, word := range words {
		if !secretFlag().MatchString(word) {
			continue
		}
		_, given, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			given = words[i+1]
		}
		if given = strings.Trim(given, `"'`); given != "" && !strings.ContainsAny(given[:1], "$-") {
			return true
		}
	}
	return redact.HoldsCredential(text, false) || d.secrets.String(text) != text
}

// modelArgument returns the model that a command line asks for, or "".
func modelArgument(command []string) (model string) {
	for i, arg := range command {
		if given, joined := strings.CutPrefix(arg, "--model="); joined {
			model = given
		} else if (arg == "--model" || arg == "-m") && i+1 < len(command) && !strings.Contains(command[0], "python") {
			model = command[i+1]
		} else if given, isModel := strings.CutPrefix(arg, "model="); isModel && i > 0 &&
			(command[i-1] == "-c" || command[i-1] == "--config") { // Codex's other way
			model = cmp.Or(model, strings.Trim(given, `"'`))
		}
	}
	return model
}

// vendorNamed gives a vendor the name that it has here, so that a review by the same company is seen as that.
func vendorNamed(name string) string {
	switch name = strings.ToLower(name); name {
	case "claude":
		return "anthropic"
	case "codex":
		return "openai"
	case "grok", "x-ai":
		return "xai"
	case "gemini", "agy":
		return "google"
	}
	return name
}

// findFolded returns the key that equals name apart from case.
func findFolded(agents map[string]Agent, name string) (key string, found bool) {
	for key := range agents {
		if strings.EqualFold(key, name) {
			return key, true
		}
	}
	return "", false
}

// oneOrMore parses a list of texts, or one text in its place.
func oneOrMore(parse parser[string]) parser[[]string] {
	return func(v value) ([]string, error) {
		if len(v.Content) > maxTakenOver {
			return nil, v.errorf("there are more than %d items", maxTakenOver)
		}
		if v.Value == "" || v.null() {
			return list(parse)(v)
		}
		one, err := parse(v)
		return []string{one}, err
	}
}
