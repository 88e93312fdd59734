package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/sandbox/egress"
	"github.com/landrail/landrail/internal/sandbox/httpclient"
)

const (
	// margin is how long before its end a credential is renewed.
	margin = 3 * time.Minute
	// unknownLife is how long a credential is kept whose end is not known.
	unknownLife = 2 * time.Minute
	// fetchTimeout bounds one attempt to get a credential.
	fetchTimeout = time.Minute
)

// A grant is a credential and its end, which is zero if it is not known.
type grant[T any] struct {
	value   T
	expires time.Time
}

// A source fetches a credential.
type source[T any] func(context.Context) (grant[T], error)

// renewing returns a function that gives a current credential, and is safe for concurrent use.
// If a renewal fails, the earlier credential serves until its end.
func renewing[T any](fetch source[T]) func(context.Context) (T, error) {
	var (
		mu      sync.Mutex
		held    grant[T]
		renewAt time.Time
	)
	return func(ctx context.Context) (T, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Now().Before(renewAt) {
			return held.value, nil
		}
		ctx, cancel := awake.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		fresh, err := fetch(ctx)
		switch {
		case err != nil && time.Now().Before(held.expires):
		case err != nil:
			return fresh.value, err
		case fresh.expires.IsZero():
			// Without its monotonic reading, the time also passes while the machine sleeps.
			held, renewAt = fresh, time.Now().Add(unknownLife).Round(0)
		default:
			held, renewAt = fresh, fresh.expires.Add(-margin).Round(0)
		}
		return held.value, nil
	}
}

// A helper is a program of the user's that prints a credential. It runs on the host.
type helper struct {
	name string // for messages
	args []string
	env  proc.Env
	// login is the command that usually mends a failure.
	login string
}

// output runs the helper in the user's home, so that nothing in a repository can affect it.
func (h helper) output(ctx context.Context) ([]byte, error) {
	out, err := proc.Output(ctx, proc.Command{Args: h.args, Env: h.env, Dir: cmp.Or(h.env.Get("HOME"), "/")})
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && ctx.Err() == nil {
		said := strings.Join(strings.Fields(redact.WithoutCredentials(exit.Stderr)), " ")
		return nil, h.failed(fmt.Sprintf("exited with status %d: %.300s", exit.Code, said))
	} else if err != nil {
		return nil, h.failed("gave no credential: " + cmp.Or(ctx.Err(), err).Error())
	}
	return out, nil
}

// failed puts the advice in the message, which reaches the user through the CLI.
func (h helper) failed(how string) error {
	return fault.New(fault.AuthMissing, "%s %s (try: %s)", h.name, how, h.login)
}

// fromOAuth is the source of tokens from an OAuth server, reached through the user's proxy.
func fromOAuth(env proc.Env, login string, tokens func(context.Context) oauth2.TokenSource) source[string] {
	return func(ctx context.Context) (grant[string], error) {
		client := httpclient.Client(egress.Outbound(env), fetchTimeout)
		token, err := tokens(context.WithValue(ctx, oauth2.HTTPClient, client)).Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			status := refusal.Response.StatusCode
			// The body is left out, since it could repeat the secret.
			message := fmt.Sprintf("%s gave no token: status %d %.60s",
				refusal.Response.Request.URL.Host, status, refusal.ErrorCode)
			if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
				return grant[string]{}, errors.New(message)
			}
			return grant[string]{}, fault.New(fault.AuthMissing, "%s (try: %s)", strings.TrimSpace(message), login)
		} else if err != nil {
			return grant[string]{}, err
		}
		return grant[string]{value: token.AccessToken, expires: token.Expiry}, nil
	}
}

// tokenFrom is the source of a token that a helper prints by itself.
func tokenFrom(h helper) source[string] {
	return func(ctx context.Context) (grant[string], error) {
		out, err := h.output(ctx)
		if err != nil {
			return grant[string]{}, err
		}
		words := strings.Fields(string(out))
		if len(words) != 1 {
			return grant[string]{}, h.failed("did not print one token")
		}
		return grant[string]{value: words[0]}, nil
	}
}
