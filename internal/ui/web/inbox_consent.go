package web

import (
	"crypto/rand"
	"strings"
	"sync"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/setup"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// A starter starts runs, and asks the questions that the command line asks before a first one.
type starter struct {
	// probes has the []setup.Probe that each open question is about, by the value of its answer.
	probes sync.Map
}

// A consentQuestion keeps a run from starting. To agree, the page sends its form again with Field set to Value.
type consentQuestion struct {
	Title  string   `json:"title"`
	Text   string   `json:"text"`
	Points []string `json:"points"`
	Agree  string   `json:"agree"`
	Field  string   `json:"field"`
	Value  string   `json:"value"`
}

// askConsent answers with the question that could lift a refusal, or returns the refusal if there is none.
func (s *starter) askConsent(r *request, a *app.App, request runs.Request, refusal error) (err error) {
	var question consentQuestion
	switch {
	case fault.Is(refusal, fault.RepoUntrusted):
		question, err = trustQuestion(a, refusal)
	case fault.Is(refusal, fault.AgentUnvetted), fault.Is(refusal, fault.AuthMissing):
		question, err = s.vetQuestion(r, a, request, refusal)
	default:
		return refusal
	}
	if err != nil {
		return err
	}
	for i, point := range question.Points {
		question.Points[i] = safetext.Text(point)
	}
	return r.json(struct {
		Question consentQuestion `json:"question"`
	}{question})
}

func trustQuestion(a *app.App, refusal error) (consentQuestion, error) {
	asked, err := a.Setup.TrustRequest()
	if err != nil {
		return consentQuestion{}, err
	}
	if asked.Refusal() == nil {
		return consentQuestion{}, refusal
	}
	return consentQuestion{
		Title: "Trust this repository's configuration?",
		Text: safetext.Name(asked.Path) + " asks for more than the default sandbox. " +
			"Trust is for the file exactly as it is now, and any edit to it needs trust again.",
		Points: asked.Widenings,
		Agree:  "Trust it and start",
		Field:  "trust",
		Value:  asked.Digest,
	}, nil
}

func (s *starter) vetQuestion(r *request, a *app.App, request runs.Request, refusal error) (consentQuestion, error) {
	passed, failures, err := a.Setup.ProbeUnvetted(r.ctx, request)
	switch {
	case err != nil:
		return consentQuestion{}, err
	case len(passed) == 0 && len(failures) > 0:
		return consentQuestion{}, failures[0]
	case len(passed) == 0:
		return consentQuestion{}, refusal
	}
	question := consentQuestion{
		Text:  "Your goal and your source code will be sent to the vendor.",
		Agree: "Allow and start",
		Field: "vet",
		Value: rand.Text(),
	}
	var names []string
	for _, probe := range passed {
		point := probe.Agent + " answered a test call. Its command is `" + strings.Join(probe.Command, " ") + "`"
		if probe.Address != "" {
			point += ", and it sends to " + probe.Address
		}
		names, question.Points = append(names, probe.Agent), append(question.Points, point+".")
	}
	for _, failure := range failures {
		question.Points = append(question.Points, failure.Message)
	}
	question.Title = safetext.Line("Let runs call " + strings.Join(names, " and ") + "?")
	s.probes.Store(question.Value, passed)
	return question, nil
}

// takeConsent records what the person has agreed to. Consent to something that has changed since is
// dropped, so the question comes again.
func (s *starter) takeConsent(r *request, a *app.App) error {
	if digest := r.field("trust"); digest != "" {
		asked, err := a.Setup.TrustRequest()
		if err == nil && asked.Digest == digest && asked.Refusal() != nil {
			err = a.Setup.Trust(r.ctx, asked)
		}
		if err != nil {
			return err
		}
	}
	stored, _ := s.probes.LoadAndDelete(r.field("vet"))
	probes, _ := stored.([]setup.Probe)
	for _, probe := range probes {
		if err := a.Setup.Vet(r.ctx, probe); err != nil {
			return err
		}
	}
	return nil
}
