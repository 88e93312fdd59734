package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/landrail/landrail/internal/agent"
)

// The scripted edits. The first attempt leaves a dash at the end, which its own new test catches.
const (
	original     = `sed 's/ /-/g'`
	firstAttempt = `sed -E 's/[^a-z0-9]+/-/g'`
	mended       = `sed -E 's/[^a-z0-9]+/-/g; s/^-|-$//g'`
	newTest      = "expect 'Ready, set, go!' ready-set-go\n"
)

// Agent plays a role as a `command` agent: the prompt comes from in, and the answer goes to out.
func Agent(role string, in io.Reader, out io.Writer) error {
	text, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	answer, prompt := "ready", string(text)
	switch agent.Role(role) {
	case agent.Implementer:
		answer, err = implement(prompt)
	case agent.Reviewer:
		answer, err = review(prompt)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, answer)
	return err
}

func implement(prompt string) (string, error) {
	if strings.Contains(prompt, "FAIL: slug of") {
		return "Each run of punctuation is now one dash, with none left at either end. Added a test.",
			edit("slug.sh", func(code string) string { return strings.Replace(code, firstAttempt, mended, 1) })
	}
	if err := edit("test.sh", func(tests string) string { return tests + newTest }); err != nil {
		return "", err
	}
	return "Each run of punctuation is now one dash. Added a test.",
		edit("slug.sh", func(code string) string { return strings.Replace(code, original, firstAttempt, 1) })
}

func review(prompt string) (string, error) {
	verdict := agent.Verdict{
		Verdict: agent.Pass,
		Summary: "It does what the goal asks, with a test.",
		Findings: []agent.Finding{
			{Severity: agent.Note, Path: "slug.sh", Line: 3, Message: "letters outside ASCII are dropped too"},
		},
	}
	if !strings.Contains(prompt, mended) {
		verdict = agent.Verdict{Verdict: agent.Fail, Summary: "It is not done.", Findings: []agent.Finding{
			{Severity: agent.Blocker, Path: "slug.sh", Line: 3, Message: "a dash can remain at either end"},
		}}
	}
	answer, err := json.Marshal(verdict)
	return string(answer), err
}

func edit(path string, change func(string) string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(change(string(content))), 0o644)
}
