package team

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/testenv"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scheduled returns a person's and a worker's view of one remote, on which the person has defined a schedule.
func scheduled(t *testing.T) (person, worker *remote.Remote, id string) {
	testenv.Program(t, "git")
	host, dir := testenv.Env(t), t.TempDir()
	_, err := proc.Output(t.Context(), proc.Command{Args: []string{"git", "init", "-q", "--bare", "remote.git"}, Dir: dir, Env: host})
	succeed(t, err)
	signers, allowed := map[string]*sign.Signer{}, ""
	for _, name := range []string{"person", "worker"} {
		signers[name], err = sign.Open(t.Context(), host, filepath.Join(dir, name), config.Signing{})
		succeed(t, err)
		allowed += name + " " + signers[name].PublicKey() + "\n"
	}
	trust, err := sign.ParseTrust(allowed)
	succeed(t, err)
	open := func(name string) *remote.Remote {
		remote, err := remote.Open(remote.Options{Host: host, StateDir: filepath.Join(dir, name), URL: filepath.Join(dir, "remote.git"), Signer: signers[name], Trust: trust})
		succeed(t, err)
		return remote
	}
	person, id = open("person"), ScheduleID(signers["person"].Fingerprint(), "w/one")
	succeed(t, Define(t.Context(), person, id, Definition{Name: "w/one", Manifest: "the person's", AtOnce: 1, Terms: task.Terms{Nodes: []task.Node{{ID: "one"}}}}))
	return person, open("worker"), id
}

func TestATickBeginsOnceAndIsItsOwners(t *testing.T) {
	person, worker, schedule := scheduled(t)
	ctx, at := t.Context(), time.Unix(1_800_000_000, 0)
	succeed(t, Define(ctx, worker, schedule, Definition{Name: "w/one", Manifest: "the worker's", AtOnce: 9}))
	for range 2 {
		if id, err := Fire(ctx, worker, schedule, at); err != nil || id != tickID(schedule, at) {
			t.Fatalf("Fire = %q, %v", id, err)
		}
	}
	if id, err := Fire(ctx, worker, schedule, at.Add(time.Minute)); id != "" || err != nil {
		t.Errorf("a tick behind an unfinished one = %q, %v", id, err)
	}
	chain, err := worker.Read(ctx, remote.Runs, tickID(schedule, at))
	succeed(t, err)
	if len(chain.Checkpoints) != 1 {
		t.Errorf("the tick has %d checkpoints", len(chain.Checkpoints))
	}
	answer := func(by *remote.Remote, note string) {
		var entry remote.Entry
		succeed(t, attach(&entry, answerFile, approval.Answers{Denials: []approval.Denial{{Note: note}}}))
		chain, err := by.Read(ctx, remote.Runs, chain.ID)
		succeed(t, err)
		succeed(t, by.Append(ctx, chain, entry))
	}
	answer(person, "the person's")
	answer(worker, "the worker's")
	chain, err = worker.Read(ctx, remote.Runs, chain.ID)
	succeed(t, err)
	visit, err := NewWorkflowSession(ctx, worker, chain)
	succeed(t, err)
	if visit.Order.Manifest != "the person's" || visit.Answers.Denials[0].Note != "the person's" {
		t.Errorf("the workflow has %+v and %+v", visit.Order, visit.Answers)
	}

	// The worker that began it decides nothing in it.
	events, err := Encode(task.Kinds.Encode, task.Halt(visit.State(), fault.New(fault.Interrupted, "")), task.Event(task.Decided{Choice: task.Abort}))
	succeed(t, err)
	succeed(t, worker.Append(ctx, chain, remote.Entry{Events: events}))
	if _, err := NewWorkflowSession(ctx, worker, chain); !fault.Is(err, fault.NotPermitted) {
		t.Errorf("a worker's abort: %v", err)
	}
}

func TestPermitTask(t *testing.T) {
	const strict, sh = "contract: {sandbox: strict, network: none}, ", "shell: {program: sh}"
	const bearer = strict + sh + ", identity: {ref: %s}"
	worker := config.Worker{Allow: config.Allowance{Network: []string{"api.example.com"}, Env: []string{"GIVEN"}}}
	dir := approval.Resolve("/", t.TempDir())
	for fields, refusal := range map[string]string{
		strict + sh: "",
		sh:          "all of this worker's files",
		"contract: {sandbox: strict, network: unrestricted}, " + sh:                                 "the network",
		"contract: {sandbox: strict, network: restricted}, " + sh:                                   "the network",
		"contract: {sandbox: strict, network: restricted, allowed_hosts: [api.example.com]}, " + sh: "",
		"contract: {sandbox: strict, network: restricted, allowed_hosts: [b.example.com]}, " + sh:   "the host b.example.com",
		"contract: {sandbox: strict, network: none, allowed_paths: [., ..]}, " + sh:                 "which is outside",
		strict + "shell: {program: sh, cwd: /etc}":                                                  "which is outside",
		strict + "shell: {program: /opt/tool}":                                                      "which is outside",
		strings.Replace(bearer, "%s", "given", 1):                                                   "",
		strings.Replace(bearer, "%s", "kept", 1):                                                    "the variable KEPT",
		strings.Replace(bearer, "%s", "file", 1):                                                    "a credential from file-bearer",
	} {
		m, report := manifest.Load([]byte(`version: "0.2"
identity_profiles:
  - {id: given, provider: env-bearer, auth: {provider_config: {token_env: GIVEN}}}
  - {id: kept, provider: env-bearer, auth: {provider_config: {token_env: KEPT}}}
  - {id: file, provider: file-bearer, auth: {provider_config: {token_file: token}}}
workflows: [{id: w, name: W, tasks: [{id: t, name: N, target: {session_target: shell}, schedule: {cron: "@daily"}, `+fields+`}]}]`), identity.Check)
		if !report.OK {
			t.Fatalf("%s: %v", fields, report.Errors)
		}
		one := m.Workflows[0].Tasks[0]
		if err := PermitTask(one, worker, dir); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: %v, want %q", fields, err, refusal)
		}
		if err := PermitTask(one, config.Worker{Tasks: config.Tasks{Unconfined: true}}, dir); err != nil {
			t.Errorf("%s, unconfined: %v", fields, err)
		}
	}
}
