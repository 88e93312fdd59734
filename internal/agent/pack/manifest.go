package pack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

const (
	maxTools       = 64
	defaultTimeout = time.Minute
	maxTimeout     = 30 * time.Minute
)

var (
	// A tool's name must fit a vendor's 64 characters after its prefixes.
	validName = lazyregexp.New(`^[a-z][a-z0-9_-]{0,39}$`)
	errTooNew = errors.New("its version needs a newer landrail")
)

// A Manifest is pack.yaml.
type Manifest struct {
	Version     int    `yaml:"version"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Roles are those that get the pack.
	Roles []agent.Role `yaml:"roles"`
	Tools []Tool       `yaml:"tools"`
}

// A Tool is a command that an agent can have run.
type Tool struct {
	Name        string `yaml:"name" json:"name"`
	Description string `yaml:"description" json:"description"`
	// Run is a shell command, for the pack's folder.
	Run          string        `yaml:"run" json:"run"`
	Capabilities Capabilities  `yaml:"capabilities" json:"capabilities,omitempty"`
	Timeout      time.Duration `yaml:"timeout" json:"-"`
	Input        Schema        `yaml:"input" json:"-"`
}

// A Schema is the JSON Schema of a tool's arguments.
type Schema struct {
	JSON     json.RawMessage
	resolved *jsonschema.Resolved
}

// UnmarshalYAML keeps the schema as JSON.
func (s *Schema) UnmarshalYAML(node *yaml.Node) (err error) {
	var value any
	if err = node.Decode(&value); err == nil {
		s.JSON, err = json.Marshal(value)
	}
	return err
}

func (s *Schema) resolve() (err error) {
	if s.JSON == nil {
		s.JSON = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	var schema jsonschema.Schema
	var keywords map[string]json.RawMessage // a struct would take "Type" too, on which the MCP server panics
	err = cmp.Or(json.Unmarshal(s.JSON, &schema), json.Unmarshal(s.JSON, &keywords))
	if err != nil || string(keywords["type"]) != `"object"` {
		return cmp.Or(err, errors.New("it must be a JSON Schema with `type: object`"))
	}
	// The validator recurses without end on a cycle of references, and the MCP server panics on a misplaced header.
	for _, keyword := range []string{"$ref", "$dynamicRef", "x-mcp-header"} {
		if strings.Contains(string(s.JSON), `"`+keyword+`":`) {
			return fmt.Errorf("%s is not supported", keyword)
		}
	}
	s.resolved, err = schema.Resolve(nil)
	return err
}

// Line refuses arguments that do not fit, and encodes the others anew as one
// line. A tool so reads only what was checked, even if a key came twice.
func (s *Schema) Line(arguments json.RawMessage) ([]byte, error) {
	var checked, exact any
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber() // keeps every digit, but the validator would see a string
	if err := cmp.Or(json.Unmarshal(arguments, &checked), decoder.Decode(&exact)); err != nil {
		return nil, err
	}
	if err := s.resolved.Validate(checked); err != nil {
		return nil, err
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(exact)
	return line.Bytes(), err
}

func parseManifest(text string) (m Manifest, err error) {
	top, err := yamldoc.Parse(text)
	if err != nil || top == nil {
		return m, cmp.Or(err, errors.New("it is empty"))
	}
	switch err := top.Load(&m, yaml.WithKnownFields()); {
	case m.Version > version:
		return m, errTooNew
	case err != nil:
		return m, err
	case m.Version != version:
		return m, fmt.Errorf("it must say `version: %d`", version)
	case len(m.Tools) > maxTools:
		return m, fmt.Errorf("it has more than %d tools", maxTools)
	}
	if len(m.Roles) == 0 {
		m.Roles = agent.Roles()
	}
	for _, role := range m.Roles {
		if !slices.Contains(agent.Roles(), role) {
			return m, fmt.Errorf("%q is not one of the roles %s", role, agent.Roles())
		}
	}
	for i := range m.Tools {
		tool := &m.Tools[i]
		if slices.ContainsFunc(m.Tools[:i], func(t Tool) bool { return t.Name == tool.Name }) {
			return m, fmt.Errorf("two tools are named %q", tool.Name)
		}
		if err := tool.complete(); err != nil {
			return m, fmt.Errorf("tool %q: %w", tool.Name, err)
		}
	}
	return m, checkName(m.Name)
}

// complete checks a tool and fills in its defaults.
func (t *Tool) complete() error {
	t.Timeout = cmp.Or(t.Timeout, defaultTimeout)
	switch {
	case strings.TrimSpace(t.Run) == "" || strings.TrimSpace(t.Description) == "":
		return errors.New("it needs `run` and `description`")
	case t.Timeout < 0 || t.Timeout > maxTimeout:
		return fmt.Errorf("`timeout` must be above 0 and at most %s", maxTimeout)
	}
	if err := t.Input.resolve(); err != nil {
		return fmt.Errorf("`input`: %w", err)
	}
	return cmp.Or(checkName(t.Name), t.Capabilities.check())
}

func checkName(name string) error {
	if !validName().MatchString(name) {
		return fmt.Errorf("the name %q must be a lower-case letter and then up to 39 of a-z, 0-9, _ and -", name)
	}
	return nil
}

// Requested lists what any of the tools asks for.
func (m Manifest) Requested() Capabilities {
	all := Capabilities{}
	for _, tool := range m.Tools {
		all = append(all, tool.Capabilities...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
