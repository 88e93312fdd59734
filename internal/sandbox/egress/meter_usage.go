package egress

import "encoding/json"

// Tokens counts tokens by how they are billed. No token is in two fields.
type Tokens struct {
	Input          int64
	CacheRead      int64
	CacheWrite     int64
	LongCacheWrite int64 // kept for an hour
	Output         int64 // with the thinking
}

func (t Tokens) plus(u Tokens, times int64) Tokens {
	return Tokens{
		Input:          t.Input + times*u.Input,
		CacheRead:      t.CacheRead + times*u.CacheRead,
		CacheWrite:     t.CacheWrite + times*u.CacheWrite,
		LongCacheWrite: t.LongCacheWrite + times*u.LongCacheWrite,
		Output:         t.Output + times*u.Output,
	}
}

// A count cannot be negative, nor large enough to overflow a sum.
type count = uint32

// wireUsage is the union of the APIs' usage objects.
type wireUsage struct {
	// Anthropic's Input leaves out the cache; that of OpenAI's Responses includes it.
	Input  count `json:"input_tokens"`
	Output count `json:"output_tokens"`

	// Anthropic.
	CacheRead  count `json:"cache_read_input_tokens"`
	CacheWrite count `json:"cache_creation_input_tokens"`
	Lifetimes  struct {
		Hour count `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`

	// OpenAI.
	Prompt        count        `json:"prompt_tokens"`
	Completion    count        `json:"completion_tokens"`
	Total         count        `json:"total_tokens"`
	InputDetails  cacheDetails `json:"input_tokens_details"`
	PromptDetails cacheDetails `json:"prompt_tokens_details"`

	// Gemini.
	GeminiPrompt count `json:"promptTokenCount"` // with the cached ones
	GeminiCached count `json:"cachedContentTokenCount"`
	ToolPrompt   count `json:"toolUsePromptTokenCount"`
	Candidates   count `json:"candidatesTokenCount"`
	Thoughts     count `json:"thoughtsTokenCount"`
}

type cacheDetails struct {
	Read  count `json:"cached_tokens"`
	Write count `json:"cache_write_tokens"`
}

// A tally is what one answer has reported. Every API's reports are running
// totals, of which a later one may leave fields out, so each keeps its highest.
type tally struct {
	input, read, write, long, output int64 // input has the cache's tokens too
	uncached                         int64 // as Anthropic reports it
}

func (t *tally) add(object []byte) {
	var u wireUsage
	_ = json.Unmarshal(object, &u) // a field that is not a count stays 0; the others are still read
	raise := func(total *int64, reports ...count) {
		for _, n := range reports {
			*total = max(*total, int64(n))
		}
	}
	raise(&t.read, u.CacheRead, u.InputDetails.Read, u.PromptDetails.Read, u.GeminiCached)
	raise(&t.write, u.CacheWrite, u.Lifetimes.Hour, u.InputDetails.Write, u.PromptDetails.Write)
	raise(&t.long, u.Lifetimes.Hour)
	raise(&t.output, u.Output, u.Completion)
	t.output = max(t.output, int64(u.Candidates)+int64(u.Thoughts))
	t.input = max(t.input, int64(u.Prompt), int64(u.GeminiPrompt)+int64(u.ToolPrompt))
	if u.InputDetails == (cacheDetails{}) {
		raise(&t.uncached, u.Input)
	} else {
		raise(&t.input, u.Input)
	}
	if u.Prompt > 0 { // some servers of chat completions have the thinking in the total alone
		t.output = max(t.output, int64(u.Total)-int64(u.Prompt))
	}
}

func (t *tally) tokens() Tokens {
	return Tokens{
		Input:          max(t.uncached, t.input-t.read-t.write),
		CacheRead:      t.read,
		CacheWrite:     t.write - t.long,
		LongCacheWrite: t.long,
		Output:         t.output,
	}
}
