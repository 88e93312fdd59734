package egress

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/testenv/cloudstub"
)

func bedrockAnswer() []byte {
	return slices.Concat(
		cloudstub.Frame([]byte(`{"type":"message_start","message":{"usage":{"input_tokens":7,"cache_read_input_tokens":5}}}`)),
		cloudstub.Frame([]byte(`{"type":"content_block_delta","delta":{"usage":{"output_tokens":999}}}`)),
		cloudstub.Frame([]byte(`{"type":"message_delta","usage":{"output_tokens":3}}`)),
	)
}

func countFrames(answer []byte, piece int) Tokens {
	var counted tally
	scanner := frameScanner{found: counted.add}
	for part := range slices.Chunk(answer, piece) {
		scanner.scan(part)
	}
	return counted.tokens()
}

func TestABinaryEventStreamIsCountedHoweverItIsCut(t *testing.T) {
	answer := bedrockAnswer()
	for piece := 1; piece <= len(answer); piece++ {
		if got := countFrames(answer, piece); got != (Tokens{Input: 7, CacheRead: 5, Output: 3}) {
			t.Fatalf("in pieces of %d: %+v", piece, got)
		}
	}
}

func FuzzFrameScanner(f *testing.F) {
	f.Add(bedrockAnswer())
	f.Add(make([]byte, 40))
	f.Fuzz(func(t *testing.T, answer []byte) {
		if whole, cut := countFrames(answer, len(answer)+1), countFrames(answer, 3); whole != cut {
			t.Errorf("%+v whole, and %+v in pieces", whole, cut)
		}
	})
}
