package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/landrail/landrail/internal/agent"
)

// wrongSlug is what the first attempt makes of the new test's title. Every test runner prints it.
const wrongSlug = "ready-set-go-"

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
	p, _, err := currentProject()
	if err != nil {
		return "", err
	}
	if strings.Contains(prompt, wrongSlug) {
		return "Each run of punctuation is now one dash, with none left at either end. Added a test.",
			edit(p.source, func(code string) string { return strings.Replace(code, p.attempt, p.fix, 1) })
	}
	if err := edit(p.tests, func(tests string) string { return tests + p.newTest }); err != nil {
		return "", err
	}
	return "Each run of punctuation is now one dash. Added a test.",
		edit(p.source, func(code string) string { return strings.Replace(code, p.original, p.attempt, 1) })
}

func review(prompt string) (string, error) {
	p, code, err := currentProject()
	if err != nil {
		return "", err
	}
	before, _, _ := strings.Cut(code, "[^a-z0-9]")
	finding := agent.Finding{
		Severity: agent.Note,
		Path:     p.source,
		Line:     strings.Count(before, "\n") + 1,
		Message:  "letters outside ASCII are dropped too",
	}
	verdict := agent.Verdict{Verdict: agent.Pass, Summary: "It does what the goal asks, with a test."}
	if !strings.Contains(prompt, p.fix) {
		finding.Severity, finding.Message = agent.Blocker, "a dash can remain at either end"
		verdict = agent.Verdict{Verdict: agent.Fail, Summary: "It is not done."}
	}
	verdict.Findings = []agent.Finding{finding}
	answer, err := json.Marshal(verdict)
	return string(answer), err
}

// currentProject returns the project in the working folder, and the text of its source file.
func currentProject() (project, string, error) {
	for _, p := range projects {
		if code, err := os.ReadFile(p.source); err == nil {
			return p, string(code), nil
		}
	}
	return project{}, "", errors.New("the demo's agent works only in the demo's repository")
}

func edit(path string, change func(string) string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(change(string(content))), 0o644)
}
