package cloudstub

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// ListedModel is the one inference profile that Bedrock lists.
const ListedModel = "global.anthropic.claude-haiku-4-5-20251001-v1:0"

// Bedrock admits requests that keys signed, or that bring apiKey if that is not empty.
func Bedrock(keys AWSKeys, apiKey string, model http.Handler) *Front {
	return &Front{
		refusal: http.StatusForbidden,
		serve: func(w http.ResponseWriter, r *http.Request, body []byte) error {
			if apiKey == "" || r.Header.Get("Authorization") != "Bearer "+apiKey {
				if err := keys.Verify(r, body, "bedrock", time.Now()); err != nil {
					return err
				}
			}
			if r.Method == http.MethodGet && r.RequestURI == "/inference-profiles?type=SYSTEM_DEFINED" {
				w.Header().Set("Content-Type", "application/json")
				_, err := fmt.Fprintf(w, `{"inferenceProfileSummaries":[{"inferenceProfileId":%q}]}`, ListedModel)
				return err
			}
			parts := strings.Split(r.URL.EscapedPath(), "/")
			if r.Method != http.MethodPost || len(parts) != 4 || parts[1] != "model" ||
				parts[3] != "invoke" && parts[3] != "invoke-with-response-stream" {
				return errors.New("not an operation on a model")
			}
			stream := parts[3] != "invoke"
			body, ok := messagesBody(body, "bedrock-2023-05-31", parts[2], stream)
			if !ok {
				return errors.New("malformed input request")
			}
			answer := httptest.NewRecorder()
			model.ServeHTTP(answer, passed(r, "/v1/messages", body))
			if !stream || answer.Code != http.StatusOK {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(answer.Code)
				_, err := answer.Body.WriteTo(w)
				return err
			}
			w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
			for line := range strings.Lines(answer.Body.String()) {
				if event, isData := strings.CutPrefix(strings.TrimSpace(line), "data: "); isData {
					_, _ = w.Write(Frame([]byte(event)))
				}
			}
			return nil
		},
	}
}

// Frame wraps one of a model's events as a chunk of AWS's binary event stream.
func Frame(event []byte) []byte {
	const stringType, overhead = 7, 16
	var headers []byte
	for _, header := range [][2]string{
		{":event-type", "chunk"}, {":content-type", "application/json"}, {":message-type", "event"},
	} {
		headers = append(append(headers, byte(len(header[0]))), header[0]...)
		headers = binary.BigEndian.AppendUint16(append(headers, stringType), uint16(len(header[1])))
		headers = append(headers, header[1]...)
	}
	payload, _ := json.Marshal(map[string][]byte{"bytes": event})
	frame := binary.BigEndian.AppendUint32(nil, uint32(overhead+len(headers)+len(payload)))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
	frame = append(append(frame, headers...), payload...)
	return binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
}
