package egress

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func perToken(t Tokens) float64 {
	return float64(t.Input + t.CacheRead + t.CacheWrite + t.LongCacheWrite + t.Output)
}

func usage(input, output int) []byte {
	return fmt.Appendf(nil, `{"usage":{"input_tokens":%d,"output_tokens":%d}}`, input, output)
}

// requestOf has 100 bytes, with these fields.
func requestOf(fields string) []byte { return fmt.Appendf(nil, `%-100s`, "{"+fields+"}") }

func TestRequestsOverlapWhileTheirMaxCostFits(t *testing.T) {
	const limited = `"max_tokens":100`
	for name, c := range map[string]struct {
		first  []byte // the count of an earlier request
		fields string
		want   int
	}{
		"text with a limit":       {usage(10, 10), limited, 5},
		"Gemini's limit":          {usage(10, 10), `"generationConfig":{"maxOutputTokens":100},"tools":[{"functionDeclarations":[]}]`, 5},
		"the client's tools":      {usage(10, 10), limited + `,"tools":[{"name":"a"},{"type":"function"}]`, 5},
		"several answers":         {usage(10, 10), limited + `,"n":4`, 2},
		"no limit":                {usage(10, 10), ``, 1},
		"not JSON":                {usage(10, 10), limited + `,`, 1},
		"an image":                {usage(10, 10), limited + `,"messages":[{"content":[{"type":"image"}]}]`, 1},
		"stored input":            {usage(10, 10), limited + `,"previous_response_id":"r"`, 1},
		"a hosted tool":           {usage(10, 10), limited + `,"tools":[{"type":"web_search"}]`, 1},
		"Gemini's hosted tool":    {usage(10, 10), limited + `,"tools":[{"googleSearch":{}}]`, 1},
		"no count so far":         {nil, limited, 1},
		"the gateway adds input":  {usage(101, 10), limited, 1},
		"the gateway drops limit": {usage(10, 101), limited, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			meter := NewMeter(&Limit{Dollars: 1000, Cost: perToken})
			first, _ := meter.admit(t.Context(), "/messages", requestOf(limited))
			first.scanner.scan(c.first)
			first.end(false)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			for range 10 {
				go func() { _, _ = meter.admit(ctx, "/messages", requestOf(c.fields)) }()
			}
			synctest.Wait()
			if got := meter.Reading().Requests - 1; got != c.want {
				t.Errorf("%s: %d requests began, not %d", name, got, c.want)
			}
		})
	}
}

func TestNoMixOfRequestsPassesTheLimitByMoreThanOne(t *testing.T) {
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random, maxCost := rand.New(rand.NewPCG(seed, 0)), 0
			meter := NewMeter(&Limit{Dollars: 2000, Cost: perToken, Reached: func() {}})
			var clients sync.WaitGroup
			for i := range 40 {
				input, output, fields := random.IntN(100), 1+random.IntN(10*(i+1)), fmt.Sprintf(`"max_tokens":%d`, 10*(i+1))
				if random.IntN(8) == 0 {
					input, fields = random.IntN(600), fields+`,"conversation":"c"`
				}
				maxCost = max(maxCost, input+output)
				took := time.Duration(random.IntN(50))
				clients.Go(func() {
					time.Sleep(time.Duration(i))
					if request, err := meter.admit(t.Context(), "/messages", requestOf(fields)); err == nil {
						request.scanner.scan([]byte(events(string(usage(input, 1)))))
						time.Sleep(took)
						request.scanner.scan([]byte(events(string(usage(input, output)))))
						request.end(false)
					}
				})
			}
			clients.Wait()
			if spent := perToken(meter.Reading().Tokens); spent < 2000 || spent >= float64(2000+maxCost) {
				t.Errorf("seed %d: spent %g of 2000, in requests of up to %d", seed, spent, maxCost)
			}
		})
	}
}

func TestAnAnswerWithNoCountUsesUpTheLimitToo(t *testing.T) {
	meter := NewMeter(&Limit{Dollars: 50, Cost: perToken, Reached: func() {}})
	for count := usage(10, 10); meter.Reading().Requests < 10; count = nil {
		request, err := meter.admit(t.Context(), "/messages", nil)
		if err != nil {
			break
		}
		request.status = http.StatusOK
		request.scanner.scan(count)
		request.end(false)
	}
	if got := meter.Reading(); got.Requests != 3 || got.Unreported != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAnAbandonedRequestIsCounted(t *testing.T) {
	t.Parallel()
	for _, streamed := range []bool{false, true} {
		arrived, left := make(chan struct{}, 2), make(chan struct{})
		meter := NewMeter(&Limit{Dollars: 10, Cost: perOutputToken, Reached: func() {}})
		upstream := mock(t, func(w http.ResponseWriter, _ *http.Request) {
			if streamed {
				fmt.Fprint(w, events(`{"usage":null}`))
				w.(http.Flusher).Flush()
			}
			arrived <- struct{}{}
			<-left
			fmt.Fprint(w, strings.Repeat(events(`{"usage":null}`), 50_000), events(chatAnswer))
		})
		g := (&world{routes: map[string]string{"localhost:81": upstream}}).gateway(t, Config{
			Broker: &Broker{Upstream: "http://localhost:81", Header: "Authorization", Key: key, Meter: meter},
		})
		address, _ := serve(t, g.Ports()[1])
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		post := func(ctx context.Context) int {
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/v1/responses", strings.NewReader("{}"))
			response, err := client.Do(request)
			if err != nil {
				return 0
			}
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body) // until the client leaves
			return response.StatusCode
		}
		ctx, leave := context.WithCancel(t.Context())
		go func() { <-arrived; leave() }()
		post(ctx)
		close(left)
		if status := post(t.Context()); status != http.StatusPaymentRequired || meter.Reading().Output != 20 {
			t.Errorf("streamed %t: the next request got %d after %+v", streamed, status, meter.Reading())
		}
	}
}

func FuzzBound(f *testing.F) {
	f.Add(`{"max_tokens":1e99,"n":9e18,"tools":[1,{"type":"x"}],"input":[[{"type":"image"}]]}`)
	f.Fuzz(func(t *testing.T, body string) {
		if b := boundOf([]byte(body)); b.output <= 0 || b.bytes != 0 && b.bytes != int64(len(body)) {
			t.Errorf("got %+v", b)
		}
	})
}
