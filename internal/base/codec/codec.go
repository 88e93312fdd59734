// Package codec turns a decider's events into the journal's names and bodies, and back.
package codec

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/landrail/landrail/internal/base/fault"
)

// Kinds holds an example of each event under its stored name.
type Kinds[Event any] map[string]Event

// Encode returns an event's stored name and body.
func (k Kinds[Event]) Encode(event Event) (kind string, body []byte, err error) {
	for kind, example := range k {
		if reflect.TypeOf(example) == reflect.TypeOf(event) {
			body, err := json.Marshal(event)
			return kind, body, err
		}
	}
	return "", nil, fmt.Errorf("event %T has no stored name", event)
}

// Decode reverses Encode.
func (k Kinds[Event]) Decode(kind string, body []byte) (none Event, err error) {
	example, known := k[kind]
	if !known {
		return none, fault.TooNew("this run has an event (%q) from a newer landrail", kind)
	}
	event := reflect.New(reflect.TypeOf(example))
	if err := json.Unmarshal(body, event.Interface()); err != nil {
		return none, fmt.Errorf("decode %s: %w", kind, err)
	}
	return event.Elem().Interface().(Event), nil
}
