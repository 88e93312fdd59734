package giteatest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/forge/forgetest"
)

const upstream = "/repos/" + string(forgetest.Upstream)

// quote returns text as a JSON string.
func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

func (s *Server) post(login, path, format string, args ...any) ([]byte, error) {
	return s.Call(login, http.MethodPost, upstream+path, fmt.Sprintf(format, args...))
}

// Fork makes forgetest.Fork, once the upstream has a commit.
func (s *Server) Fork() error {
	return patiently("empty", func() error {
		reply, err := s.Call(forgetest.Owner, http.MethodGet, upstream, "")
		if err == nil && gjson.GetBytes(reply, "empty").Bool() {
			return fmt.Errorf("%s is empty", forgetest.Upstream)
		}
		_, err = s.post(forgetest.Outsider, "/forks", "{}")
		return err
	})
}

// Issue opens an issue, and returns its number.
func (s *Server) Issue(login, title, body string) (int, error) {
	reply, err := s.post(login, "/issues", `{"title":%s,"body":%s}`, quote(title), quote(body))
	return int(gjson.GetBytes(reply, "number").Int()), err
}

// Comment comments on an issue or a request.
func (s *Server) Comment(login string, number int, body string) error {
	_, err := s.post(login, fmt.Sprintf("/issues/%d/comments", number), `{"body":%s}`, quote(body))
	return err
}

// A Line is a line of a file in a request's head.
type Line struct {
	Path   string
	Number int
}

// LineComment comments on a line of a request.
func (s *Server) LineComment(login string, number int, at Line, body string) error {
	_, err := s.post(login, fmt.Sprintf("/pulls/%d/reviews", number),
		`{"event":"COMMENT","comments":[{"path":%s,"new_position":%d,"body":%s}]}`,
		quote(at.Path), at.Number, quote(body))
	return err
}

// Status sets a commit's status to a state such as "failure" or "success".
func (s *Server) Status(commit, name, state, description string) error {
	_, err := s.post(forgetest.Owner, "/statuses/"+commit, `{"context":%s,"state":%s,"description":%s}`,
		quote(name), quote(state), quote(description))
	return err
}

// Merge merges a request, waiting until the server has found that it can.
func (s *Server) Merge(number int) error {
	return patiently("try again later", func() error {
		_, err := s.post(forgetest.Owner, fmt.Sprintf("/pulls/%d/merge", number), `{"Do":"merge"}`)
		if err != nil { // Reading a request makes the server take up a check of it that it has put off.
			request, _ := s.Call(forgetest.Owner, http.MethodGet, fmt.Sprintf("%s/pulls/%d", upstream, number), "")
			log, _ := os.ReadFile(filepath.Join(s.dir, "output"))
			return fmt.Errorf("%w; %s\n%s", err, gjson.GetBytes(request, "{mergeable,merge_base,head.sha}"), log)
		}
		return nil
	})
}

// Close closes a request or an issue.
func (s *Server) Close(number int) error {
	_, err := s.Call(
		forgetest.Owner,
		http.MethodPatch,
		fmt.Sprintf("%s/issues/%d", upstream, number),
		`{"state":"closed"}`,
	)
	return err
}

// patiently repeats a call while its error holds the text, since the server does some work in the background.
func patiently(text string, call func() error) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := call(); err == nil || !strings.Contains(err.Error(), text) || time.Now().After(deadline) {
			return err
		}
	}
}
