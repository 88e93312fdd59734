// Package modelstub is a scripted model server, for driving real agent CLIs in
// tests with no network and no account. The path picks the API: …/messages
// (Anthropic), …/responses and …/chat/completions (OpenAI), …:generateContent
// and …:streamGenerateContent (Gemini).
//
// Its errors imitate the vendors' and are not recordings. It makes one tool
// call a turn, and has no thinking blocks or broken streams.
package modelstub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Every answer reports this usage, so that tests can check totals.
const (
	InputTokens  = 100 // with the cached ones
	CachedTokens = 40
	OutputTokens = 20
)

const maxBody = 64 << 20

// A Server is an http.Handler that plays a script.
type Server struct {
	key   string
	rules []Rule

	mu       sync.Mutex
	requests []Request
	failed   map[*Step]int
}

// A Request is one that the server received.
type Request struct {
	Path   string // with the query
	Header http.Header
	Body   []byte
	Tools  []string // the names of those offered
	Status int      // of the answer, which may still be delayed
}

// New returns a server that answers 401 unless it gets key, as an API key or a
// bearer token. An empty key admits everyone.
func New(key string, rules []Rule) *Server {
	return &Server{key: key, rules: rules, failed: map[*Step]int{}}
}

// Requests lists the requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	q, err := parse(r.URL.Path, body)
	var tools []string
	for _, tool := range q.tools {
		tools = append(tools, tool.name)
	}
	record := func(status int) int {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(
			s.requests,
			Request{Path: r.URL.RequestURI(), Header: r.Header.Clone(), Body: body, Tools: tools, Status: status},
		)
		return len(s.requests)
	}
	refuse := func(status int) {
		record(status)
		http.Error(w, "modelstub: not served", status)
	}
	api, known := apiFor(r.URL.Path)
	switch {
	case r.Header.Get("Upgrade") != "":
		refuse(http.StatusUpgradeRequired) // Codex then leaves WebSockets at once
		return
	case !known || r.Method != http.MethodPost:
		refuse(http.StatusNotFound)
		return
	case readErr != nil || err != nil:
		refuse(http.StatusBadRequest)
		return
	}

	step := Step{Error: "auth"}
	if s.admits(r.Header) {
		step = s.next(q)
	}
	status := http.StatusOK
	if step.Error != "" {
		status = cmp.Or(step.Status, failures[step.Error][api.vendor].status)
	}
	number := record(status)
	select {
	case <-time.After(time.Duration(step.DelayMS) * time.Millisecond):
	case <-r.Context().Done():
		return
	}
	for name, value := range step.Headers {
		w.Header().Set(name, value)
	}
	switch {
	case step.Error == "":
		a := q.answer(step)
		a.id = fmt.Sprint("stub", number)
		api.write(w, q, a)
	case step.Body != nil:
		writeJSON(w, status, step.Body)
	default:
		writeJSON(w, status, failures[step.Error][api.vendor].body)
	}
}

func (s *Server) admits(header http.Header) bool {
	bearer := strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
	return s.key == "" || s.key == cmp.Or(header.Get("X-Api-Key"), header.Get("X-Goog-Api-Key"), bearer)
}

type api struct {
	vendor int
	write  func(http.ResponseWriter, conversation, reply)
}

func apiFor(path string) (api, bool) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return api{vendor: anthropic, write: writeMessages}, true
	case strings.HasSuffix(path, "/responses"):
		return api{vendor: openai, write: writeResponses}, true
	case strings.HasSuffix(path, "/chat/completions"):
		return api{vendor: openai, write: writeChat}, true
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return api{vendor: google, write: writeGemini}, true
	}
	return api{}, false
}

// encode panics on a script's invalid JSON, which net/http reports.
func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s\n", encode(v))
}

// writeEvent writes one server-sent event, which need not have a name.
func writeEvent(w http.ResponseWriter, name string, data []byte) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
}
