package adapter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/agent"
)

// maxUnread bounds the frames that wait for an agent to read them.
const maxUnread = 64

// setModel predates configuration options, and is all that Gemini CLI offers.
const setModel = "session/set_model"

// A frame is one JSON-RPC message.
type frame struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id,omitempty"`
	Method  string            `json:"method,omitempty"`
	Params  json.RawMessage   `json:"params,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

// An acpClient takes an agent through one turn of one session. It uses the
// SDK's messages but not its connection, which hangs up on a burst of updates
// and prints what it cannot parse, unredacted.
type acpClient struct {
	acpTurn
	ctx     context.Context
	request Request
	permit  func(context.Context, Action) bool
	unread  chan []byte
	hangUp  context.CancelFunc
	held    chan struct{} // a token for each permission request that waits

	sent    int    // our requests so far; the latest is the only one open
	method  string // of that request
	session sdk.SessionId
	model   string
	over    bool
	failure *agent.Failure
}

func (c *acpClient) Talk(ctx context.Context, r Request, permit func(context.Context, Action) bool) io.Reader {
	c.ctx, c.hangUp = context.WithCancel(ctx)
	c.request, c.permit = r, permit
	c.unread, c.held = make(chan []byte, maxUnread), make(chan struct{}, maxHeld)
	stdin, feed := io.Pipe()
	context.AfterFunc(c.ctx, func() { feed.Close() })
	go func() {
		for {
			select {
			case line := <-c.unread:
				_, _ = feed.Write(line) // fails only once we have hung up
			case <-c.ctx.Done():
				return
			}
		}
	}()
	// With no capabilities, the agent uses its own files and shell, in its sandbox.
	c.call(sdk.AgentMethodInitialize, encoded(sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber}))
	return stdin
}

func (c *acpClient) Overflow() {
	c.fail("the agent sent a frame over %d MiB", MaxFrame>>20)
}

func (c *acpClient) Line(line []byte) bool {
	var f frame
	// Some agents print their logs between frames.
	if c.over || json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), &f) != nil || f.Version != "2.0" {
		return c.over
	}
	switch {
	case f.Method == sdk.ClientMethodSessionUpdate:
		c.update(f.Params)
	case f.ID == nil:
	case f.Method == sdk.ClientMethodSessionRequestPermission:
		c.decide(f)
	case f.Method != "":
		c.send(frame{ID: f.ID, Error: sdk.NewMethodNotFound(f.Method)})
	case string(f.ID) != strconv.Itoa(c.sent):
	case f.Error != nil:
		c.end(refusal(f.Error, time.Now()))
	default:
		if err := c.advance(f.Result); err != nil {
			c.fail("the agent's answer to %s: %v", c.method, err)
		}
	}
	return c.over
}

// advance takes the result of our open request, and makes the next.
func (c *acpClient) advance(result json.RawMessage) error {
	switch c.method {
	case sdk.AgentMethodInitialize:
		var agent sdk.InitializeResponse
		if err := json.Unmarshal(result, &agent); err != nil {
			return err
		}
		if agent.ProtocolVersion != sdk.ProtocolVersionNumber {
			return fmt.Errorf(
				"it speaks version %d of ACP, and landrail version %d",
				agent.ProtocolVersion,
				sdk.ProtocolVersionNumber,
			)
		}
		c.call(
			sdk.AgentMethodSessionNew,
			encoded(sdk.NewSessionRequest{Cwd: c.request.Dir, McpServers: []sdk.McpServer{}}),
		)
	case sdk.AgentMethodSessionNew:
		return c.chooseModel(result)
	case sdk.AgentMethodSessionPrompt:
		var turn sdk.PromptResponse
		if err := json.Unmarshal(result, &turn); err != nil {
			return err
		}
		c.end(stopped(turn.StopReason))
	default:
		c.prompt()
	}
	return nil
}

func (c *acpClient) chooseModel(result json.RawMessage) error {
	var session sdk.NewSessionResponse
	if err := json.Unmarshal(result, &session); err != nil {
		return err
	}
	c.session, c.model = session.SessionId, gjson.GetBytes(result, "models.currentModelId").String()
	var option *sdk.SessionConfigOptionSelect
	for _, o := range session.ConfigOptions {
		if o.Select != nil && o.Select.Category != nil && *o.Select.Category == sdk.SessionConfigOptionCategoryModel {
			option, c.model = o.Select, string(o.Select.CurrentValue)
		}
	}
	wanted := cmp.Or(c.request.Profile.Model, c.model)
	switch {
	case wanted == c.model || mentions(c.request.Profile, modelMark):
		c.prompt()
	case option != nil:
		c.call(sdk.AgentMethodSessionSetConfigOption, encoded(sdk.SetSessionConfigOptionValueId{
			SessionId: c.session, ConfigId: option.Id, Value: sdk.SessionConfigValueId(wanted),
		}))
	case c.model != "":
		c.call(setModel, encoded(struct {
			Session sdk.SessionId `json:"sessionId"`
			Model   string        `json:"modelId"`
		}{Session: c.session, Model: wanted}))
	default:
		return fmt.Errorf(
			"it offers no choice of model; remove `model` from its profile, or pass %s in `args`",
			modelMark,
		)
	}
	c.model = wanted
	return nil
}

func (c *acpClient) prompt() {
	c.call(
		sdk.AgentMethodSessionPrompt,
		encoded(sdk.PromptRequest{SessionId: c.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(c.request.Prompt)}}),
	)
}

func (c *acpClient) call(method string, params json.RawMessage) {
	c.sent, c.method = c.sent+1, method
	c.send(frame{ID: encoded(c.sent), Method: method, Params: params})
}

// send never blocks, since the agent may write without reading.
func (c *acpClient) send(f frame) {
	select {
	case c.unread <- f.line():
	default:
		c.fail("the agent does not read the answers to its requests")
	}
}

func (f frame) line() []byte {
	f.Version = "2.0"
	return append(encoded(f), '\n')
}

func (c *acpClient) fail(format string, args ...any) {
	c.end(&agent.Failure{Class: agent.Other, Message: fmt.Sprintf(format, args...)})
}

// end closes the agent's stdin, on which it exits.
func (c *acpClient) end(failure *agent.Failure) {
	if !c.over {
		c.over, c.failure = true, failure
		c.endMessage()
		c.hangUp()
	}
}

func (c *acpClient) Report(exit Exit) Report {
	report := Report{
		Answer:   c.answer,
		Failure:  c.failure,
		Warnings: c.warnings,
		Usage:    agent.Usage{CostUSD: c.cost},
		Model:    c.model,
	}
	if !c.over {
		report.Failure = unfinished(exit, "")
	}
	return report
}

// refusal classifies an error that answers a request of ours. Gemini CLI gives
// the vendor's HTTP status as the code, and other agents give only words.
func refusal(e *sdk.RequestError, now time.Time) *agent.Failure {
	failure := classify(string(bytes.TrimSpace(fmt.Appendf(nil, "code %d: %s %s", e.Code, e.Message, e.Data))), now)
	if e.Code == sdk.NewAuthRequired(nil).Code && failure.Class == agent.Other {
		failure.Class = agent.Auth
	}
	return failure
}

func stopped(reason sdk.StopReason) *agent.Failure {
	message := fmt.Sprintf("the agent stopped early (%s)", reason)
	switch reason {
	case sdk.StopReasonEndTurn:
		return nil
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		return &agent.Failure{Class: agent.TurnLimit, Message: message}
	}
	return &agent.Failure{Class: agent.Other, Message: message}
}

func encoded[T any](message T) json.RawMessage {
	data, _ := json.Marshal(message) // ours hold only text, integers and JSON that was parsed
	return data
}
