package forge

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// A Reason says why a forge did not do what it was asked.
type Reason string

// The reasons for an Error. Only RateLimited and Unavailable may pass by waiting.
const (
	BadToken    Reason = "the token is missing, wrong or expired"
	Forbidden   Reason = "the token does not allow this"
	RateLimited Reason = "the rate limit is reached"
	NotFound    Reason = "it does not exist, or the token may not see it"
	Refused     Reason = "the forge refused"
	Unavailable Reason = "the forge gave no usable answer"
)

// An Error is a failed call to a forge. It wraps a fault.Error, so it can be returned to the person as it is.
type Error struct {
	Reason Reason
	// Doing is the attempt, such as "read issue 7 of owner/name".
	Doing string
	// Detail is the forge's or the network's own explanation.
	Detail string
	// RetryAt is when a rate limit ends, if the forge said so.
	RetryAt time.Time
}

func (e *Error) Error() string {
	message := fmt.Sprintf("could not %s: %s", e.Doing, e.Reason)
	if !e.RetryAt.IsZero() {
		message += " until " + e.RetryAt.Local().Format("15:04:05 MST")
	}
	if detail := strings.TrimSpace(safetext.Line(e.Detail)); detail != "" {
		message += fmt.Sprintf(" (%.300s)", detail)
	}
	return message
}

// Unwrap returns the failure with its code and advice.
func (e *Error) Unwrap() error {
	code, next := fault.RemoteUnreachable, "run the command again later"
	switch e.Reason {
	case BadToken:
		code, next = fault.AuthMissing, "renew your token for the forge, then run the command again"
	case Forbidden:
		code, next = fault.NotPermitted, "give your token access to the repository, then run the command again"
	case NotFound:
		code, next = fault.InvalidInput, "check the name or number, and that your token may see the repository"
	case Refused:
		next = "correct what the forge objects to, then run the command again"
	case RateLimited, Unavailable:
	}
	return fault.New(code, "%s", e.Error()).Then("%s", next)
}

// Is reports whether err is an Error with that reason.
func Is(err error, reason Reason) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Reason == reason
}

// Classify turns a client library's error into an Error. The response is nil when none arrived. A nil error stays
// nil, and so that an interruption is not taken for an outage, a cancelled call keeps its error.
func Classify(doing string, response *http.Response, err error) error {
	if err == nil || fault.Is(err, fault.Interrupted) {
		return err
	}
	failure := &Error{Reason: Unavailable, Doing: doing, Detail: err.Error()}
	if response == nil {
		return failure
	}
	status, header := response.StatusCode, response.Header
	spent := header.Get("X-RateLimit-Remaining") == "0" || header.Get("Retry-After") != ""
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && spent:
		failure.Reason, failure.RetryAt = RateLimited, retryAt(header)
	case status == http.StatusUnauthorized:
		failure.Reason = BadToken
	case status == http.StatusForbidden:
		failure.Reason = Forbidden
	case status == http.StatusNotFound, status == http.StatusGone:
		failure.Reason = NotFound
	case status >= 400 && status < 500 && status != http.StatusRequestTimeout:
		failure.Reason = Refused
	}
	return failure
}

func retryAt(header http.Header) time.Time {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return at
	}
	for _, name := range []string{"X-RateLimit-Reset", "RateLimit-Reset"} {
		if epoch, err := strconv.ParseInt(header.Get(name), 10, 64); err == nil {
			return time.Unix(epoch, 0)
		}
	}
	return time.Time{}
}
