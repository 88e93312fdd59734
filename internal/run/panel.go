package run

import (
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// MaxReviewers is the most that `--reviewers` may ask for.
const MaxReviewers = 8

// A Panel says who reviews a run's candidates. The zero value is one reviewer.
type Panel struct {
	// Size is the number of reviewers that every candidate gets.
	Size  int                   `json:"size,omitempty"`
	Rules []config.ReviewerRule `json:"rules,omitempty"`
	// InTurn means that the calls would get in each other's way, and so are made one after another.
	InTurn bool `json:"in_turn,omitempty"`
}

// A Seat is one reviewer's place on a panel, and the agent that has it.
type Seat struct {
	// Name is a rule's name, or the number of one of the general reviewers.
	Name  string `json:"name"`
	Agent string `json:"agent"`
	Focus string `json:"focus,omitempty"`
	// ByRule means that a rule of the configuration asked for this reviewer.
	ByRule bool `json:"by_rule,omitempty"`
}

// Label returns what a person is shown as the reviewer's name.
func (s Seat) Label() string { return s.Agent + " (" + s.Name + ")" }

// An Opinion is the verdict from one seat.
type Opinion struct {
	Seat Seat
	Reviewed
}

// sitting is what a panel has done so far in the pending step.
type sitting struct {
	// open has the seats whose calls have not ended.
	open     []Seat
	took     time.Duration
	unusable string
}

// ExtraCalls returns the calls that more reviewers and an examiner add to a run
// if all goes well, and if it uses every fix and every rule applies.
func (t Terms) ExtraCalls() (least, most int) {
	least = max(0, t.Panel.Size-1)
	most = least + len(t.Panel.Rules)
	if t.Kind == KindChange {
		most *= 1 + t.Budget.MaxFixes
	}
	if t.Examine {
		least, most = least+1, most+1
	}
	return least, most
}

// Seats returns the reviewers that the candidate needs, or nil if one ordinary review will do.
func (s State) Seats() []Seat {
	return s.seatsFor(filtered(s.Terms.Panel.Rules, s.callsFor))
}

// PossibleSeats returns the reviewers that a candidate would need if every rule applied to it.
func (s State) PossibleSeats() []Seat { return s.seatsFor(s.Terms.Panel.Rules) }

func (s State) seatsFor(rules []config.ReviewerRule) (seats []Seat) {
	size := max(1, s.Terms.Panel.Size)
	if size+len(rules) == 1 {
		return nil
	}
	for n := range size {
		seats = append(seats, Seat{Name: fmt.Sprint(n + 1)})
	}
	for _, rule := range rules {
		seats = append(seats, Seat{Name: rule.Name, Focus: rule.Focus, ByRule: true, Agent: s.successor(rule.Agent)})
	}
	for i, seat := range seats {
		if at := slices.IndexFunc(s.currentOpinions(), seat.gave); at >= 0 {
			seats[i].Agent = s.currentOpinions()[at].Seat.Agent
		}
	}
	for i := range seats {
		if seats[i].Agent == "" {
			seats[i].Agent = s.leastSeated(seats)
		}
	}
	return seats
}

func (s Seat) gave(opinion Opinion) bool { return opinion.Seat.Name == s.Name }

// successor returns the agent that reviews in place of the named one, after any switches.
func (s State) successor(name string) string {
	for _, switched := range s.Switches {
		if switched.Role == agent.Reviewer && switched.From == name {
			name = switched.To
		}
	}
	return name
}

// leastSeated returns the reviewer whose vendor, and then who itself, has the fewest of the seats.
func (s State) leastSeated(seats []Seat) string {
	roles := s.Terms.Roles
	names := roles.Reviewers
	if withQuota := without(names, s.OutOfQuota...); len(withQuota) > 0 {
		names = withQuota
	}
	if !slices.ContainsFunc(seats, func(seat Seat) bool { return !seat.ByRule && seat.Agent != "" }) {
		return s.pick(agent.Reviewer)
	}
	load := func(name string) (load int) {
		for _, seat := range seats {
			if seat.Agent == name {
				load++
			}
			if seat.Agent != "" && roles.Agent(seat.Agent).Profile.Vendor == roles.Agent(name).Profile.Vendor {
				load += len(seats)
			}
		}
		return load
	}
	least := load(slices.MinFunc(names, func(a, b string) int { return load(a) - load(b) }))
	return s.best(agent.Reviewer, filtered(names, func(name string) bool { return load(name) == least }))
}

// callsFor reports whether a rule applies to the candidate.
func (s State) callsFor(rule config.ReviewerRule) bool {
	if len(rule.Paths)+len(rule.Flags) == 0 {
		return true
	}
	for _, file := range s.Candidate.Files {
		if config.Match(rule.Paths, file.Path) {
			return true
		}
	}
	return len(rule.Flags) > 0 &&
		slices.ContainsFunc(s.Flags(), func(flag RiskFlag) bool { return slices.Contains(rule.Flags, flag.Code) })
}

// currentOpinions returns the verdicts on the candidate that wait for the rest of their panel.
func (s State) currentOpinions() []Opinion {
	return filtered(s.opinions, func(o Opinion) bool {
		return o.Tree == s.Candidate.Tree && slices.Equal(o.Notes, s.Notes)
	})
}

func (s State) unheard(seats []Seat) []Seat {
	return filtered(seats, func(seat Seat) bool { return !slices.ContainsFunc(s.currentOpinions(), seat.gave) })
}

// seat turns the step of one review into that of the seats which still owe a verdict. It
// takes only as many as the budget has calls for, and shares the dollars that are left among them.
func (s State) seat(step Step) Step {
	seats := s.Seats()
	if len(seats) == 0 && len(s.currentOpinions()) > 0 { // a rule has stopped applying
		seats = []Seat{{Name: "1", Agent: step.Agent}}
	}
	if len(seats) == 0 {
		return step
	}
	if unheard := s.unheard(seats); len(unheard) > 0 {
		seats = unheard
	}
	room := s.Terms.Budget.MaxCalls - s.charged().Budgeted()
	if s.Terms.Panel.InTurn || s.Terms.Team != "" || len(s.Terms.Race) > 0 {
		room = 1
	}
	step.Seats = seats[:max(1, min(room, len(seats)))]
	step.Agent = step.Seats[0].Agent
	step.Ceiling /= float64(len(step.Seats))
	return step
}

// calls returns the number of agent calls that the step makes.
func (s Step) calls() int { return max(1, len(s.Seats)) }

// For returns the step as the call of one of its seats.
func (s Step) For(seat Seat) Step {
	s.Agent, s.Seats = seat.Agent, []Seat{seat}
	return s
}

// awaits reports whether seat, which is nil for a call outside a panel, may end a call now.
func (s State) awaits(seat *Seat) bool {
	if seat == nil {
		return len(s.Pending.Seats) == 0
	}
	return len(s.Pending.Seats) > 0 && slices.Contains(s.sitting.open, *seat)
}

// endSeat records the end of one seat's call. The step ends with the last of them.
func (s *State) endSeat(e Called) {
	seat, shared := *e.Seat, len(s.Pending.Seats) > 1
	step := s.Pending.For(seat)
	// Calls that run side by side take only as long as the longest.
	s.Spend.Time -= min(s.sitting.took, time.Duration(e.Took))
	s.sitting.took = max(s.sitting.took, time.Duration(e.Took))
	s.sitting.open = filtered(s.sitting.open, func(other Seat) bool { return other != seat })
	switch failure := e.Outcome.Failure; {
	case shared && failure != nil && failure.Class == agent.Budget:
		// It used up only its share, so it is called again if the others leave any money.
	case e.Interrupted || failure != nil:
		s.applyOutcome(step, e)
	case e.Verdict == nil:
		s.sitting.unusable = seat.Label() + ": " + e.Unusable
	default:
		s.BackOffs = 0
		s.OutOfQuota = without(s.OutOfQuota, seat.Agent)
		others := filtered(s.currentOpinions(), func(o Opinion) bool { return !seat.gave(o) })
		s.opinions = appended(others, Opinion{Seat: seat, Reviewed: s.reviewed(step, *e.Verdict)})
		if !shared {
			s.Unusable = nil
		}
	}
	if len(s.sitting.open) > 0 {
		return
	}
	s.Pending = nil
	if s.sitting.unusable != "" {
		s.Unusable = appended(s.Unusable, s.sitting.unusable)
	}
	if opinions := s.currentOpinions(); len(opinions) > 0 && len(s.unheard(s.Seats())) == 0 {
		s.addReview(merged(opinions))
		s.opinions, s.Unusable = nil, nil
	}
}

// flagsBeforeReview are the flags that can be known when the reviewers are chosen.
var flagsBeforeReview = []string{
	FlagUnconfined, FlagUnreadableChange, FlagUncheckedChange, FlagIgnoredSource,
	FlagWorkSetAside, FlagNoTestsRan, FlagTestsRemoved, FlagFlaky,
	FlagCheckSilenced, FlagChecksEdited, FlagOldTestsFail, FlagNewTestsPassOnBase,
	FlagHooksNotRun, FlagHookRewrites, FlagNoChecks, FlagDependenciesChanged,
	FlagExcludedWrite, FlagAccessDenied,
}

// CanCallReviewer reports whether code is that of a flag which a reviewer's rule can name.
func CanCallReviewer(code string) bool { return slices.Contains(flagsBeforeReview, code) }

// otherReviewers returns the agents of the candidate's panel, each once, except the one that is named.
// Before there is a candidate, it counts every rule as applying.
func (s State) otherReviewers(name string) (names []string) {
	var seats []Seat
	switch review := s.Review(); {
	case review != nil:
		for _, opinion := range review.Panel {
			seats = append(seats, opinion.Seat)
		}
	case s.Changed():
		seats = s.Seats()
	default:
		seats = s.PossibleSeats()
	}
	for _, seat := range seats {
		names = union(names, seat.Agent)
	}
	return without(names, name, "")
}

// AwaitedSeats returns the seats of the pending step whose calls have not ended.
func (s State) AwaitedSeats() []Seat { return s.sitting.open }

// Agents returns the agent of each call that the step makes.
func (s Step) Agents() (names []string) {
	if s.callsAgent() && len(s.Seats) == 0 {
		return []string{s.Agent}
	}
	for _, seat := range s.Seats {
		names = append(names, seat.Agent)
	}
	return names
}
