package manifest

import (
	"fmt"

	"github.com/landrail/landrail/internal/base/checksum"
)

// maxProblems bounds a report's errors, and also its warnings.
const maxProblems = 1000

// A Problem is one error or warning, at a path such as $.workflows[0].tasks[1].shell.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	// Line is that of a key which cannot be obeyed, and otherwise 0.
	Line int `json:"line,omitempty"`
}

func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("%s: %s (line %d)", p.Path, p.Message, p.Line)
	}
	return p.Path + ": " + p.Message
}

// A Report is the result of validation.
type Report struct {
	OK       bool      `json:"ok"`
	Errors   []Problem `json:"errors"`
	Warnings []Problem `json:"warnings"`
}

// An IdentityCheck says what a provider would refuse, at paths relative to the identity.
type IdentityCheck func(Identity) []Problem

// A checker collects the problems of one document.
type checker struct {
	format
	report         Report
	said           map[Problem]bool
	lenient        bool // an unknown key may be only a warning
	identityChecks []IdentityCheck
	profiles       map[profileKey]*profile
	expanded       int // the bytes of the effective tasks so far

	places map[string][]string // where the format has each key; made on demand
	lines  map[string]int      // of the keys that were reported, by path
}

// Load reads JSON or YAML. The manifest is nil unless the report is OK.
func Load(data []byte, identityChecks ...IdentityCheck) (*Manifest, Report) {
	c := &checker{
		report: Report{Errors: []Problem{}, Warnings: []Problem{}}, identityChecks: identityChecks,
		said: map[Problem]bool{}, profiles: map[profileKey]*profile{},
	}
	m := c.load(data)
	c.report.OK = len(c.report.Errors) == 0
	if !c.report.OK {
		c.findLines(data)
		return nil, c.report
	}
	m.Warnings = c.report.Warnings
	return m, c.report
}

func (c *checker) load(data []byte) *Manifest {
	parsed, err := c.parse(data)
	if err != nil {
		c.fail("$", "%v", err)
		return nil
	}
	m := &Manifest{Version: str(parsed, "version"), Canonical: appendCanonical(nil, parsed)}
	if len(m.Canonical) > MaxSize {
		c.fail("$", "as JSON it is larger than the limit of 1 MiB")
		return nil
	}
	m.Digest = checksum.Of(m.Canonical)
	c.format, c.lenient = newFormat(m.Version), m.Version == flatVersion
	m.document, _ = c.conform(c.manifest, parsed, "$").(node)
	if c.flooded() {
		return nil
	}

	c.readProfiles(m.document)
	ids := map[string]string{}
	for i, workflow := range list(m.document, "workflows") {
		path := index("$.workflows", i)
		c.claim(ids, str(workflow, "id"), path)
		m.Workflows = append(m.Workflows, c.readWorkflow(workflow, path))
	}
	c.checkUnusedIdentities(m.document)
	return m
}

// claim reports an id that something else already has.
func (c *checker) claim(owners map[string]string, id, path string) {
	if first, taken := owners[id]; taken {
		c.fail(path+".id", "%.80q is already the id of %s", id, first)
	} else if id != "" {
		owners[id] = path
	}
}

func (c *checker) fail(path, format string, args ...any) {
	c.say(&c.report.Errors, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) warn(path, format string, args ...any) {
	c.say(&c.report.Warnings, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

// say reports a problem once, however many tasks inherit it.
func (c *checker) say(problems *[]Problem, problem Problem) {
	switch {
	case c.said[problem], len(*problems) > maxProblems:
	case len(*problems) == maxProblems:
		message := fmt.Sprintf("only the first %d problems are listed", maxProblems)
		*problems = append(*problems, Problem{Path: "$", Message: message})
	default:
		c.said[problem] = true
		*problems = append(*problems, problem)
	}
}

// flooded reports whether there are so many errors that looking for more is wasted work.
func (c *checker) flooded() bool { return len(c.report.Errors) > maxProblems }
