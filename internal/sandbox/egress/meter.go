package egress

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	// generation matches the paths whose successful answers are billed.
	generation = lazyregexp.New(
		`(?i)(/messages|/responses|/completions|generateContent|rawPredict|/invoke|/invoke-with-response-stream)/?$`,
	)
	// counting matches the paths that only count tokens, which is free.
	counting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(/count_tokens|/input_tokens|:countTokens|/count-tokens|/count-tokens:rawPredict)$`)
	})
)

// poolPoll is how often a request that waits for room asks its Pool again.
const poolPoll = 25 * time.Millisecond

// ErrCeiling means that the money is spent.
var ErrCeiling = errors.New("the run's dollar ceiling is reached")

// A Limit is the most that a Meter lets through.
type Limit struct {
	Dollars float64
	Cost    func(Tokens) float64
	// Reached is called before each refusal.
	Reached func()
	// Pool, if set, is a second limit, which other Meters share.
	Pool Pool
}

// A Pool is money that several Meters draw on, perhaps in several processes.
// Each tells it what it has spent, and the most that its open requests can add.
type Pool interface {
	// Reserve adds more to what is reserved, if there would be money left without
	// it. It returns ErrCeiling once the money is spent.
	Reserve(spent, reserved, more float64) (granted bool, err error)
	Update(spent, reserved float64)
}

// A Reading is what a Meter has seen.
type Reading struct {
	Tokens
	// Requests counts those for a generation. Of them, Unreported may have been
	// billed, but gave no count or have given none yet.
	Requests, Unreported int
}

// A Meter counts the tokens that the answers through a Broker report.
type Meter struct {
	limit *Limit

	mu       sync.Mutex
	reading  Reading
	open     map[*metered]float64 // the most that each can cost
	finished chan struct{}        // closed and replaced when a request ends
	// An answer that ended with no count is taken to cost as much as the most expensive that gave one.
	uncounted int
	maxCost   float64
	// A gateway may add input, or ignore a limit. So a request's size counts once
	// an answer has kept to it, and a bound that an answer has broken counts no more.
	sizeKept, sizeBroken, outputBroken bool
}

// NewMeter returns a Meter. With a nil limit it only counts.
func NewMeter(limit *Limit) *Meter {
	return &Meter{limit: limit, open: map[*metered]float64{}, finished: make(chan struct{})}
}

// Reading includes the answers that are still under way.
func (m *Meter) Reading() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reading
}

func (m *Meter) limited() bool { return m != nil && m.limit != nil }

// admit returns ErrCeiling if the limit is reached.
//
// A request's cost is known only afterwards. So it starts only if there would be
// money left were each open request to cost the most that it can, and otherwise
// waits. Then only the last one to start can cross the limit. A refusal waits
// too, so that the open requests are counted.
func (m *Meter) admit(ctx context.Context, path string, body []byte) (*metered, error) {
	r := &metered{meter: m, owesCount: generation().MatchString(path) && !counting().MatchString(path)}
	r.scanner = &usageScanner{found: r.count}
	if m.limited() && !counting().MatchString(path) {
		r.bound = new(boundOf(body))
	}
	for ctx.Err() == nil {
		m.mu.Lock()
		begun, err := m.begin(r)
		alone, finished := len(m.open) == 0, m.finished
		m.mu.Unlock()
		switch {
		case begun:
			return r, nil
		case errors.Is(err, ErrCeiling) && alone:
			m.limit.Reached()
			return nil, err
		case err != nil && !errors.Is(err, ErrCeiling):
			return nil, err
		}
		var again <-chan time.Time
		if m.limit.Pool != nil {
			again = time.After(poolPoll)
		}
		select {
		case <-finished:
		case <-again:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// begin opens the request if there is room for it.
func (m *Meter) begin(r *metered) (begun bool, err error) {
	most := m.most(r)
	if m.limited() {
		spent, reserved := m.balance()
		if spent >= m.limit.Dollars {
			return false, ErrCeiling
		}
		if spent+reserved >= m.limit.Dollars {
			return false, nil
		}
		if pool := m.limit.Pool; pool != nil {
			if granted, err := pool.Reserve(spent, reserved, most); err != nil || !granted {
				return false, err
			}
		}
	}
	m.open[r] = most
	if r.owesCount {
		m.reading.Requests++
		m.reading.Unreported++
	}
	return true, nil
}

func (m *Meter) most(r *metered) float64 {
	if r.bound == nil {
		return 0
	}
	b := *r.bound
	if m.outputBroken {
		b.output = max(b.output, maxOutputTokens)
	}
	return max(m.maxCost, b.maxCost(m.limit.Cost, m.sizeKept && !m.sizeBroken))
}

// balance returns the dollars that are spent, and the most that the open requests can add.
func (m *Meter) balance() (spent, reserved float64) {
	for r, most := range m.open {
		reserved += max(0, most-m.limit.Cost(r.tally.tokens()))
	}
	return m.limit.Cost(m.reading.Tokens) + float64(m.uncounted)*m.maxCost, reserved
}

// metered is one admitted request, and then the body of its answer.
type metered struct {
	io.ReadCloser
	meter     *Meter
	bound     *bound // nil for a request that is free, or under no limit
	scanner   interface{ scan(p []byte) }
	tally     tally
	owesCount bool
	status    int // 0 until the upstream answers
}

func (r *metered) watch(response *http.Response) {
	r.status, r.ReadCloser, response.Body = response.StatusCode, response.Body, r
	if strings.HasPrefix(response.Header.Get("Content-Type"), eventStreamType) {
		r.scanner = &frameScanner{found: r.count}
	}
}

// Read counts before the client sees the bytes, and so before its next request.
func (r *metered) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.scanner.scan(p[:n])
	return n, err
}

// Close first reads what the client did not wait for, since the count comes last.
func (r *metered) Close() error {
	if r.bound != nil && r.status == http.StatusOK {
		_, _ = io.Copy(io.Discard, r) // an answer that breaks off counts what it had reported
	}
	return r.ReadCloser.Close()
}

func (r *metered) count(object []byte) {
	m := r.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	before := r.tally.tokens()
	r.tally.add(object)
	m.reading.Tokens = m.reading.plus(before, -1).plus(r.tally.tokens(), 1)
	if r.tally != (tally{}) {
		r.settle()
	}
}

func (r *metered) settle() {
	if r.owesCount {
		r.owesCount = false
		r.meter.reading.Unreported--
	}
}

// end takes a request that the upstream refused, or that could not reach it, as
// free. One that was cancelled may be billed.
func (r *metered) end(cancelled bool) {
	m := r.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.status >= http.StatusMultipleChoices || r.status == 0 && !cancelled {
		r.settle()
	}
	delete(m.open, r)
	if r.bound != nil {
		m.learn(r)
	}
	if m.limited() && m.limit.Pool != nil {
		m.limit.Pool.Update(m.balance())
	}
	close(m.finished)
	m.finished = make(chan struct{})
}

// learn takes from an ended request what it shows about later ones.
func (m *Meter) learn(r *metered) {
	if r.owesCount {
		m.uncounted++
	}
	if r.tally == (tally{}) {
		return
	}
	tokens := r.tally.tokens()
	input, output := r.bound.holds(tokens)
	m.maxCost, m.outputBroken = max(m.maxCost, m.limit.Cost(tokens)), m.outputBroken || !output
	if r.bound.bytes > 0 {
		m.sizeKept, m.sizeBroken = m.sizeKept || input, m.sizeBroken || !input
	}
}
