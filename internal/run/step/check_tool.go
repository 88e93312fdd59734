package step

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

const (
	checkToolName = "run_checks"
	// checkToolPatience is how long one request waits for the checks. An agent CLI or its HTTP
	// library may give up on a request that is silent for five minutes, whatever its settings say.
	checkToolPatience = 4 * time.Minute
	// maxCheckToolRuns bounds the logs that one call to an agent can leave.
	maxCheckToolRuns = 100
	// How much output a reply has, in bytes: of all the failed checks, and of all the passed ones.
	failedReplyLimit = 32 << 10
	passedReplyLimit = 2 << 10
)

const checkToolDescription = "Run the project's real checks on a copy of your current files, as they will run after " +
	"you finish: with the fixtures, variables, services and browser that your own sandbox may lack. " +
	"With no arguments, it runs every check that applies to your changes. What the checks write is thrown away."

const checkToolSchema = `{"type": "object", "additionalProperties": false, "properties": {
	"check": {"type": "string", "description": "Only the check with this name or this exact command."},
	"path": {"type": "string", "description": "Only the tests of this file or folder, from the repository's root."},
	"test": {"type": "string", "description": "Only the tests whose name matches, in the test runner's own syntax."},
	"wait": {"type": "boolean", "description": "Go on waiting for checks that were still running, and start none."}}}`

// A checkRequest is the arguments of the tool.
type checkRequest struct {
	Check string `json:"check"`
	Path  string `json:"path"`
	Test  string `json:"test"`
	Wait  bool   `json:"wait"`
}

// A checkTool lets the implementer of one call run the checks. Its results go to the agent and
// to the logs. They are in no event, so they never count as the run's verification.
type checkTool struct {
	performer *Performer
	state     run.State
	runs      int
	pending   *checkJob // the run whose reply the agent has not had, or nil
}

// A checkJob is one run of the checks. Its reply and error may be read once done is closed.
type checkJob struct {
	cancel context.CancelFunc
	done   chan struct{}
	reply  string
	err    error
}

// offersCheckTool reports whether the pending call's agent can run the checks.
func offersCheckTool(state run.State) bool {
	step := state.Pending
	return step.Kind == run.Implement && len(state.Terms.Checks) > 0 &&
		runner.TakesTools(state.Terms.Roles.Agent(step.Agent).Profile)
}

// addCheckTool gives an implementer's call the tool. The caller calls done when the agent has ended.
func (p *Performer) addCheckTool(state run.State, call *runner.Call) (done func()) {
	if !offersCheckTool(state) {
		return func() {}
	}
	// The copy shares the slot, which nothing else uses during the call.
	own := *p
	own.deps.Activity = func(line string) { call.Activity(checkToolName + ": " + p.subject(line)) }
	tool := &checkTool{performer: &own, state: state}
	call.Tools = append(call.Tools, tools.Tool{
		Name:        checkToolName,
		Description: checkToolDescription,
		Schema:      json.RawMessage(checkToolSchema),
		Call:        tool.call,
	})
	return tool.stop
}

// call starts a run, unless it is only asked to wait. ctx lasts as long as the agent's sandbox.
func (t *checkTool) call(ctx context.Context, arguments json.RawMessage) (string, error) {
	var request checkRequest
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	switch {
	case decoder.Decode(&request) != nil:
		return "", errors.New(
			"the arguments are check, path and test, which are strings, and wait, which is true or false",
		)
	case request.Wait && t.pending != nil:
	case request == checkRequest{Wait: true}:
		return "", errors.New("no checks are running; call again without wait")
	case t.runs == maxCheckToolRuns:
		return "", fmt.Errorf("you have run the checks %d times, which is the limit; finish your work", t.runs)
	default:
		t.start(ctx, func(ctx context.Context) (string, error) { return t.run(ctx, request) })
	}
	return t.await(ctx)
}

// start ends any earlier run, and begins another in the background.
func (t *checkTool) start(ctx context.Context, work func(context.Context) (string, error)) {
	t.stop()
	t.runs++
	job := &checkJob{done: make(chan struct{})}
	ctx, job.cancel = context.WithCancel(ctx)
	t.pending = job
	go func() {
		defer close(job.done)
		job.reply, job.err = work(ctx)
	}()
}

func (t *checkTool) await(ctx context.Context) (string, error) {
	job := t.pending
	select {
	case <-job.done:
		t.stop()
		return job.reply, job.err
	case <-time.After(checkToolPatience):
		return `The checks are still running. Call this tool again with {"wait": true} for their result.`, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// stop returns once no check of the tool's is running.
func (t *checkTool) stop() {
	if t.pending != nil {
		t.pending.cancel()
		<-t.pending.done
		t.pending = nil
	}
}

// run runs the checks, and says in the call's log how that ended.
func (t *checkTool) run(ctx context.Context, request checkRequest) (string, error) {
	p := t.performer
	p.logTag = fmt.Sprintf(".tool%03d", t.runs)
	checks, results, err := t.runChecks(ctx, request)
	if err != nil {
		message := p.deps.Redactor.String(fault.From(err).Message)
		p.deps.Activity("no result: " + message)
		return "", errors.New(message)
	}
	red := 0
	for _, result := range results {
		if result.Red() {
			red++
		}
	}
	summary := fmt.Sprintf("%d of %s failed", red, run.Count(len(results), "check", "checks"))
	p.deps.Activity(summary)
	reply := []string{summary + "."}
	for i, result := range results {
		limit := passedReplyLimit / len(results)
		if result.Red() {
			limit = failedReplyLimit / red
		}
		text, err := t.describe(checks[i], result, int64(limit))
		if err != nil {
			return "", err
		}
		reply = append(reply, text)
	}
	return p.deps.Redactor.String(strings.Join(reply, "\n\n")), nil
}

// runChecks returns the checks that ran, with the result of each.
func (t *checkTool) runChecks(
	ctx context.Context,
	request checkRequest,
) (ran []config.Check, results []check.Result, err error) {
	p, state := t.performer, t.state
	state.Candidate, err = t.currentFiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := p.chooseChecks(ctx, state, request)
	if err != nil {
		return nil, nil, err
	}
	p.deps.Activity(fmt.Sprintf("run %d, on tree %s", t.runs, run.Short(state.Candidate.Tree)))
	// This code is about to run with the checks' access, and the agent may remove it afterwards.
	if _, err := p.writeDiff(ctx, state, state.Candidate.Tree); err != nil {
		return nil, nil, err
	}
	state.Terms.Checks = slices.Clone(state.Terms.Checks)
	for i, c := range chosen {
		state.Terms.Checks[i] = c
	}
	isChosen := among(slices.Collect(maps.Keys(chosen)))
	all, err := p.runChecks(ctx, state, state.Candidate.Tree, toolchain.Candidate, isChosen)
	for i, result := range all {
		if result.Setup { // it stands for every check
			return []config.Check{{Name: "the set-up"}}, all[i : i+1], err
		}
		if c, is := chosen[i]; is {
			ran, results = append(ran, c), append(results, result)
		}
	}
	return ran, results, err
}

// currentFiles describes the implementer's files as they are now, less old binaries that a build could take for new.
func (t *checkTool) currentFiles(ctx context.Context) (run.Candidate, error) {
	p, terms := t.performer, t.state.Terms
	tree, err := p.slot.Peek(ctx)
	if err != nil {
		return run.Candidate{}, fmt.Errorf("cannot read your files; stop what writes to them, and call again: %w", err)
	}
	candidate, err := p.describeWork(ctx, terms, workspace.Snapshot{Tree: tree})
	if err != nil {
		return run.Candidate{}, err
	}
	if len(candidate.Secrets) > 0 { // no check runs on such a candidate either
		return run.Candidate{}, fmt.Errorf("your change adds a known secret to %s", run.SomePaths(candidate.Secrets))
	}
	stale, err := p.confirmArtifacts(ctx, terms, *candidate, nil)
	if err == nil && len(stale) > 0 {
		candidate.Tree, err = p.deps.Repo.LeaveOut(ctx, t.state.Run, tree, stale)
	}
	return *candidate, err
}

// describe words one result for the agent, with up to limit bytes of its output.
func (t *checkTool) describe(c config.Check, result check.Result, limit int64) (string, error) {
	text := fmt.Sprintf("== %s: %s", titleOf(c), strings.ReplaceAll(string(result.Status), "_", " "))
	switch {
	case result.Unrun != "":
		text += ", because " + result.Unrun
	case result.Status == check.Failed:
		text += fmt.Sprintf(" with exit status %d", result.Exit)
	}
	if result.Red() && len(result.Denied) > 0 {
		text += "; the sandbox refused it " + run.Some(result.Denied)
	}
	if result.Log.Name == "" {
		return text, nil
	}
	output, err := Excerpt(t.performer.deps.Logs, result.Log, limit, t.performer.deps.Vault)
	return text + "\n" + strings.TrimRight(output, "\n"), err
}

func titleOf(c config.Check) string { return check.Label(cmp.Or(c.Name, c.Run), c.Dir) }

// checksSeeMore reports whether the checks get files, variables, hosts or services that the implementer does not.
func checksSeeMore(terms run.Terms) bool {
	access := terms.Access.For(terms.Checks...)
	files := len(terms.View.ChecksRead) + len(check.OfKind(terms.Allowed, check.Fixture, check.EmptyFile))
	return files+len(access.Env)+len(access.Services)+len(access.Network.Checks) > 0 ||
		len(access.Read) > len(terms.Access.Read)
}
