package web

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
)

// A startForm is what the form for a new run offers.
type startForm struct {
	// Folders has the server's own repository first, and then the others that have had a run.
	Folders []string
	Agents  []string
}

// readStartForm leaves out what cannot be read. Starting a run reports why.
func readStartForm(r *request) (form startForm) {
	here, plain, err := r.app.History.Root()
	known, _ := r.app.History.Repositories(r.ctx)
	if err == nil && (!plain || slices.Contains(known, here)) {
		form.Folders = []string{here}
	}
	for _, root := range known {
		if _, err := os.Stat(root); err == nil && root != here {
			form.Folders = append(form.Folders, root)
		}
	}
	if agents, _, err := r.app.Setup.UserAgents(); err == nil {
		for _, profile := range agents.Profiles {
			form.Agents = append(form.Agents, profile.Name)
		}
	}
	return form
}

// Label names a folder by its last part, or by its whole path if another has that name too.
func (f startForm) Label(folder string) string {
	name := filepath.Base(folder)
	if slices.ContainsFunc(
		f.Folders,
		func(other string) bool { return other != folder && filepath.Base(other) == name },
	) {
		name = folder
	}
	return safetext.Line(name)
}

// start begins a run in the background, or answers with a question that must be answered first.
func (s *starter) start(r *request) error {
	dir, err := startFolder(r)
	if err != nil {
		return err
	}
	request, err := startRequest(r)
	if err != nil {
		return err
	}
	a := r.in(dir)
	if err := s.takeConsent(r, a); err != nil {
		return err
	}
	draft, err := a.Runs.Propose(r.ctx, request)
	if err != nil {
		return s.askConsent(r, a, request, err)
	}
	if draft, err = a.Runs.Confine(r.ctx, draft); err != nil {
		return err
	}
	started, err := a.Runs.Start(r.ctx, draft, runs.Options{Detach: true})
	if err != nil {
		return err
	}
	started.Notices = append(started.Notices, startNotices(draft)...)
	if started.State == run.StatusQueued {
		return r.outcome(started, nil, "is queued")
	}
	return r.outcome(started, nil, "has started, and continues if you close this page")
}

// startFolder returns the absolute folder that was chosen or typed.
func startFolder(r *request) (string, error) {
	dir := r.FormValue("folder")
	if dir == "" {
		dir = strings.TrimSpace(r.field("typed-folder"))
	}
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = r.server.State.Env().Get("HOME") + dir[1:]
	}
	const again = "choose a repository, or type the whole path of its folder"
	if dir == "" {
		return "", fault.New(fault.InvalidInput, "the run needs a folder to work on").Then(again)
	}
	dir = filepath.Clean(r.app.Runs.Abs(dir))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fault.New(fault.InvalidInput, "there is no folder %s", safetext.Name(dir)).Then(again)
	}
	return dir, nil
}

func startRequest(r *request) (request runs.Request, err error) {
	request = runs.Request{
		Kind:        run.KindChange,
		Goal:        r.field("goal"),
		ApprovePlan: r.field("plan") != "",
		Dirty:       r.field("dirty") != "",
		Effort:      agent.Effort(r.field("effort")),
	}
	if !slices.Contains([]agent.Effort{"", agent.Low, agent.Medium, agent.High}, request.Effort) {
		return request, fault.New(fault.InvalidInput, "%q is not a level of effort", request.Effort).
			Then("choose low, medium or high")
	}
	if name := r.field("agent"); name != "" {
		request.Agents = map[agent.Role]string{agent.Implementer: name}
	}
	if check := strings.TrimSpace(r.field("check")); check != "" {
		request.Checks = []string{check}
	}
	if request.Limits, err = formLimits(r); err != nil {
		return request, err
	}
	request.Uploads, err = formUploads(r)
	return request, err
}

func formUploads(r *request) (uploads []runs.Upload, err error) {
	if r.MultipartForm == nil {
		return nil, nil
	}
	for _, header := range r.MultipartForm.File["attachment"] {
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		uploads = append(uploads, runs.Upload{Name: header.Filename, Content: content})
	}
	return uploads, nil
}

// startNotices say what will not be as the person might expect.
func startNotices(draft runs.Draft) []string {
	notices := slices.Clone(draft.Notices)
	if base := draft.Terms.Base; base.Uncommitted > 0 && !base.Dirty {
		notices = append(notices, "It starts from your last commit, without your "+
			run.Count(base.Uncommitted, "uncommitted file", "uncommitted files")+".")
	}
	if draft.Terms.Team != "" {
		notices = append(notices, "The goal, the logs and all files but excluded ones go to the team's remote.")
	}
	if draft.Terms.Sandbox == "none" {
		notices = append(notices, "It is NOT CONFINED: your files and the network are open.")
	}
	return notices
}
