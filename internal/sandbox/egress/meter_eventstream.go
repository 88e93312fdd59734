package egress

import (
	"encoding/binary"
	"encoding/json"
)

// eventStreamType is the media type of AWS's binary event streams, in which Bedrock answers.
const eventStreamType = "application/vnd.amazon.eventstream"

// A frame is a prelude (its whole length, that of its headers, and a checksum), headers, a payload and a checksum.
const (
	framePrelude  = 12
	frameChecksum = 4
	maxFrame      = 32 << 20 // above what the format allows
)

// A frameScanner finds the usage in a binary event stream, where the payload of
// each frame holds one of the model's own events in base64.
type frameScanner struct {
	found   func(object []byte)
	pending []byte
	broken  bool // no later frame can be found
}

func (s *frameScanner) scan(p []byte) {
	if s.broken {
		return
	}
	s.pending = append(s.pending, p...)
	for len(s.pending) >= framePrelude {
		length := int64(binary.BigEndian.Uint32(s.pending))
		start := framePrelude + int64(binary.BigEndian.Uint32(s.pending[4:]))
		if length > maxFrame || start+frameChecksum > length {
			s.broken, s.pending = true, nil
			return
		}
		if int64(len(s.pending)) < length {
			return
		}
		var chunk struct {
			Event []byte `json:"bytes"`
		}
		if json.Unmarshal(s.pending[start:length-frameChecksum], &chunk) == nil {
			event := usageScanner{found: s.found}
			event.scan(chunk.Event)
		}
		s.pending = s.pending[length:]
	}
}
