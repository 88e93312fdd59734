package modelstub

import "encoding/json"

// The vendors, as indexes into a row of failures.
const (
	anthropic = iota
	openai
	google
)

type failure struct {
	status int
	body   errorBody
}

type (
	errorBody struct {
		Type  string      `json:"type,omitempty"`
		Error errorDetail `json:"error"`
	}
	errorDetail struct {
		Type    string          `json:"type,omitempty"`
		Code    json.RawMessage `json:"code,omitempty"` // OpenAI's is a word, Google's a number
		Status  string          `json:"status,omitempty"`
		Message string          `json:"message"`
		Details []googleDetail  `json:"details,omitempty"`
	}
	googleDetail struct {
		Type       string      `json:"@type"`
		RetryDelay string      `json:"retryDelay,omitempty"`
		Violations []violation `json:"violations,omitempty"`
	}
	violation struct {
		QuotaID string `json:"quotaId"`
	}
)

// failures holds each kind of error in each vendor's shape.
var failures = map[string][3]failure{
	"auth": {
		anthropicError(401, "authentication_error", "invalid x-api-key"),
		openaiError(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
		googleError(401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
	},
	"rate_limit": {
		anthropicError(429, "rate_limit_error", "This request would exceed your organization's rate limit."),
		openaiError(429, "requests", "rate_limit_exceeded", "Rate limit reached. Please try again in 1s."),
		googleError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.",
			googleQuota("GenerateRequestsPerMinutePerProjectPerModel"),
			googleDetail{Type: "type.googleapis.com/google.rpc.RetryInfo", RetryDelay: "1s"}),
	},
	"quota": {
		anthropicError(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
		openaiError(
			429,
			"insufficient_quota",
			"insufficient_quota",
			"You exceeded your current quota, please check your plan and billing details.",
		),
		googleError(
			429,
			"RESOURCE_EXHAUSTED",
			"You exceeded your current quota.",
			googleQuota("GenerateRequestsPerDayPerProjectPerModel"),
		),
	},
	"server": {
		anthropicError(500, "api_error", "Internal server error"),
		openaiError(500, "server_error", "server_error", "The server had an error while processing your request."),
		googleError(500, "INTERNAL", "An internal error has occurred."),
	},
	"overloaded": {
		anthropicError(529, "overloaded_error", "Overloaded"),
		openaiError(503, "server_error", "server_is_overloaded", "The server is overloaded."),
		googleError(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
	},
}

func anthropicError(status int, kind, text string) failure {
	return failure{status: status, body: errorBody{Type: "error", Error: errorDetail{Type: kind, Message: text}}}
}

func openaiError(status int, kind, code, text string) failure {
	return failure{status: status, body: errorBody{Error: errorDetail{Type: kind, Code: encode(code), Message: text}}}
}

func googleError(status int, kind, text string, details ...googleDetail) failure {
	return failure{
		status: status,
		body:   errorBody{Error: errorDetail{Code: encode(status), Status: kind, Message: text, Details: details}},
	}
}

func googleQuota(id string) googleDetail {
	return googleDetail{Type: "type.googleapis.com/google.rpc.QuotaFailure", Violations: []violation{{QuotaID: id}}}
}
