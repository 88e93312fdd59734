package adapter

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// status precedes an HTTP status, so that a line number is not taken for one.
const status = `\b(status|http|error|code)\W{0,3}`

// wordings are tried in order. Vendors reword their messages, so these are
// loose, and are only ever applied to the text of a call that failed.
var wordings = []struct {
	class   agent.Class
	pattern func() *regexp.Regexp
}{
	{agent.Other, lazyregexp.New(`(?i)disk quota|(unknown|unrecogni[sz]ed|unexpected) (option|flag|argument)`)},
	{agent.RateLimit, lazyregexp.New(`(?i)(quota|limit).{0,80}per[ _-]?(min|sec)`)},
	{
		agent.Quota,
		lazyregexp.New(
			`(?i)quota|credit balance|(out of|insufficient|no more) (credits?|funds|balance|(extra )?usage)|` +
				`\b(usage|session|daily|weekly|monthly|\d+-hour|spend(ing)?|plan)[ _](limit|cap)|` +
				`(hit|reached) your ((opus|sonnet) )?limit|payment required|` + status + `402\b`,
		),
	},
	{agent.RateLimit, lazyregexp.New(`(?i)rate[ _-]?limit|too many requests|` + status + `429\b`)},
	{
		agent.Auth,
		lazyregexp.New(
			`(?i)unauthori[sz]ed|unauthenticated|authentication|(invalid|incorrect|missing).{0,30}api[ _-]?key|` +
				`api key not valid|not logged in|(log|sign) ?in again|token.{0,30}(expired|revoked|refreshed)|` +
				status + `401\b`,
		),
	},
	{agent.TurnLimit, lazyregexp.New(`(?i)max(imum)?[ _-](number of |session )?turns|turn limit`)},
	{
		agent.Unavailable,
		lazyregexp.New(
			`(?i)overloaded|at capacity|high demand|service unavailable|bad gateway|internal server error|` +
				`connection (failed|refused|reset|error)|fetch failed|proxy refused|(unable to|cannot) connect|` +
				`stream disconnected|` + status + `5\d\d\b`,
		),
	},
}

// classify reads a failure's class and reset time from its words.
func classify(message string, now time.Time) *agent.Failure {
	failure := &agent.Failure{Class: agent.Other, Message: message}
	for _, wording := range wordings {
		if wording.pattern().MatchString(message) {
			failure.Class = wording.class
			break
		}
	}
	if failure.Class == agent.Quota || failure.Class == agent.RateLimit {
		failure.ResetsAt = plausible(resetTime(message, now))
	}
	return failure
}

// classifyStatus lets an HTTP status overrule the words. Only they can tell a
// spent quota from a rate limit, or explain a 400.
func classifyStatus(status int, message string, now time.Time) *agent.Failure {
	failure := classify(message, now)
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden && failure.Class == agent.Other:
		failure.Class = agent.Auth
	case status == http.StatusPaymentRequired:
		failure.Class = agent.Quota
	case status == http.StatusTooManyRequests && failure.Class != agent.Quota:
		failure.Class, failure.ResetsAt = agent.RateLimit, plausible(resetTime(message, now))
	case status >= http.StatusInternalServerError:
		failure.Class = agent.Unavailable
	}
	return failure
}

// plausible drops a time that is unset or that JSON could not store.
func plausible(at time.Time) time.Time {
	if at.Unix() <= 0 || at.UTC().Year() > 9999 {
		return time.Time{}
	}
	return at.UTC()
}

// exited is the failure of a program that has only its stderr to explain it.
func exited(exit Exit) *agent.Failure {
	stderr := strings.TrimSpace(exit.Stderr)
	failure := classify(stderr, exit.Now)
	failure.Message = strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", exit.Status, stderr), ": ")
	return failure
}

// unfinished is the failure of a CLI that never printed its closing event.
// trouble is the last problem that it reported, if it had not got over it.
func unfinished(exit Exit, trouble string) *agent.Failure {
	exit.Stderr = strings.TrimSpace(exit.Stderr) + "\n" + trouble
	failure := exited(exit)
	failure.Message = "ended without a result, " + failure.Message
	return failure
}
