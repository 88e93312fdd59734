package runs

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// CurrentTerms are those of a run that would start now with nothing asked for, less its goal and its agents.
func (svc *Service) CurrentTerms(ctx context.Context) (run.Terms, error) {
	terms, _, err := svc.repositoryTerms(ctx, Request{})
	if err != nil {
		return terms, err
	}
	if err := checkReadable(terms); err != nil {
		return terms, err
	}
	return svc.capture(ctx, terms)
}

func takePosture(terms *run.Terms, posture config.Posture) (notices []string, err error) {
	terms.Posture = posture
	switch {
	case posture.Permissions == config.ReadOnly && terms.Kind == run.KindChange:
		return nil, fault.New(fault.NotPermitted, "your config.yaml says `permissions: read_only`, so no agent may change a file").
			Then(`landrail ask "a question"`)
	case posture.Approval == config.Yolo && posture.Permissions != config.Full:
		terms.Posture.Approval = config.Ask
		return []string{"`approval: yolo` needs `permissions: full`, and is taken as `ask`"}, nil
	}
	return nil, nil
}

// repositoryTerms fills in what the repository and the request say about the work.
func (svc *Service) repositoryTerms(
	ctx context.Context,
	request Request,
) (terms run.Terms, user config.User, err error) {
	if request.NoFiles {
		return svc.termsWithoutFiles()
	}
	root, plainFolder, err := svc.Root()
	if err != nil {
		return terms, user, err
	}
	if err := svc.KeepStateOutside(root); err != nil {
		return terms, user, err
	}
	if user, err = svc.User(); err != nil {
		return terms, user, err
	}
	file, err := svc.TrustedConfig(root)
	if err != nil {
		return terms, user, err
	}
	terms = run.Terms{
		Kind:    cmp.Or(request.Kind, run.KindChange),
		Root:    root,
		Setup:   file.Setup,
		Checks:  file.Checks,
		Scope:   file.Scope,
		Tests:   file.Tests,
		Mutants: file.Mutants,
		Sandbox: user.Sandbox,
		Base:    repo.Base{Plain: plainFolder},
		InPlace: request.InPlace,
		Access:  run.Access{Network: file.Network, Services: file.Services, Env: file.Env, Read: file.Read},
	}
	if terms.InPlace || user.Sandbox == "none" {
		terms.SettingsDigest = config.SettingsDigest(root)
	}
	if err := request.override(&terms); err != nil {
		return terms, user, err
	}
	if terms.Kind == run.KindQuestion {
		terms.Setup = nil
		terms.Checks = nil
		terms.Detected = false
		terms.Scope = nil
	}
	survey := toolchain.NewSurvey(os.DirFS(root))
	if request.count != nil {
		request.count.survey = survey
	}
	view := sync.OnceValue(func() repo.View { return surveyedView(survey, file) })
	go view()                            // it searches the checkout, while git finds the base
	if plainFolder || request.On != "" { // only these bases depend on it
		terms.View = view()
	}
	err = svc.takeBase(ctx, &terms, request)
	terms.View = view()
	if err != nil {
		return terms, user, err
	}
	if terms.Detected {
		if terms.Projects, terms.Checks, err = svc.Detect(ctx, terms, request.Goal); err != nil {
			return terms, user, err
		}
		if file.Dependencies == nil {
			terms.View.Dependencies = withProjectDependencies(terms)
		}
	}
	if err := request.takeReviewers(&terms, file.Reviewers); err != nil {
		return terms, user, err
	}
	err = svc.takeHooks(ctx, &terms, file)
	return terms, user, err
}

func (r Request) override(terms *run.Terms) error {
	for _, pattern := range r.Scope {
		if err := config.CheckGlob(pattern); err != nil {
			return fault.New(fault.Usage, "--scope %q: %w", pattern, err).Then("landrail run --help")
		}
	}
	if err := r.keepScope(terms.Scope); err != nil {
		return err
	}
	if len(r.Scope) > 0 {
		terms.Scope = r.Scope
	}
	commands := r.Checks
	terms.Detected = len(commands) == 0 && terms.Checks == nil
	if len(commands) > 0 {
		terms.Checks = nil
	}
	for _, command := range commands {
		command, err := validateText("check", command, "landrail run --check COMMAND GOAL")
		if err != nil {
			return err
		}
		terms.Checks = append(terms.Checks, config.Check{Run: command})
	}
	return nil
}

// validateText checks and trims a goal, a note or the like.
func validateText(what, text, example string) (string, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	switch err := safetext.Check(text); {
	case len(text) > GoalLimit:
		return "", fault.New(fault.InvalidInput, "the %s is longer than 1 MiB; commit the long part and refer to its path", what).
			Then("%s", example)
	case err != nil:
		return "", fault.New(fault.InvalidInput, "the %s: %w", what, err).Then("%s", example)
	case strings.TrimSpace(text) == "":
		return "", fault.New(fault.InvalidInput, "the %s is empty", what).Then("%s", example)
	}
	return strings.TrimSpace(text), nil
}

// takePack freezes a pack and its grant into terms whose roles are filled.
func (svc *Service) takePack(terms *run.Terms, set *state.AgentSet, name string) error {
	if name == "" {
		return nil
	}
	described, frozen, err := svc.Packs.Describe(name)
	if err != nil {
		return err
	}
	if described.Problem != nil {
		return described.Problem
	}
	chosen := terms.Roles
	agents := map[agent.Role][]string{
		agent.Planner:     chosen.Planners,
		agent.Advisor:     chosen.Advisors,
		agent.Implementer: chosen.Implementers,
		agent.Reviewer:    chosen.Reviewers,
	}
	for _, role := range frozen.Roles {
		if len(agents[role]) > 0 { // a fallback is refused when its turn comes
			profile := chosen.Agent(agents[role][0]).Profile
			if err := step.RequireTools(frozen, set.Sandbox, role, profile); err != nil {
				return err
			}
		}
	}
	terms.Pack = &run.Pack{Name: name, Digest: described.Digest, Granted: described.Granted}
	set.Secrets.Add(state.PackSecrets(svc.Env(), *terms)...)
	return nil
}
