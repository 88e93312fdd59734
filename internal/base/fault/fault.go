// Package fault holds the errors that reach a user: a stable code, a message
// and the command to type next.
package fault

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// An Error is a failure, refusal or wait that a person or a script can act on.
type Error struct {
	Code    Code   `json:"code"`    // Code is the error code; see errors.md.
	Message string `json:"message"` // Message is the reason in words.
	// Next is the command to type next, or other advice for a person. A program must not parse it.
	Next string `json:"next,omitempty"`
	// Action is set when Next is one command on a run. It is not stored, so an
	// Error that was decoded from JSON has only Next.
	Action *Action `json:"-"`

	cause error
}

// New formats an Error as fmt.Errorf would, %w included.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// TooNew refuses what a later version has stored.
func TooNew(format string, args ...any) *Error {
	return New(FormatTooNew, format, args...).Then("install the newer landrail")
}

// Then sets the advice to free text. Use ThenDo for a command on a run.
func (e *Error) Then(format string, args ...any) *Error {
	e.Next, e.Action = fmt.Sprintf(format, args...), nil
	return e
}

// ThenDo sets the advice to a command on a run.
func (e *Error) ThenDo(action Action) *Error {
	e.Next, e.Action = action.String(), &action
	return e
}

// ThenAs sets the advice to that of another Error.
func (e *Error) ThenAs(other *Error) *Error {
	e.Next, e.Action = other.Next, other.Action
	return e
}

// ForRun returns a copy of e whose action names the given run. It returns e itself if e has no action.
func (e *Error) ForRun(run string) *Error {
	if e.Action == nil {
		return e
	}
	named, action := *e, *e.Action
	action.Run = run
	return named.ThenDo(action)
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// From returns the Error in err's chain, or gives a plain error a code.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.Canceled):
		return &Error{Code: Interrupted, Message: "interrupted", cause: err}
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return &Error{
			Code:    DiskFull,
			Message: "a disk is full; free some space and try again: " + err.Error(),
			cause:   err,
		}
	case errors.Is(err, syscall.EROFS):
		return &Error{Code: NotWritable, Message: err.Error(), cause: err}
	}
	return &Error{Code: Internal, Message: err.Error(), cause: err}
}

// Is reports whether err carries code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}
