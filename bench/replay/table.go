package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/safetext"
)

// unmeasured stands in for the word of a run that did not get as far as checking the commit.
const unmeasured = "(none)"

// words are the rows of the totals, in their order.
var words = []string{"proven", "tested", "untested", "no_code", "suspect", unmeasured}

// An answer is the part of a run's JSON that the measurement reads.
type answer struct {
	ID        string `json:"id"`
	State     string `json:"state"`
	Code      string `json:"code"`
	Message   string `json:"message"`
	Assurance string `json:"assurance"`
	Reason    string `json:"assurance_reason"`
	Flags     []struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"flags"`
}

// A row is what became of one commit.
type row struct {
	answer
	repository string
	commit     commit
	took       time.Duration
	err        error
}

func (r row) word() string { return cmp.Or(r.Assurance, unmeasured) }

func (r row) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %.9s  %-8s %-7s %4.0fs  %s\n",
		r.repository, r.commit.id, r.word(), r.State, r.took.Seconds(), safetext.Line(r.commit.subject))
	detail := func(label, what string) {
		if what != "" {
			fmt.Fprintf(&text, "    %s: %s\n", label, safetext.Line(what))
		}
	}
	if r.err != nil {
		detail("error", r.err.Error())
	}
	detail(r.Code, r.Message)
	detail("why", r.Reason)
	for _, flag := range r.Flags {
		detail("flag "+flag.Code, flag.Message)
	}
	return text.String()
}

// writeTotals prints the share of each word and of each flag. It fails if some commit could not be replayed.
func writeTotals(out io.Writer, rows []row) error {
	byWord, byFlag := map[string]int{}, map[string]int{}
	var flagged, failed int
	for _, r := range rows {
		byWord[r.word()]++
		codes := map[string]bool{}
		for _, flag := range r.Flags {
			codes[flag.Code] = true
		}
		for code := range codes {
			byFlag[code]++
		}
		flagged += min(len(codes), 1)
		if r.err != nil || r.State == "" {
			failed++
		}
	}
	share := func(label string, n int) {
		fmt.Fprintf(out, "%-26s %3d of %d  %3.0f%%\n", label, n, len(rows), 100*float64(n)/float64(len(rows)))
	}
	fmt.Fprintln(out)
	for _, word := range words {
		share(word, byWord[word])
	}
	fmt.Fprintln(out)
	share("with any flag", flagged)
	for _, code := range slices.Sorted(maps.Keys(byFlag)) {
		share(code, byFlag[code])
	}
	if failed > 0 {
		return fmt.Errorf("%d of the commits could not be replayed", failed)
	}
	return nil
}
