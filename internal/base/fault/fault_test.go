package fault_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestAnActionReadsAsTheCommandToType(t *testing.T) {
	for want, action := range map[string]fault.Action{
		"":                                     {},
		"landrail resume 12":                   fault.VerbResume.On("12"),
		"landrail land --commit --rebase":      fault.VerbLand.On("", "--commit", "--rebase"),
		"landrail mail answer 12 TEXT":         fault.VerbMailAnswer.On("12").WithInput("TEXT"),
		"landrail revise 12 'undo that'":       fault.VerbRevise.On("12", "undo that"),
		"landrail revise 12 ''":                fault.VerbRevise.On("12", ""),
		`landrail land 12 --branch 'a$'"'"'b'`: fault.VerbLand.On("12", "--branch", "a$'b"),
	} {
		if got := action.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnActionIsStoredAsItsText(t *testing.T) {
	const want = `{"code":"base_moved","message":"main has moved","next":"landrail land 12 --rebase"}`
	why := fault.New(fault.BaseMoved, "main has moved").ThenDo(fault.VerbLand.On("12", "--rebase"))
	if got, err := json.Marshal(why); err != nil || string(got) != want {
		t.Errorf("stored as %s, %v", got, err)
	}
	var stored fault.Error
	if err := json.Unmarshal([]byte(want), &stored); err != nil || stored.ForRun("13").Next != why.Next {
		t.Errorf("read as %+v, %v", stored, err)
	}
}

func TestTheActionAndTheTextAgree(t *testing.T) {
	unnamed := fault.New(fault.BaseMoved, "main has moved").ThenDo(fault.VerbLand.On("", "--rebase"))
	named := unnamed.ForRun("12")
	if named.Next != "landrail land 12 --rebase" || named.Action.Run != "12" || unnamed.Action.Run != "" {
		t.Errorf("ForRun made %+v of %+v", named, unnamed)
	}
	if wrapped := fault.New(fault.LandFailed, "x").ThenAs(named); wrapped.Next != named.Next ||
		!wrapped.Action.Has("--rebase") {
		t.Errorf("ThenAs made %+v", wrapped)
	}
	if free := named.Then("git fsck"); free.Next != "git fsck" || free.Action != nil {
		t.Errorf("Then made %+v", free)
	}
}

func TestFromGivesEveryErrorACode(t *testing.T) {
	for code, err := range map[fault.Code]error{
		fault.Usage:       fault.New(fault.Usage, "no"),
		fault.Interrupted: context.Canceled,
		fault.DiskFull:    syscall.ENOSPC,
		fault.NotWritable: syscall.EROFS,
		fault.Internal:    errors.New("other"),
	} {
		if got := fault.From(fmt.Errorf("wrapped: %w", err)); got.Code != code || !errors.Is(got, err) {
			t.Errorf("%v became %+v", err, got)
		}
	}
}
