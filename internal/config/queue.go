package config

import (
	"time"

	"go.yaml.in/yaml/v4"
)

// Queue limits the detached runs of all repositories together.
type Queue struct {
	// MaxRunning is how many runs may be at work before a detached one waits, 1 or more.
	MaxRunning int `json:"max_running"`
	// MaxCandidates is how many may wait for a person before no detached change starts, 1 or more.
	MaxCandidates int `json:"max_candidates"`
}

// Notify is the program that is told what enters the inbox.
type Notify struct {
	Command []string `json:"command"`       // The program and its arguments. Required.
	Env     []string `json:"env,omitempty"` // More variables to pass.
	Timeout Duration `json:"timeout"`       // Its time limit.
}

var defaultQueue = Queue{MaxRunning: 4, MaxCandidates: 20}

func queue(v value) (Queue, error) {
	q := defaultQueue
	err := fields{
		"max_running":    into(&q.MaxRunning, atLeast(1)),
		"max_candidates": into(&q.MaxCandidates, atLeast(1)),
	}.read(v)
	return q, err
}

func (p Paths) notify(v value) (*Notify, error) {
	n := Notify{Timeout: Duration(10 * time.Second)}
	var err error
	if v.Kind == yaml.MappingNode {
		err = fields{
			"command": into(&n.Command, p.command),
			"env":     into(&n.Env, list(variable)),
			"timeout": into(&n.Timeout, duration),
		}.read(v)
	} else {
		n.Command, err = p.command(v)
	}
	if err == nil && n.Command == nil {
		err = v.errorf("expected a command")
	}
	return &n, err
}
