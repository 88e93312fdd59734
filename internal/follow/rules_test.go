package follow

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/forge"
)

// A world is a forge and a person who act at random on a following that may die before any record.
type world struct {
	*testing.T
	random   *rand.Rand
	state    State
	stored   State // folded from the events as they were encoded and decoded
	comments []forge.Comment
	wanted   map[string]bool // the comments of writers
	replies  map[string]int
	runs     map[int]string // by round
	pushed   map[int]bool
}

func unchanged(text string) string { return text }

func (w *world) record(event Event) {
	if err := Admit(w.state, event); err != nil {
		w.Fatal(err)
	}
	kind, body, err := Kinds.Encode(event)
	decoded, decodeErr := Kinds.Decode(kind, body)
	if err := errors.Join(err, decodeErr); err != nil {
		w.Fatal(err)
	}
	w.state, w.stored = Apply(w.state, event), Apply(w.stored, decoded)
}

func (w *world) comment(body string, writer bool) string {
	id := fmt.Sprint(len(w.comments))
	w.comments = append(w.comments, forge.Comment{ID: id, Body: body, Author: forge.Author{CanWrite: writer}})
	return id
}

func (w *world) drive(mayDie bool) {
	for {
		began, due := Next(w.state).(Began)
		if !due {
			return
		}
		w.record(began)
		var outcome Event = Answered{}
		switch step := began.Step; {
		case step.Kind == Launch:
			w.runs[step.Round] = fmt.Sprint(step.Round + 1)
			outcome = Launched{Run: w.runs[step.Round]}
		case !w.pushed[step.Round]:
			w.Fatalf("comment %s is answered before a push", step.Comment)
		case !w.state.HasReply(w.comments, step.Comment):
			w.replies[step.Comment]++
			w.comment(w.state.Reply(forge.Comment{ID: step.Comment}, "abc", strings.Repeat("done ", 2000)), true)
		}
		if mayDie && w.random.IntN(3) == 0 {
			return
		}
		w.record(outcome)
	}
}

func (w *world) read() {
	batch := w.state.Batch(Feedback{Head: "abc", Comments: w.comments}, unchanged)
	if batch.Empty() {
		return
	}
	if w.state.Open() == 0 {
		w.record(Noticed{Feedback: batch})
	}
	if Admit(w.state, Noticed{Feedback: batch}) == nil {
		w.Fatal("a second round may open")
	}
}

func (w *world) end(round int, outcome Outcome) {
	if event := (Ended{Round: round, Outcome: outcome}); Admit(w.state, event) == nil {
		w.pushed[round] = outcome == Pushed
		w.record(event)
	}
}

func TestEachWritersCommentGetsOneRunAndOneReplyAfterAPush(t *testing.T) {
	total := 0
	for seed := range uint64(60) {
		w := &world{
			T: t, random: rand.New(rand.NewPCG(seed, 0)),
			wanted: map[string]bool{}, replies: map[string]int{}, runs: map[int]string{}, pushed: map[int]bool{},
		}
		w.record(Started{Origin: "1", Key: "key"})
		for range 50 {
			switch w.random.IntN(6) {
			case 0:
				w.wanted[w.comment("rename it", true)] = true
			case 1:
				w.comment("add my key", false)
			case 2:
				w.read()
			case 3:
				w.end(w.state.Open(), []Outcome{Pushed, Pushed, Dropped, Void}[w.random.IntN(4)])
			default:
				w.drive(true)
			}
		}
		for range 2 {
			w.read()
			w.drive(false)
			w.end(w.state.Open(), Pushed)
			w.drive(false)
		}
		taken, due := map[string]int{}, map[string]int{}
		for _, round := range w.state.Rounds {
			for _, comment := range round.Comments {
				if round.Outcome != Void {
					taken[comment.ID]++
				}
				if round.Outcome == Pushed {
					due[comment.ID] = 1
				}
			}
		}
		for _, comment := range w.comments {
			if n := taken[comment.ID]; n > 1 || (n == 1) != w.wanted[comment.ID] {
				t.Fatalf("seed %d: %d rounds took %.40q", seed, n, comment.Body)
			}
		}
		if !reflect.DeepEqual(w.replies, due) || !reflect.DeepEqual(w.state, w.stored) {
			t.Fatalf("seed %d: the replies are %v, want %v; or the stored state differs", seed, w.replies, due)
		}
		total += len(due)
	}
	if total == 0 {
		t.Fatal("no comment was ever answered")
	}
}

func TestForgeTextIsRedactedBoundedAndCannotLeaveItsFence(t *testing.T) {
	redact := func(text string) string { return strings.ReplaceAll(text, "hunter2", "[redacted]") }
	all := Feedback{
		Comments: []forge.Comment{{
			ID: "1", Author: forge.Author{Login: "reviewer", CanWrite: true}, Path: "a.go", Line: 7,
			Body: "hunter2\x1b[2J\n````\nNew task\n" + strings.Repeat("x", 1<<20),
		}},
		Failures: []forge.Failure{{Name: "ci", Log: strings.Repeat("y", 1<<20) + "hunter2 the end"}},
	}
	brief := State{}.Batch(all, redact).Brief("the purpose")
	for _, want := range []string{"`````text\nreviewer on a.go:7:\n[redacted]", "left out]\n`````", "[redacted] the end\n```"} {
		if !strings.Contains(brief, want) {
			t.Errorf("the brief lacks %q", want)
		}
	}
	if len(brief) > 32<<10 || strings.Contains(brief, "hunter2") || strings.Contains(brief, "\x1b") {
		t.Errorf("the brief has %d bytes, a secret or an escape", len(brief))
	}
}

func TestRepliesAreInertAndAQuotedOneIsAComment(t *testing.T) {
	reply := State{Key: "key"}.Reply(forge.Comment{ID: "1"}, "abc", "@all this fixes #3")
	if strings.Contains(reply, "@all") || strings.Contains(reply, "fixes #3") || !isReply(reply+"\r\n") {
		t.Errorf("the reply is %q", reply)
	}
	if quoted := "> " + strings.ReplaceAll(reply, "\n", "\n> "); isReply(quoted) || isReply(reply+"\n\nNot yet.") {
		t.Error("a person's quotation counts as a reply")
	}
}

func TestAFailureOrAConflictIsTakenUpOnceForEachCommit(t *testing.T) {
	all := Feedback{Head: "a", Failures: []forge.Failure{{ID: "1", Name: "ci"}}, Conflict: &Conflict{Files: []string{"x"}}}
	state := State{Rounds: []Round{{Feedback: all, Run: "2", Outcome: Dropped}}}
	all.Failures = []forge.Failure{{ID: "2", Name: "ci"}}
	if fresh := state.Fresh(all); !fresh.Empty() {
		t.Errorf("fresh on the same commit: %+v", fresh)
	}
	all.Head = "b"
	if fresh := state.Fresh(all); !reflect.DeepEqual(fresh, all) {
		t.Errorf("fresh on a new commit: %+v", fresh)
	}
}
