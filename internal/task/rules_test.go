package task_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
)

// books are what the rules need, kept from the events alone.
type books struct {
	failures  int
	succeeded bool
	doubtful  bool // cut short, and no person has answered
	fired     bool
	due       time.Time
}

func drawTerms(t *rapid.T) task.Terms {
	terms := task.Terms{Mode: task.Run}
	parents := []string{""}
	for i := range rapid.IntRange(1, 6).Draw(t, "tasks") {
		node := task.Node{
			ID: fmt.Sprint("n", i), Parent: rapid.SampledFrom(parents).Draw(t, "parent"), DelayS: rapid.IntRange(0, 3).Draw(t, "delay"),
			Disabled: rapid.IntRange(0, 9).Draw(t, "disabled") == 9, Retries: rapid.IntRange(0, 2).Draw(t, "retries"), Repeatable: rapid.Bool().Draw(t, "repeatable"),
		}
		terms.Nodes, parents = append(terms.Nodes, node), append(parents, node.ID)
	}
	return terms
}

// drawEvent is what a performer, a crash or a person could add next.
func drawEvent(t *rapid.T, s task.State, now time.Time) task.Event {
	fires := func(parent string) (ids []string) {
		for _, node := range s.Terms.Nodes {
			if node.Parent == parent && rapid.Bool().Draw(t, "fires") {
				ids = append(ids, node.ID)
			}
		}
		return ids
	}
	switch {
	case s.Status != task.Running && rapid.Bool().Draw(t, "resume"):
		return task.Resumed{}
	case s.Status != task.Running:
		decided := task.Decided{Choice: rapid.SampledFrom(s.Choices()).Draw(t, "choice"), At: now}
		if decided.Choice == task.Done || decided.Choice == task.Fail {
			decided.Fires = fires(s.Doubt().ID)
		}
		return decided
	case rapid.IntRange(0, 5).Draw(t, "crash") == 5:
		return task.Halt(s, context.Canceled)
	case s.Pending == nil:
		return task.Next(s)
	case !s.Pending.Until.IsZero():
		return task.Waited{}
	}
	status := rapid.SampledFrom([]task.Status{task.Succeeded, task.Failed, task.Waiting, task.Unknown, task.Queued}).Draw(t, "status")
	ended := task.Ended{Task: s.Pending.Task, Status: status, At: now, Launched: status != task.Waiting && status != task.Queued}
	if status != task.Succeeded {
		ended.Fault = &fault.Error{Code: fault.TaskFailed}
	}
	if status.Over() {
		ended.Fires = fires(ended.Task)
	}
	return ended
}

func TestATaskStartsOnlyWhenItMay(t *testing.T) {
	var doubts, ends int
	rapid.Check(t, func(t *rapid.T) {
		terms, now := drawTerms(t), time.Unix(1e9, 0).UTC()
		s := task.Apply(task.State{}, task.Started{ID: "t1", Terms: terms})
		kept := map[string]*books{}
		for _, node := range terms.Nodes {
			kept[node.ID] = &books{fired: node.Parent == ""}
		}
		fire := func(parent string, ids []string) {
			for _, node := range terms.Nodes {
				if node.Parent == parent {
					kept[node.ID].fired, kept[node.ID].due = slices.Contains(ids, node.ID), now.Add(time.Duration(node.DelayS)*time.Second)
				}
			}
		}
		for steps := 0; !s.Status.Over() && steps < 200; steps++ {
			event := drawEvent(t, s, now)
			if err := task.Admit(s, event); err != nil {
				t.Fatalf("%#v: %v", event, err)
			}
			kind, body, _ := task.Kinds.Encode(event)
			if stored, err := task.Kinds.Decode(kind, body); err != nil || reflect.TypeOf(stored) != reflect.TypeOf(event) {
				t.Fatalf("%s came back as %#v: %v", body, stored, err)
			}
			switch e := event.(type) {
			case task.Began:
				node, b := s.Task(e.Step.Task).Node, kept[e.Step.Task]
				early := e.Step.Until.IsZero() && now.Before(b.due)
				if node.Disabled || !b.fired || early || b.succeeded || b.failures > node.Retries || b.doubtful && !node.Repeatable {
					t.Fatalf("%+v began with %+v", node, b)
				}
				b.doubtful = e.Step.Until.IsZero()
			case task.Waited:
				now = s.Pending.Until
			case task.Ended:
				b := kept[e.Task]
				if b.succeeded, b.doubtful = e.Status == task.Succeeded, e.Status == task.Unknown; e.Status == task.Failed {
					b.failures++
				}
				fire(e.Task, e.Fires)
			case task.Decided:
				if p := s.Doubt(); p != nil {
					doubts++
					kept[p.ID].doubtful = e.Choice != task.Retry
					fire(p.ID, e.Fires)
				}
			}
			s = task.Apply(s, event)
		}
		if !s.Status.Over() {
			return
		}
		ends++
		for _, p := range s.Tasks {
			if !p.Status.Over() || p.Status == task.Failed && s.Status != task.Failed {
				t.Fatalf("the workflow is %s, and %s is %s", s.Status, p.ID, p.Status)
			}
		}
		if task.Admit(s, task.Resumed{}) == nil {
			t.Fatal("a workflow that is over was resumed")
		}
	})
	// Under -short, rapid draws too few cases to reach these counts.
	if !t.Failed() && !testing.Short() && (doubts < 10 || ends < 10) {
		t.Errorf("only %d doubts and %d ends were met", doubts, ends)
	}
}
