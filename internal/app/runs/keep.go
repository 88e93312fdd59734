package runs

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/runs/keeper"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// KeepCommand is the hidden command of the process that holds the waiting runs, which calls KeepQueue.
const KeepCommand = "keep-queue"

const (
	// keeperPatience is how long a command waits for a keeper, which may be suspended, before it starts another.
	keeperPatience = 5 * time.Second
	// surveyAnyway is how often a keeper goes through the queue although it has noticed no change.
	// That is how it learns of a run that was suspended.
	surveyAnyway = 30 * time.Second
	// maxFailedSurveys is how many surveys in a row may fail before each run's own process is left to say why.
	maxFailedSurveys = 5
)

// leaveWithKeeper gives a run that must wait to the keeper, and reports whether it did. Any other run needs its own
// process now.
func (svc *Service) leaveWithKeeper(ctx context.Context, s run.State, program string, lock *os.File) bool {
	if wait, err := svc.History.WaitOf(ctx, s); wait == nil || err != nil {
		return false
	}
	if s.Follows != "" {
		// Asking a team about its run takes the environment, which a keeper never uses.
		if earlier, err := svc.Engine().
			Load(ctx, s.Follows); err != nil ||
			svc.Executors.For(earlier.Terms).Detaches() {
			return false
		}
	}
	door := keeper.Door{Socket: keeper.Socket(svc.Paths(), program), Patience: keeperPatience}
	door.Start = func(listener *os.File) error {
		null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer null.Close()
		env := svc.Env().Only("HOME", "LANDRAIL_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
		return proc.Detach([]string{program, KeepCommand, door.Socket}, env, "/", listener, null)
	}
	return door.Give(ctx, keeper.Run{ID: s.Run, Dir: svc.Dir(), Env: svc.Env(), Lock: lock}) == nil
}

// KeepQueue is the whole life of a keeper. It holds the runs that arrive on the socket that it has inherited, starts
// each one's own process once that has something to do, and returns when it holds none. If ctx ends first, the runs
// read as stopped.
func (svc *Service) KeepQueue(ctx context.Context, listener *os.File, socket string) error {
	desk, err := keeper.Open(listener, socket)
	if err != nil {
		return fault.New(fault.Usage, "no queue was handed to this process: %w", err).Then("landrail run --detach GOAL")
	}
	k := keeping{svc: svc, history: *svc.History, kept: map[string]keptRun{}}
	k.history.Observer = func(run.Terms) engine.Observer[run.State] { return unobserved{} }
	if k.program, err = os.Executable(); err != nil {
		return err
	}
	tick := time.Tick(turnPoll)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-desk.Changed():
			k.admit(ctx, desk.Take())
		case <-tick:
			for _, id := range k.due(ctx) {
				k.wake(ctx, k.kept[id].Run)
				delete(k.kept, id)
			}
		}
		if len(k.kept) == 0 && desk.CloseIfIdle() {
			return nil
		}
	}
}

// keeping is what a keeper knows. It decides nothing: a run's own process checks its turn again, and records it.
type keeping struct {
	svc     *Service
	history history.Service
	program string
	kept    map[string]keptRun

	last     survey
	failures int // of the latest surveys
}

type keptRun struct {
	keeper.Run
	follows bool
}

// A survey is what the last pass over the queue depended on.
type survey struct {
	at     time.Time
	head   journal.Link
	limits config.Queue
	// others are the runs that other processes held. The journal does not show if one of those is killed.
	others []string
}

func (k *keeping) admit(ctx context.Context, arrived []keeper.Run) {
	for _, given := range arrived {
		if !journal.RunIndex.Has(given.ID) { // it names a folder
			given.Lock.Close()
			continue
		}
		opened, err := k.svc.OpenEngine(ctx)
		var s run.State
		if err == nil {
			s, err = opened.Load(ctx, given.ID)
		}
		if err != nil {
			k.wake(ctx, given)
			continue
		}
		k.kept[given.ID], k.last = keptRun{Run: given, follows: s.Follows != ""}, survey{}
	}
}

// due returns the kept runs that may start, must fail or were asked to stop.
func (k *keeping) due(ctx context.Context) []string {
	if len(k.kept) == 0 {
		return nil
	}
	waits, err := k.survey(ctx)
	if err == nil {
		k.failures = 0
	} else {
		k.failures++
		waits = func(string) bool { return k.failures < maxFailedSurveys }
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(k.kept)), func(id string) bool {
		return waits(id) && !k.svc.Engine().AskedToStop(id)
	})
}

// survey says which runs still wait. It goes through the queue only if the answer may have changed.
func (k *keeping) survey(ctx context.Context) (waits func(id string) bool, err error) {
	all, opened := func(string) bool { return true }, k.svc.Engine()
	if _, err := os.Stat(opened.Journal.Path()); err != nil {
		return nil, err
	}
	user, unreadable := k.svc.User()
	if unreadable != nil {
		return all, nil //nolint:nilerr // a slip in an edit pauses the queue
	}
	now := survey{at: time.Now(), limits: user.Queue}
	if now.head, err = opened.Journal.Head(ctx); err != nil {
		return nil, err
	}
	unheld := func(id string) bool { return !opened.Held(id) }
	if now.head == k.last.head && now.limits == k.last.limits && now.at.Sub(k.last.at) < surveyAnyway &&
		!slices.ContainsFunc(k.last.others, unheld) {
		return all, nil
	}
	if err := opened.Journal.CheckFormat(ctx); err != nil {
		return nil, err
	}
	if now.others, err = k.history.NeedHolders(ctx); err != nil {
		return nil, err
	}
	now.others = slices.DeleteFunc(now.others, func(id string) bool { return k.kept[id].Lock != nil || unheld(id) })
	waiting, err := k.history.Waiting(ctx, now.limits, func(id string) bool { return k.kept[id].follows })
	if err != nil {
		return nil, err
	}
	k.last = now
	return func(id string) bool { return waiting[id] }, nil
}

// wake passes a run on to a process of its own, or records why there can be none.
func (k *keeping) wake(ctx context.Context, given keeper.Run) {
	defer given.Lock.Close()
	k.last = survey{} // the run is now among the others
	opened := k.svc.Engine()
	if opened == nil {
		return // the journal cannot be opened, and the run reads as stopped
	}
	if _, err := os.Stat(opened.Dir(given.ID)); err != nil {
		return // the state folder was removed, and must not be made again
	}
	cause := k.start(ctx, given)
	if cause == nil {
		return
	}
	if claimed, err := opened.Adopt(ctx, given.ID, given.Lock); err == nil {
		_ = errors.Join(claimed.Halt(ctx, unwatched{}.Event, cause), claimed.Release()) // else it reads as stopped
	}
}

// start allows for a folder or a program that was removed while the run waited.
func (k *keeping) start(ctx context.Context, given keeper.Run) error {
	log, err := k.svc.detachedOutput(ctx, given.ID)
	if err != nil {
		return err
	}
	defer log.Close()
	dir := given.Dir
	for dir != filepath.Dir(dir) && !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	for _, program := range []string{k.program, keeper.RunningProgram(k.program)} {
		if err = proc.Detach([]string{program, TurnCommand, given.ID}, given.Env, dir, given.Lock, log); err == nil {
			break
		}
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// unobserved reads a team's runs only as far as the journal has them.
type unobserved struct{ engine.Observer[run.State] }

func (unobserved) Refresh(context.Context, run.State) bool { return false }
