package egress

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func events(data ...string) string {
	return "event: x\r\ndata: " + strings.Join(data, "\r\n\r\n: a \"comment\r\ndata: ") + "\r\n\r\n"
}

const (
	messageStart = `{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":20,` +
		`"cache_creation_input_tokens":30,"cache_creation":{"ephemeral_1h_input_tokens":5},"output_tokens":1}}}`
	responsesUsage = `"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":40,"cache_write_tokens":10},` +
		`"output_tokens":20,"output_tokens_details":{"reasoning_tokens":15},"total_tokens":120}`
	chatAnswer   = `{"choices":[],"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":40},"completion_tokens":20,"total_tokens":120}}`
	geminiFirst  = `{"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":1}}`
	geminiAnswer = `{"usageMetadata": {"promptTokenCount":100,"cachedContentTokenCount":40,"toolUsePromptTokenCount":3,"candidatesTokenCount":20,"thoughtsTokenCount":7}}`
)

var answers = map[string]struct {
	body string
	want Tokens
}{
	"messages":           {`{"content":[],"usage":{"input_tokens":10,"cache_read_input_tokens":20,"output_tokens":7}}`, Tokens{10, 20, 0, 0, 7}},
	"messages, streamed": {events(messageStart, `{"usage":{"output_tokens":4}}`, `{"usage":{"input_tokens":null,"output_tokens":9}}`), Tokens{10, 20, 25, 5, 9}},
	"cut off":            {events(messageStart) + `data: {"usage":{"outp`, Tokens{10, 20, 25, 5, 1}},
	"a broken event":     {events(`{"delta":{"text":"never clo`, chatAnswer), Tokens{60, 40, 0, 0, 20}},
	"responses":          {"\ufeff{\n\n" + responsesUsage + "}", Tokens{50, 40, 10, 0, 20}},
	"responses, streamed": {
		events(`{"response":{"usage":null,"user":{}}}`, `{"response":{"output":[{"text":"\\\"}"}],`+responsesUsage+`}}`), Tokens{50, 40, 10, 0, 20},
	},
	"chat":              {chatAnswer, Tokens{60, 40, 0, 0, 20}},
	"chat, streamed":    {events(`{"usage":null}`, chatAnswer, "[DONE]"), Tokens{60, 40, 0, 0, 20}},
	"thinking apart":    {`{"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":50}}`, Tokens{10, 0, 0, 0, 40}},
	"gemini":            {geminiAnswer, Tokens{63, 40, 0, 0, 27}},
	"gemini, streamed":  {events(geminiFirst, geminiAnswer), Tokens{63, 40, 0, 0, 27}},
	"gemini, as a list": {"[" + geminiFirst + "\n,\r\n" + geminiAnswer + "]", Tokens{63, 40, 0, 0, 27}},
	"the model's text":  {`{"content":[{"input":{` + responsesUsage + `}}],"text":` + fmt.Sprintf("%q", chatAnswer) + `}`, Tokens{}},
	"no counts":         {`{"usage":{"input_tokens":-5,"prompt_tokens":1e99,"output_tokens":3}}`, Tokens{Output: 3}},
}

func meteredBroker(t *testing.T, meter *Meter, handler http.HandlerFunc) (post func() int) {
	t.Helper()
	g := (&world{routes: map[string]string{"localhost:81": mock(t, handler)}}).gateway(t, Config{
		Broker: &Broker{Upstream: "http://localhost:81", Header: "Authorization", Key: key, Meter: meter},
	})
	address, _ := serve(t, g.Ports()[1])
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return func() int {
		response, err := client.Post("http://"+address+"/v1/messages", "application/json", nil)
		if err != nil {
			t.Error(err)
			return 0
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body) // some answers break off
		return response.StatusCode
	}
}

func TestTheBrokerCountsEachAPI(t *testing.T) {
	t.Parallel()
	for name, answer := range answers {
		meter := NewMeter(nil)
		meteredBroker(t, meter, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, answer.body)
			if name == "cut off" {
				w.(http.Flusher).Flush()
				panic(http.ErrAbortHandler)
			}
		})()
		if got := meter.Reading(); got.Tokens != answer.want || (got.Unreported == 1) != (answer.want == Tokens{}) {
			t.Errorf("%s: got %+v, want %+v", name, got, answer.want)
		}
	}
}

func perOutputToken(t Tokens) float64 { return float64(t.Output) }

func TestParallelRequestsStopWithinOneOfTheLimit(t *testing.T) {
	t.Parallel()
	var served, refused, reached atomic.Int32
	meter := NewMeter(&Limit{Dollars: 90, Cost: perOutputToken, Reached: func() { reached.Add(1) }})
	post := meteredBroker(t, meter, func(w http.ResponseWriter, _ *http.Request) {
		served.Add(1)
		fmt.Fprint(w, chatAnswer)
	})
	var clients sync.WaitGroup
	for range 20 {
		clients.Go(func() {
			if post() == http.StatusPaymentRequired {
				refused.Add(1)
			}
		})
	}
	clients.Wait()
	if served.Load() != 5 || refused.Load() != 15 || reached.Load() != 15 || meter.Reading().Output != 100 {
		t.Errorf("%d served, %d refused, %d reported; %+v", served.Load(), refused.Load(), reached.Load(), meter.Reading())
	}
}

func TestOnlyARequestThatMayBeBilledIsUnreported(t *testing.T) {
	for _, c := range []struct {
		path      string
		status    int
		abandoned bool
		want      int
	}{{"/responses", 200, false, 1}, {"/responses", 0, true, 1}, {"/responses", 0, false, 0}, {"/responses", 429, true, 0}, {"/messages/count_tokens", 200, false, 0}} {
		meter := NewMeter(nil)
		request, _ := meter.admit(t.Context(), c.path, nil)
		request.status = c.status
		request.end(c.abandoned)
		if got := meter.Reading().Unreported; got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}

func TestAHugeEventIsCountedInBoundedMemory(t *testing.T) {
	var counted tally
	scanner := usageScanner{found: counted.add}
	huge := strings.Repeat("x", 1<<20)
	scanner.scan([]byte(events(`{"usage":{"a":"`+huge+`"}}`, `{"response":{"`+huge+`":"`+huge+`",`+responsesUsage+`}}`)[:3<<20+100]))
	if kept := cap(scanner.text) + cap(scanner.usage); kept > 2*maxUsage {
		t.Errorf("kept %d bytes", kept)
	}
	scanner.scan([]byte("\n\n" + events(`{"response":{"text":"`+huge+`",`+responsesUsage+`}}`)))
	if got := counted.tokens(); got.Output != 20 {
		t.Errorf("got %+v", got)
	}
}

// Whatever came before, no count is negative, and a later event still counts.
func FuzzUsage(f *testing.F) {
	for _, answer := range answers {
		f.Add(answer.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, start := range []string{"", "data: "} {
			var counted tally
			scanner := usageScanner{found: counted.add}
			scanner.scan([]byte(start + body + "\n\n" + events(chatAnswer)))
			got := counted.tokens()
			if min(got.Input, got.CacheRead, got.CacheWrite, got.LongCacheWrite, got.Output) < 0 || start != "" && got.Output < 20 {
				t.Errorf("got %+v", got)
			}
		}
	})
}
