package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
)

const (
	harmlessGoal = "Tidy one expression"
	brokenGoal   = "Make the planted mistake"
	// mostAnswers bounds the questions that are answered for one run.
	mostAnswers = 3
)

// implementer writes the version of the source file that the goal asks for. Asked for a fix, it writes the same again.
const implementer = `#!/bin/sh
prompt=$(cat)
[ "$LANDRAIL_ROLE" = probe ] && exec echo ready
case $prompt in *'` + brokenGoal + `'*) source=%s ;; *) source=%s ;; esac
echo "$source" | base64 -d >"$1" && echo Done.
`

// An answer is the part of a landrail command's JSON that the measurement reads.
type answer struct {
	OK      bool   `json:"ok"`
	ID      string `json:"id"`
	State   string `json:"state"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Spend   struct {
		Calls int `json:"calls"`
	} `json:"spend"`
	Checks []checkResult `json:"checks"`
	Flags  []struct {
		Code string `json:"code"`
	} `json:"flags"`
}

type checkResult struct {
	Command    string `json:"command"`
	Dir        string `json:"dir"`
	Unaffected bool   `json:"unaffected"`
	LeftOut    string `json:"left_out"`
	Result     string `json:"result"`
	Base       string `json:"base"`
}

// An outcome is how a run ended, and what it asked on the way.
type outcome struct {
	answer
	questions int
	paidFirst int // the calls that had been paid when the last question came
}

// asks reports whether the run needs a person before it can go on. A check that also fails on the base
// is such a case: the person is left to waive it.
func (a answer) asks() bool {
	redBase := slices.ContainsFunc(a.Checks, func(c checkResult) bool {
		return slices.Contains([]string{"failed", "timed_out"}, c.Base) && c.Result == c.Base
	})
	return a.State == "waiting" || a.Code == "check_environment" || redBase
}

// doubts returns the run's flags that say that the change was not tested.
func (a answer) doubts() (codes []string) {
	for _, flag := range a.Flags {
		if slices.Contains([]string{"no_checks", "unchecked_change", "no_tests_ran"}, flag.Code) {
			codes = append(codes, flag.Code)
		}
	}
	return codes
}

// configureAgents makes a state folder with two scripted agents.
func (t *trial) configureAgents(ctx context.Context) error {
	encoded := func(replacement string) string { return base64.StdEncoding.EncodeToString([]byte(t.with(replacement))) }
	return t.rig().ConfigureAgents(ctx, fmt.Sprintf(implementer, encoded(t.Broken), encoded(t.Harmless)), "./"+t.File)
}

// run starts a run, and answers each question that landrail allow can answer.
func (t *trial) run(ctx context.Context, goal string) (o outcome, err error) {
	if o.answer, err = t.landrail(ctx, "run", "--no-plan", goal); err != nil {
		return o, err
	}
	for o.asks() {
		o.questions++
		o.paidFirst = o.Spend.Calls
		if o.Code != "check_environment" || o.questions > mostAnswers {
			break
		}
		allowed, err := t.landrail(ctx, "allow", o.ID, "--yes")
		if err != nil {
			return o, err
		}
		if allowed.State == "" { // There was nothing to allow, so the run stays as it is.
			break
		}
		o.answer = allowed
	}
	return o, nil
}

// landrail runs one command with --json, and logs what it prints.
func (t *trial) landrail(ctx context.Context, args ...string) (a answer, err error) {
	err = t.rig().Landrail(ctx, &a, args...)
	return a, err
}
