package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/personal"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
)

// cliOf names the CLI that p starts, which under ACP is not the adapter's name.
func cliOf(p agent.Profile) string {
	if p.Adapter == "acp" && p.ACP == nil && len(p.Command) > 0 {
		if program := filepath.Base(p.Command[0]); program == "gemini" || program == "opencode" {
			return program
		}
	}
	return cmp.Or(p.Adapter, p.Name)
}

func (r *Runner) setupOf(p agent.Profile) personal.Source {
	return personal.Source{Host: r.host, CLI: cliOf(p), Secrets: r.redactor, Private: r.stateDir}
}

// takesUsersModel reports whether p leaves the model to the user's setting in the CLI.
func takesUsersModel(p agent.Profile) bool {
	choosesModel := func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return name == "--model" || name == "model" // the second follows Codex's -c
	}
	return p.Inherits(config.InheritModel) && p.Model == "" && !slices.Contains(p.Args, "-m") &&
		!slices.ContainsFunc(slices.Concat(p.Command, p.Args), choosesModel)
}

// withUsersRoute gives the user's model to a CLI that serves several providers.
// That model decides the vendor and the key, so it becomes the profile's own, which vetting binds.
func withUsersRoute(host proc.Env, p agent.Profile) agent.Profile {
	cli := cliOf(p)
	if cli != "opencode" && cli != "pi" || !takesUsersModel(p) || p.BaseURL+p.Provider != "" {
		return p
	}
	routed := p
	routed.Model = personal.Source{Host: host, CLI: cli, Secrets: redact.New()}.Choice().Model
	routed.Inherited.Model = routed.Model
	if _, err := resolve(host, routed); err != nil {
		return p // Ready asks for a model
	}
	return routed
}

// InheritModels returns the routed profiles with the models that the user chose in their CLIs.
func (r *Runner) InheritModels(profiles []agent.Profile) []agent.Profile {
	profiles = slices.Clone(profiles)
	for i, p := range profiles {
		if cli := cliOf(p); cli == "opencode" || cli == "pi" || !takesUsersModel(p) {
			continue
		}
		choice := r.setupOf(p).Choice()
		if policy, _ := r.policyOf(p); policy.Model != "" { // Ready reports a policy that cannot be read
			choice = personal.Choice{Model: policy.Model}
		}
		toVendor := p.Provider+p.BaseURL+p.Exported.URL == ""
		switch {
		case choice.Model == "":
		case choice.Provider != "" && toVendor, choice.Provider == "" && p.Provider == "ollama":
			profiles[i].Inherited.LeftOut = []string{
				safetext.Line("the model " + choice.Model + " (it is another provider's)"),
			}
		default:
			profiles[i].Inherited.Model = choice.Model
		}
	}
	return profiles
}

// Inherit returns p with an account of the user's files that its calls will get. Without one, they get none.
func (r *Runner) Inherit(p agent.Profile) agent.Profile {
	account := r.setupOf(p).Load(personal.Parts{
		Instructions: p.Inherits(config.InheritInstructions),
		Skills:       p.Inherits(config.InheritSkills),
		Subagents:    p.Inherits(config.InheritSubagents),
	}).Inherited
	account.Model, account.LeftOut = p.Inherited.Model, slices.Concat(p.Inherited.LeftOut, account.LeftOut)
	p.Inherited = account
	return p
}

// withUsersFiles adds the user's files, as they are now, to a call's. Where both have
// a skill or a subagent of one name, only the one that the CLI would prefer stays.
func (s *session) withUsersFiles(given []agent.HomeFile) []agent.HomeFile {
	account, cli := s.profile.Inherited, cliOf(s.profile)
	own := s.setupOf(s.profile).Load(personal.Parts{
		Instructions: account.Instructions > 0, Skills: account.Skills > 0, Subagents: account.Subagents > 0,
	}).Files
	skills := adapter.PlacesOf(cli).Skills
	if cli == "claude" {
		given = withoutSkillsOf(own, given, skills)
	} else {
		own = withoutSkillsOf(given, own, skills)
	}
	return slices.Concat(given, own)
}

// withoutSkillsOf returns files without those in the folder of one of the winners' skills.
func withoutSkillsOf(winners, files []agent.HomeFile, place string) []agent.HomeFile {
	files = slices.Clone(files)
	for _, winner := range winners {
		if folder, ok := strings.CutSuffix(winner.Path, "/SKILL.md"); ok && strings.HasPrefix(folder, place+"/") {
			files = slices.DeleteFunc(
				files,
				func(f agent.HomeFile) bool { return strings.HasPrefix(f.Path, folder+"/") },
			)
		}
	}
	return files
}

// skillMounts also show the placed skills at the
// usual path below HOME, by which a skill's text often names its own scripts.
func (s *session) skillMounts(spec sandbox.Spec) []sandbox.Mount {
	cli := cliOf(s.profile)
	source := filepath.Join(s.home, adapter.PlacesOf(cli).Skills)
	if _, err := os.Stat(source); err != nil || s.profile.Inherited.Skills == 0 || sandbox.Unmounted(s.backend) {
		return nil
	}
	target := filepath.Join(spec.Env.Get("HOME"), personal.UsualSkills(cli))
	overlaps := func(m sandbox.Mount) bool {
		shown := cmp.Or(m.Target, m.Source)
		return proc.Within(shown, target) || proc.Within(target, shown)
	}
	if !filepath.IsAbs(target) || slices.ContainsFunc(spec.Mounts, overlaps) {
		return nil
	}
	return []sandbox.Mount{{Source: source, Target: target}}
}
