package cloud

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/fault"
)

var (
	// storageFields make a model read from the account's buckets, search indexes or caches.
	storageFields = []string{
		"s3Location", "fileData", "file_data", "fileUri", "file_uri", "retrieval", "cachedContent", "cached_content",
	}
	// toolFields hold the schemas, arguments and results of the CLI's tools, where any name is only text.
	toolFields = []string{"input", "input_schema", "args", "response", "functionDeclarations", "responseJsonSchema"}
)

// checkSelfContained refuses a request that would have the model read the account's stored data for the agent.
func checkSelfContained(body []byte) error {
	if !gjson.ValidBytes(body) {
		return fault.New(fault.InvalidInput, "a request to a model must be plain JSON")
	}
	return checkFields(gjson.ParseBytes(body), 0)
}

func checkFields(value gjson.Result, depth int) error {
	const maxDepth = 32 // each level is scanned again
	if depth > maxDepth {
		return fault.New(fault.InvalidInput, "the request is nested too deeply")
	}
	for key, member := range value.ForEach {
		if slices.Contains(storageFields, key.Str) {
			return fault.New(fault.InvalidInput, "a request may not read the account's stored data with %s", key.Str)
		}
		if member.Type == gjson.JSON && !slices.Contains(toolFields, key.Str) {
			if err := checkFields(member, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
