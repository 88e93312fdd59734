package agentcli

import (
	"errors"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/task/manifest"
)

// JSON-RPC's error codes.
const (
	codeParse      = -32700
	codeBadRequest = -32600
	codeNoMethod   = -32601
	codeBadParams  = -32602
	codeInternal   = -32603
	codeRefused    = -32000
)

// agentcli's types of error, which are also its most general codes.
const (
	invalidArgument = "invalid_argument"
	validationError = "validation_error"
	internalError   = "internal_error"
)

// A failure is a response's error.
type failure struct {
	Code    int         `json:"code"`
	Message string      `json:"message"`
	Data    failureData `json:"data"`
}

type failureData struct {
	Code       string              `json:"code"`
	Type       string              `json:"error_type"`
	Next       string              `json:"next,omitempty"`
	Details    []openclaw.Mismatch `json:"details,omitempty"`
	Validation *manifest.Report    `json:"validation,omitempty"`
}

// An invalidManifest is an error with the report behind it.
type invalidManifest struct {
	error
	report manifest.Report
}

func badRequest(message string) *failure {
	return &failure{
		Code:    codeBadRequest,
		Message: message,
		Data:    failureData{Code: invalidArgument, Type: invalidArgument},
	}
}

func badParams(format string, args ...any) error { return fault.New(fault.Usage, format, args...) }

func (s *server) failureOf(err error) *failure {
	if invalid, ok := errors.AsType[invalidManifest](err); ok {
		return &failure{
			Code:    codeBadParams,
			Message: invalid.Error(),
			Data:    failureData{Code: validationError, Type: validationError, Validation: &invalid.report},
		}
	}
	why := fault.From(err)
	f := &failure{
		Code:    codeRefused,
		Message: why.Message,
		Data:    failureData{Code: string(why.Code), Type: validationError, Next: why.Next},
	}
	switch why.Code {
	case fault.Usage, fault.InvalidInput:
		f.Code = codeBadParams
		f.Data.Code = invalidArgument
		f.Data.Type = invalidArgument
	case fault.UnsupportedCapability:
		f.Code, f.Data.Type = codeBadParams, invalidArgument
		if refusal, ok := errors.AsType[*openclaw.Refusal](err); ok {
			f.Data.Details = refusal.Mismatches
		}
	case fault.SchedulerError: // its message says how far the change got
		f.Code, f.Data.Type = codeInternal, internalError
	case fault.Internal:
		s.Log(why)
		return &failure{
			Code:    codeInternal,
			Message: "an internal error, which is on the server's stderr",
			Data:    failureData{Code: internalError, Type: internalError},
		}
	}
	return f
}
