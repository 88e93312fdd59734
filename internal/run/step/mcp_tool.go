package step

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/landrail/landrail/internal/agent/mcpclient"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

const (
	// maxMCPArguments bounds what a person may be asked to read.
	maxMCPArguments = 256 << 10
	// maxRecordedArguments bounds what the journal keeps of a call's arguments.
	maxRecordedArguments = 1 << 10
)

// A serverTool is a tool of one of the user's MCP servers, as one call's agent has it.
type serverTool struct {
	mcpclient.Tool
	servers    *callServers
	connection *mcpclient.Connection
	listed     bool
}

func (t serverTool) label() string { return t.connection.Name + "." + t.Name }

// call decides on a call, records it, and only then sends it.
func (t serverTool) call(ctx context.Context, given json.RawMessage) (string, error) {
	keeper := t.servers.keeper
	arguments, err := canonicalJSON(given)
	if err != nil {
		return "", err
	}
	decision, refusal := t.decide(ctx, arguments)
	if err := t.record(decision, arguments); err != nil {
		return "", fmt.Errorf("the call was not made, because it could not be recorded: %w", err)
	}
	if refusal != nil {
		return "", refusal
	}
	text, err := t.connection.Call(ctx, t.Name, json.RawMessage(arguments))
	answered := run.MCPAnswered{Result: run.MCPOK}
	if err != nil {
		answered.Result = run.MCPFailed
		keeper.activity(fmt.Sprintf("mcp %s failed: %s", t.label(), keeper.subject(err.Error())))
	} else {
		keeper.activity(fmt.Sprintf("mcp %s answered: %s", t.label(), keeper.subject(text)))
	}
	if !errors.Is(err, mcpclient.ErrNoAnswer) {
		// The agent must still learn that the tool acted. If the journal stays unwritable, the step's end reports it.
		_ = keeper.record(answered)
	}
	return text, err
}

// decide returns an error for the agent if the call may not be sent.
func (t serverTool) decide(ctx context.Context, arguments string) (run.MCPDecision, error) {
	keeper := t.servers.keeper
	switch {
	case len(arguments) > maxMCPArguments:
		return run.MCPRefused, fmt.Errorf("the arguments are longer than %d KiB", maxMCPArguments>>10)
	case keeper.deps.Secrets.String(arguments) != arguments:
		return run.MCPRefused, errors.New("the arguments hold a secret, which may not leave the sandbox")
	case t.ReadOnly:
		return run.MCPReadOnly, nil
	case t.listed:
		return run.MCPListed, nil
	case keeper.state.Terms.Posture == config.Posture{Permissions: config.Full, Approval: config.Yolo}:
		return run.MCPYolo, nil
	case keeper.deps.Redactor.String(arguments) != arguments:
		return run.MCPRefused, errors.New("the arguments hold withheld text, so the person cannot be shown them")
	}
	var exact bytes.Buffer
	_ = json.Indent(&exact, []byte(arguments), "", "  ") // they were just encoded
	action := runner.Action{Title: "the MCP tool " + t.label() + ", outside the sandbox", Exact: exact.String()}
	if keeper.permit(ctx, action) {
		return run.MCPAllowed, nil
	}
	return run.MCPDenied, errors.New("the person did not allow this call; go on without it")
}

// record writes a call to the journal and the log.
func (t serverTool) record(decision run.MCPDecision, arguments string) error {
	keeper := t.servers.keeper
	arguments = keeper.deps.Redactor.String(arguments)
	call := run.MCPCall{
		Agent: keeper.state.Pending.Agent, Role: keeper.state.Pending.Role(),
		Server: t.connection.Name, Tool: t.Name, Decision: decision,
	}
	if !keeper.state.Terms.Sealed {
		call.Arguments = shortened(arguments, maxRecordedArguments)
	}
	if err := keeper.record(run.MCPCalled{Call: call}); err != nil {
		return err
	}
	keeper.activity(fmt.Sprintf("mcp %s (%s) %s", t.label(), decision, shortened(arguments, maxMCPArguments)))
	return nil
}

func shortened(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// canonicalJSON spells a value so that what a person reads is what a server gets: no key is
// repeated, no escape hides a visible character, and every invisible character is an escape.
func canonicalJSON(data []byte) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	var encoded, visible strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	for _, r := range strings.TrimSpace(encoded.String()) {
		if unicode.IsPrint(r) &&
			!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			visible.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&visible, `\u%04x`, unit)
		}
	}
	return visible.String(), nil
}
