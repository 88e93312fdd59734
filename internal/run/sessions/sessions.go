// Package sessions keeps the agent CLIs' own sessions between the calls of one run.
// They only save tokens: every prompt is complete without one, so any of them may be lost.
package sessions

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/privatefs"
)

const version = 1

// Dir is the folder for the sessions of the run whose own folder is runDir.
func Dir(runDir string) string { return filepath.Join(runDir, "sessions") }

// A Store holds the session of one agent in one role of one run.
type Store struct {
	RunDir  string
	Role    agent.Role
	Profile agent.Profile
	// Requests are the person's revisions so far. A session that saw one which has since been
	// withdrawn is not continued, or the agent would still follow it.
	Requests []string
	// Told, if set, returns the requests that were sent into the running call, which follow Requests.
	Told func() []string
}

type record struct {
	Version int    `json:"version"`
	Adapter string `json:"adapter"`
	// Requests has the digest of each revision that the session has seen.
	Requests []string `json:"requests,omitempty"`
	Name     string   `json:"name"`
	Lines    string   `json:"lines"`
}

func (s Store) path() string {
	return filepath.Join(Dir(s.RunDir), string(s.Role)+"-"+url.PathEscape(s.Profile.Name)+".json")
}

// Load returns the zero Session unless one is kept that can be continued.
func (s Store) Load() adapter.Session {
	var kept record
	data, err := privatefs.ReadFile(s.path())
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Version != version ||
		kept.Adapter != s.Profile.Adapter {
		return adapter.Session{}
	}
	if now := s.digests(); len(now) < len(kept.Requests) || !slices.Equal(now[:len(kept.Requests)], kept.Requests) {
		return adapter.Session{}
	}
	return adapter.Session{Name: kept.Name, Lines: []byte(kept.Lines)}
}

// Save replaces the kept session. The caller has redacted it.
func (s Store) Save(session adapter.Session) error {
	if s.Told != nil {
		s.Requests = slices.Concat(s.Requests, s.Told())
	}
	data, err := json.Marshal(record{
		Version:  version,
		Adapter:  s.Profile.Adapter,
		Requests: s.digests(),
		Name:     session.Name,
		Lines:    string(session.Lines),
	})
	if err != nil {
		return err
	}
	return privatefs.WriteFile(s.path(), data)
}

// Forget removes the kept session.
func (s Store) Forget() {
	_ = os.Remove(s.path()) // the next save replaces one that stays
}

func (s Store) digests() (digests []string) {
	for _, request := range s.Requests {
		digests = append(digests, fmt.Sprintf("%x", sha256.Sum256([]byte(request))))
	}
	return digests
}
