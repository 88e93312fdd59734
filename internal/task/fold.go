package task

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// A retry waits firstBackoff, and each further one twice as long, up to 64 times that.
const (
	firstBackoff  = time.Second
	mostDoublings = 6
	// longestDelayS, a century, keeps a delay within a time.Duration.
	longestDelayS = 100 * 365 * 24 * 3600
)

// Apply returns the state after an event that Admit allowed.
func Apply(s State, event Event) State {
	s.Tasks = slices.Clone(s.Tasks)
	switch e := event.(type) {
	case Started:
		s = start(e)
	case Began:
		s.Pending = &e.Step
		if e.Step.Until.IsZero() {
			s.Task(e.Step.Task).Status = Running
		}
	case Waited:
		s.Now, s.Pending = s.Pending.Until, nil
	case Ended:
		s.end(e)
		if e.Status == Unknown || e.Status == Queued { // Halted follows
			return s
		}
	case Halted:
		s.Pending = nil
		lost := s.first(Running)
		if lost != nil {
			lost.Attempts, lost.Last = lost.Attempts+1, Ended{}
			lost.cutShort()
		}
		// Whoever interrupts a task knows of it. After a crash, someone must be told.
		if lost == nil || lost.Repeatable {
			s.Status, s.Fault = Stopped, e.Fault
			return s
		}
	case Resumed:
		s.requeueWaiting()
	case Decided:
		s.decide(e)
	}
	s.Status, s.Fault = s.standing()
	return s
}

func start(e Started) State {
	s := State{ID: e.ID, Terms: e.Terms}
	for _, node := range e.Terms.Nodes {
		s.Tasks = append(s.Tasks, Progress{Node: node, Status: Planned})
	}
	for i := range s.Tasks {
		switch p := &s.Tasks[i]; {
		case p.Status != Planned:
		case p.Disabled:
			s.skip(p, "it is disabled")
		case p.Parent == "":
			p.Status = Queued
		}
	}
	return s
}

func (s *State) end(e Ended) {
	p := s.Task(e.Task)
	s.Pending = nil
	s.Now = e.At
	p.Last = e
	p.Status = e.Status
	if e.Launched {
		p.Attempts++
	}
	if e.Status == Failed {
		p.Failures++
	}
	switch {
	case e.Status == Unknown:
		p.cutShort()
	case e.Status == Failed && e.Launched && p.Failures <= p.Retries && e.Fault.Code != fault.EvidenceFailed &&
		!e.OutputLost:
		p.Status, p.ReadyAt = Queued, e.At.Add(firstBackoff<<min(p.Failures-1, mostDoublings))
	case e.Status == Waiting && s.Terms.Mode == Exec: // the person runs the command again
		p.Status = Failed
	case e.Status.Over():
		s.trigger(p.ID, e.Fires)
	}
}

func (p *Progress) cutShort() {
	p.Status = Unknown
	if p.Repeatable {
		p.Status = Queued
	}
}

func (s *State) trigger(parent string, fires []string) {
	for i := range s.Tasks {
		switch child := &s.Tasks[i]; {
		case child.Parent != parent || child.Status != Planned:
		case slices.Contains(fires, child.ID):
			child.Status, child.ReadyAt = Queued, s.Now.Add(time.Duration(min(child.DelayS, longestDelayS))*time.Second)
		default:
			s.skip(child, "its trigger was not met")
		}
	}
}

func (s *State) skip(p *Progress, reason string) {
	p.Status, p.Reason = Skipped, reason
	for i := range s.Tasks {
		if child := &s.Tasks[i]; child.Parent == p.ID && child.Status == Planned {
			s.skip(child, p.ID+" was skipped")
		}
	}
}

func (s *State) requeueWaiting() {
	for p := s.first(Waiting); p != nil; p = s.first(Waiting) {
		p.Status = Queued
	}
}

func (s *State) decide(e Decided) {
	s.Now = e.At
	switch p := s.Doubt(); e.Choice {
	case Retry:
		s.requeueWaiting()
		if p != nil {
			p.Status = Queued
		}
	case Done:
		p.Status = Succeeded
		p.Reason = "a person said that it succeeded"
		p.Last.Fault = nil
		s.trigger(p.ID, e.Fires)
	case Fail:
		p.giveUp("a person said that it failed")
		s.trigger(p.ID, e.Fires)
	case Abort:
		for i := range s.Tasks {
			switch p := &s.Tasks[i]; {
			case p.Status == Planned:
				p.Status, p.Reason = Skipped, "a person aborted the workflow"
			case !p.Status.Over():
				p.giveUp("a person aborted the workflow")
			}
		}
	}
}

func (p *Progress) giveUp(reason string) {
	p.Status, p.Reason, p.Last.Fault = Failed, reason, fault.New(fault.TaskFailed, "task %s: %s", p.ID, reason)
}

// standing derives the workflow's status from its tasks', so that its end needs no write of its own.
func (s State) standing() (Status, *fault.Error) {
	if p := s.Doubt(); p != nil {
		return Waiting, fault.New(fault.TaskInDoubt,
			"task %s was cut short and may have had its effect; it is not at-least-once, so a person must say what "+
				"happens", p.ID).
			Then("landrail decide %s %s|%s|%s|%s", s.ID, Retry, Done, Fail, Abort)
	}
	if s.Pending != nil || s.first(Queued) != nil {
		return Running, nil
	}
	if p := s.first(Waiting); p != nil {
		why := *p.Last.Fault
		why.Next += "; then landrail task resume " + s.ID
		return Waiting, &why
	}
	if p := s.first(Failed); p != nil {
		why := *p.Last.Fault
		if why.Next == "" {
			why.Next = "landrail task status " + s.ID
		}
		return Failed, &why
	}
	return Succeeded, nil
}
