package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
)

// An Offer is what landrail would take over from another program's configuration.
type Offer struct {
	// From is `stringbean` or `overseer`.
	From string `json:"from"`
	// ID names exactly these additions. It is absent when there are none.
	ID string `json:"id,omitempty"`
	// Command takes the offer.
	Command string `json:"command,omitempty"`
	// Taken means that the additions were written.
	Taken bool `json:"taken"`
	// Sources are the other program's files.
	Sources []string `json:"sources"`
	// Additions are what each of landrail's files would gain.
	Additions []Addition `json:"additions"`
	// LeftOut lists the settings that are not taken over.
	LeftOut []Omission `json:"left_out"`
}

// An Omission is some settings that are left out for one reason.
type Omission struct {
	// Settings are keys of the other program's files, never their values. A star stands for any agent.
	Settings []string `json:"settings"`
	// Reason says why, and what landrail has in their place.
	Reason string `json:"reason"`
}

// A Takeover finds the offers for one checkout.
type Takeover struct {
	Paths Paths
	Root  string
	Env   proc.Env
	// Known names the CLIs that have an adapter of their own.
	Known []string
	// CheckAgent refuses a profile that its adapter cannot honour.
	CheckAgent func(Agent) error
}

// A draft is another program's configuration in landrail's terms, before it is compared with the user's own.
type draft struct {
	Takeover
	Offer
	secrets *redact.Redactor

	agents        []draftAgent
	renamed       map[string]string // landrail's name for each agent in agents, by the other program's
	roles         Roles             // with the other program's names
	checks, setup []string
}

// Offers has an offer for each program whose configuration is found, unless all of it has been taken over.
// A file of theirs that cannot be read is reported in the offer. The error is for landrail's own files.
func (t Takeover) Offers() ([]Offer, error) {
	checkout, err := os.OpenRoot(t.Root)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	offers := []Offer{}
	for _, peer := range []struct {
		name string
		read func(*draft, *os.Root) error
	}{{"stringbean", (*draft).readStringbean}, {"overseer", (*draft).readOverseer}} {
		d := &draft{
			Takeover: t,
			Offer:    Offer{From: peer.name, Sources: []string{}, Additions: []Addition{}, LeftOut: []Omission{}},
			secrets:  redact.New(redact.Environment(t.Env)...),
			renamed:  map[string]string{},
		}
		if err := peer.read(d, checkout); err != nil {
			d.LeftOut = []Omission{{Settings: []string{"everything"}, Reason: d.explain(err)}}
			offers = append(offers, d.Offer)
			continue
		}
		if len(d.Sources) == 0 {
			continue
		}
		complete, err := d.compare(checkout)
		if err != nil {
			return nil, err
		}
		if !complete {
			offers = append(offers, d.Offer)
		}
	}
	return offers, nil
}

// compare works out the additions. complete means that there was something to take over, and the user has it all.
func (d *draft) compare(checkout *os.Root) (complete bool, err error) {
	userPath, repoPath := filepath.Join(d.Paths.Config, "config.yaml"), filepath.Join(d.Root, repoConfig)
	userText, _, err := readYAML(os.OpenFile, userPath, userPath)
	if err != nil {
		return false, err
	}
	repoText, _, err := readYAML(checkout.OpenFile, repoConfig, repoPath)
	if err != nil {
		return false, err
	}
	user, err := d.Paths.parseUser(userPath, userText)
	if err != nil {
		return false, err
	}
	repo, _, err := d.Paths.parseRepo(repoPath, repoText)
	if err != nil {
		return false, err
	}
	forUser, forRepo := d.userSections(user), d.repoSections(repo)
	d.add(userPath, userText, forUser)
	d.add(repoPath, repoText, forRepo)
	if len(d.Additions) > 0 {
		sum := sha256.New()
		for _, addition := range d.Additions {
			fmt.Fprintf(sum, "%q", addition.Text)
		}
		d.ID = fmt.Sprintf("%s-%x", d.From, sum.Sum(nil)[:8])
		d.Command = "landrail init --take-over " + d.ID
	}
	return len(forUser)+len(forRepo) == 0 && len(d.agents)+len(d.checks)+len(d.setup) > 0, nil
}

func (d *draft) add(path, text string, sections []section) {
	if len(sections) == 0 {
		return
	}
	addition, fits := newAddition(path, text, sections)
	if fits {
		d.Additions = append(d.Additions, addition)
		return
	}
	for _, section := range sections {
		d.leave(section.key, "nothing can be added safely to "+path+
			"; write it as plain keys and lists, with no anchors, and run landrail init again")
	}
}

// userSections has the agents and roles that the user lacks.
func (d *draft) userSections(user User) []section {
	agents, roles := section{key: "agents"}, section{key: "roles"}
	for _, agent := range d.agents {
		switch own, taken := findFolded(user.Agents, agent.name); {
		case !taken:
			agents.items = append(agents.items, scalar(agent.name)+": "+agent.flow())
		case own != agent.name:
			delete(d.renamed, agent.original)
			d.leave(agent.key, "you have an agent whose name differs only in case")
		case (draftAgent{Agent: user.Agents[own]}).flow() != agent.flow():
			d.leave(agent.key, "you have an agent of that name, which is kept")
		}
	}
	for _, role := range []struct {
		name        string
		theirs, own []string
	}{
		{"planner", d.roles.Planner, user.Roles.Planner},
		{"advisor", d.roles.Advisor, user.Roles.Advisor},
		{"implementer", d.roles.Implementer, user.Roles.Implementer},
		{"reviewer", d.roles.Reviewer, user.Roles.Reviewer},
	} {
		var names []string
		for _, original := range role.theirs {
			if name, kept := d.renamed[original]; !kept {
				d.leave(role.name+" "+original, "that agent is not taken over")
			} else if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		switch {
		case len(names) == 0 || slices.Equal(names, role.own):
		case role.own != nil:
			d.leave("the role "+role.name, "you have chosen its agents, and your choice is kept")
		default:
			roles.items = append(roles.items, role.name+": "+flowList(names))
		}
	}
	return filled(agents, roles)
}

// repoSections has the checks and the set-up that the repository lacks.
func (d *draft) repoSections(repo Repo) []section {
	checks, setup := section{key: "checks", isList: true}, section{key: "setup", isList: true}
	for _, command := range d.checks {
		isOwn := slices.ContainsFunc(repo.Checks, func(c Check) bool { return c.Run == command && c.Dir == "" })
		if item := scalar(command); !isOwn && !slices.Contains(checks.items, item) {
			checks.items = append(checks.items, item)
		}
	}
	switch {
	case len(checks.items) == 0:
	case repo.Checks == nil:
		checks.remark = "With this list, runs no longer detect checks."
	case len(repo.Checks) == 0:
		checks.items = nil
		d.leave("checks", "the repository's configuration turns checks off, and that is kept")
	}
	if repo.Setup == nil {
		for _, command := range d.setup {
			setup.items = append(setup.items, scalar(command))
		}
	} else if len(d.setup) > 0 && !slices.Equal(d.setup, repo.Setup) {
		d.leave("setup", "the repository's configuration has its own, which is kept")
	}
	return filled(checks, setup)
}

// leave lists a setting that is not taken over.
func (d *draft) leave(setting, reason string) {
	setting = fmt.Sprintf("%.120s", d.secrets.String(setting))
	i := slices.IndexFunc(d.LeftOut, func(o Omission) bool { return o.Reason == reason })
	if i < 0 {
		i, d.LeftOut = len(d.LeftOut), append(d.LeftOut, Omission{Reason: reason})
	}
	if settings := &d.LeftOut[i].Settings; len(*settings) < maxTakenOver && !slices.Contains(*settings, setting) {
		*settings = append(*settings, setting)
	}
}

// peerFields reads a mapping of another program's. It lists each other key that has a value, under prefix.
func (d *draft) peerFields(prefix string, known fields) reader {
	return func(v value) error {
		return v.each(func(key, item value) error {
			switch read, ok := known[key.Value]; {
			case item.null():
			case ok:
				return read(item)
			case item.Value != "" || len(item.Content) > 0:
				d.leave(prefix+key.Value, cmp.Or(inPlaceOf(key.Value), "landrail has no counterpart"))
			}
			return nil
		})
	}
}

// inPlaceOf names landrail's way to get what a key of another program's gives, or is "".
func inPlaceOf(key string) string {
	switch key {
	case "max_total_agent_calls",
		"max_review_rounds",
		"max_fix_attempts",
		"timeout_seconds",
		"timeout_minutes",
		"limits":
		return "limits are counted differently here; set `budget` in your configuration, or a check's `timeout`"
	case "mode", "effort":
		return "each run chooses its effort; a profile's `models` can give a model for each level"
	case "failover", "fallback_agent":
		return "a role falls back on its next agent, as `failover` in your configuration allows"
	case "permissions", "read_only":
		return "the role decides, and only an implementer can write"
	case "verification":
		return "vet each agent with `landrail agents vet NAME`"
	case "scopes":
		return "give a run `--scope`, or set `scope` in the repository's configuration"
	case "land":
		return "landrail finds the remote and the forge itself, and takes no command for them from a repository"
	case "api_key_env":
		return "set `key_env` in the profile"
	case "require_independent_vendor":
		return "landrail prefers a reviewer from another vendor, and flags a review that is not independent"
	}
	return ""
}

// unread is the reader of a key that needs no mention.
func unread(value) error { return nil }

// explain words an error, which can quote a value from the other program's file.
func (d *draft) explain(err error) string {
	if message := fault.From(err).Message; !d.holdsSecret(message) {
		return message
	}
	return "a value has the wrong form, and is not shown because it may be a secret"
}
