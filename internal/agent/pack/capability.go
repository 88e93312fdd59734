package pack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// The capabilities, of which the last two are prefixes.
const (
	ReadWorkspace  = "workspace:read"
	WriteWorkspace = "workspace:write"
	hostPrefix     = "host:"
	variablePrefix = "env:"
)

// Capabilities are what a tool may do beyond reading its own pack.
type Capabilities []string

var variableName = lazyregexp.New(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (c Capabilities) check() error {
	for _, capability := range c {
		name, isVariable := strings.CutPrefix(capability, variablePrefix)
		known := capability == ReadWorkspace || capability == WriteWorkspace ||
			strings.HasPrefix(capability, hostPrefix) || isVariable && variableName().MatchString(name)
		if !known {
			return fmt.Errorf(
				"%q is no capability; they are %s, %s, host:NAME and env:NAME",
				capability,
				ReadWorkspace,
				WriteWorkspace,
			)
		}
	}
	if c.Has(WriteWorkspace) && !c.Has(ReadWorkspace) {
		return fmt.Errorf("%s needs %s too", WriteWorkspace, ReadWorkspace)
	}
	_, err := egress.New(egress.Config{Hosts: c.Hosts()})
	return err
}

// Has reports whether c holds a capability.
func (c Capabilities) Has(capability string) bool { return slices.Contains(c, capability) }

// Within keeps those that other holds too.
func (c Capabilities) Within(other Capabilities) Capabilities {
	return slices.DeleteFunc(slices.Clone(c), func(capability string) bool { return !other.Has(capability) })
}

// Hosts are those that may be reached.
func (c Capabilities) Hosts() []string { return c.after(hostPrefix) }

// Variables are those that are passed from the user's environment.
func (c Capabilities) Variables() []string { return c.after(variablePrefix) }

func (c Capabilities) after(prefix string) (values []string) {
	for _, capability := range c {
		if value, found := strings.CutPrefix(capability, prefix); found {
			values = append(values, value)
		}
	}
	return values
}
