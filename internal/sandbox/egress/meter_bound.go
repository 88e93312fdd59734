package egress

import (
	"slices"

	"github.com/tidwall/gjson"
)

// What we take a model to read and to write at most, where a request does not
// limit it. No model of the supported providers is known to exceed these.
const (
	maxInputTokens  = 2 << 20
	maxOutputTokens = 512 << 10
)

// outputLimits are the APIs' fields for the most tokens that an answer may have.
var outputLimits = []string{
	"max_tokens",
	"max_output_tokens",
	"max_completion_tokens",
	"generationConfig.maxOutputTokens",
}

var (
	// referenceFields and referenceTypes bring in input whose size a request's bytes do not show.
	referenceFields = []string{
		"previous_response_id",
		"conversation",
		"cachedContent",
		"cached_content",
		"inlineData",
		"inline_data",
		"fileData",
		"file_data",
	}
	referenceTypes = []string{
		"image",
		"image_url",
		"input_image",
		"document",
		"file",
		"input_file",
		"input_audio",
		"item_reference",
		"compaction",
	}
	// clientTools are the types of tool that the client runs. With any other, the vendor adds input of its own.
	clientTools = []string{"", "function", "custom", "namespace", "local_shell", "tool_search"}
)

// A bound is the most tokens that a request can be billed for.
type bound struct {
	// bytes is the size of a request that holds all its input as text, and otherwise 0. A token is at least a byte.
	bytes  int64
	output int64
}

func boundOf(body []byte) bound {
	b := bound{output: maxOutputTokens}
	if !gjson.ValidBytes(body) {
		return b
	}
	request := gjson.ParseBytes(body)
	var limit int64
	for _, field := range outputLimits {
		limit = max(limit, request.Get(field).Int())
	}
	if limit > 0 {
		b.output = min(limit, maxOutputTokens)
	}
	answers := max(1, request.Get("n").Int(), request.Get("generationConfig.candidateCount").Int())
	b.output *= min(answers, 1<<10)
	if !hasHostedTool(request) && !refersOutside(request, 0) {
		b.bytes = int64(len(body))
	}
	return b
}

func hasHostedTool(request gjson.Result) bool {
	if request.Get("mcp_servers").Exists() || request.Get("plugins").Exists() || request.Get("prompt").Exists() {
		return true
	}
	return slices.ContainsFunc(request.Get("tools").Array(), func(tool gjson.Result) bool {
		kind := tool.Get("type").Str
		declared := kind != "" || tool.Get("name").Exists() || tool.Get("functionDeclarations").Exists()
		return !declared || !slices.Contains(clientTools, kind)
	})
}

func refersOutside(value gjson.Result, depth int) bool {
	const maxDepth = 32 // each level is scanned again
	for key, member := range value.ForEach {
		switch {
		case slices.Contains(referenceFields, key.Str) && member.Type != gjson.Null,
			key.Str == "type" && slices.Contains(referenceTypes, member.Str),
			member.Type == gjson.JSON && (depth == maxDepth || refersOutside(member, depth+1)):
			return true
		}
	}
	return false
}

// maxCost is the most that the request can cost. Its size limits its input only if bySize.
func (b bound) maxCost(cost func(Tokens) float64, bySize bool) float64 {
	input := int64(maxInputTokens)
	if bySize && b.bytes > 0 {
		input = b.bytes
	}
	return max(cost(Tokens{LongCacheWrite: input, Output: b.output}), cost(Tokens{CacheRead: input, Output: b.output}))
}

// holds reports whether an answer's count kept to the request's size and to its limit on output.
func (b bound) holds(t Tokens) (input, output bool) {
	return t.Input+t.CacheRead+t.CacheWrite+t.LongCacheWrite <= b.bytes, t.Output <= b.output
}
