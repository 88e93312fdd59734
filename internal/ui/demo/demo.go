// Package demo builds a throwaway repository and state folder, and plays the
// two agents that work on it. Everything else in the demo is the real product.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/git"
)

const (
	// Goal is the demo's task.
	Goal = "make slugs drop punctuation"
	// AgentCommand is the hidden command that runs Agent.
	AgentCommand = "demo-agent"
)

// Agents names the implementer and the reviewer.
var Agents = []string{"writer", "critic"}

// A Stage is a home folder and a repository that share nothing with the user's.
type Stage struct {
	Env        proc.Env
	Repository string
	// Language is that of the repository, which depends on the test runners that this machine has.
	Language string
	dir      string
}

// Build makes a stage in a new temporary folder.
func Build(ctx context.Context, host proc.Env) (*Stage, error) {
	dir, err := os.MkdirTemp("", "landrail-demo-")
	if err != nil {
		return nil, err
	}
	home := filepath.Join(dir, "home")
	stage := &Stage{
		dir:        dir,
		Repository: filepath.Join(dir, "slugs"),
		Env: host.Operational().
			With("HOME="+home, "LANDRAIL_HOME="+filepath.Join(dir, "state"), "GIT_CONFIG_NOSYSTEM=1"),
	}
	if err := stage.fill(ctx); err != nil {
		return nil, errors.Join(err, stage.Remove())
	}
	return stage, nil
}

// Remove deletes the stage.
func (s *Stage) Remove() error { return privatefs.RemoveAll(s.dir) }

func (s *Stage) fill(ctx context.Context) error {
	if err := privatefs.Dir(s.Env.Get("HOME")); err != nil {
		return err
	}
	p, err := chooseProject(ctx, s.Env)
	if err != nil {
		return err
	}
	s.Language = p.language
	if err := s.configure(); err != nil {
		return err
	}
	return s.createRepository(ctx, p)
}

func (s *Stage) configure() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	user := config.User{
		Agents: map[string]config.Agent{},
		Roles:  config.Roles{Implementer: Agents[:1], Reviewer: Agents[1:]},
	}
	for _, name := range Agents {
		user.Agents[name] = config.Agent{
			Adapter: "command",
			Vendor:  "scripted-" + name,
			Command: []string{self, AgentCommand},
		}
	}
	document, err := json.Marshal(user) // JSON is YAML
	if err != nil {
		return err
	}
	return privatefs.WriteFile(filepath.Join(s.Env.Get("LANDRAIL_HOME"), "config.yaml"), document)
}

func (s *Stage) createRepository(ctx context.Context, p project) error {
	for name, text := range p.files {
		if err := privatefs.WriteFile(filepath.Join(s.Repository, name), []byte(text)); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"config", "user.name", "landrail demo"},
		{"config", "user.email", "demo@landrail.invalid"},
		{"add", "."},
		{"commit", "--message=turn titles into slugs"},
	} {
		if err := git.User(s.Env, s.Repository).Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// Vet probes and vets one of the stage's agents.
func (s *Stage) Vet(ctx context.Context, name string) error {
	shared, err := state.New(s.Env)
	if err != nil {
		return err
	}
	defer shared.Close()
	landrail := app.New(shared, s.Repository)
	defer landrail.Close()
	probe, err := landrail.Setup.Probe(ctx, name)
	if err != nil {
		return err
	}
	if !probe.Passed {
		return probe.Failure()
	}
	return landrail.Setup.Vet(ctx, probe)
}

// History is the repository's log, a line for each commit.
func (s *Stage) History(ctx context.Context) (string, error) {
	return git.User(s.Env, s.Repository).Line(ctx, "log", "--oneline")
}
