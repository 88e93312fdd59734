// Package cloudstub plays the fronts of Bedrock, Vertex AI and Azure before a
// scripted model, and the servers that issue their tokens. Each checks a request
// as the service's documentation describes, with none of the code or libraries
// that landrail signs with.
package cloudstub

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
)

// A Front is an http.Handler that admits only well-formed, authorized requests to its model.
type Front struct {
	serve func(w http.ResponseWriter, r *http.Request, body []byte) error
	// refusal is the service's status for a wrong credential.
	refusal int

	mu      sync.Mutex
	refused []string
}

// Refused lists each request that was not admitted, with the reason.
func (f *Front) Refused() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.refused)
}

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = f.serve(w, r, body)
	}
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refused = append(f.refused, r.Method+" "+r.RequestURI+": "+err.Error())
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.refusal)
	_ = json.NewEncoder(w).Encode(map[string]string{"message": err.Error()})
}

// passed is r as the scripted model takes it.
func passed(r *http.Request, path string, body []byte) *http.Request {
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath, r.Body = path, "", io.NopCloser(bytes.NewReader(body))
	return r
}

// messagesBody checks the version that a cloud demands of a request to Claude,
// and puts back what the cloud takes from the path.
func messagesBody(body []byte, version, model string, stream bool) ([]byte, bool) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || string(fields["anthropic_version"]) != `"`+version+`"` {
		return nil, false
	}
	fields["model"], _ = json.Marshal(model)
	fields["stream"], _ = json.Marshal(stream)
	body, err := json.Marshal(fields)
	return body, err == nil
}
