// Package eventsample keeps a frozen sample of every field of a decider's events, so that renaming
// a field or changing its type fails a test and not a user's journal.
package eventsample

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/codec"
)

// File has a line for each sample: the event's stored name, a space and its body. Lines are only ever added.
const File = "testdata/events.txt"

// Check requires that each sample in File is read whole, and that each field of each event has a sample.
func Check[Event any](t *testing.T, kinds codec.Kinds[Event]) {
	t.Helper()
	samples, err := os.ReadFile(File)
	if err != nil {
		t.Fatal(err)
	}
	sampled := map[string]string{}
	for line := range strings.Lines(string(samples)) {
		kind, body, _ := strings.Cut(line, " ")
		event, err := kinds.Decode(kind, []byte(body))
		if err != nil {
			t.Errorf("a stored event no longer opens: %v", err)
			continue
		}
		stored, read := fields(kind, []byte(body)), fields(kind, encode(t, event))
		for path, value := range stored {
			if read[path] != value {
				t.Errorf("%s was stored as %s, and is read as %q", path, value, read[path])
			}
		}
		maps.Copy(sampled, stored)
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		example := reflect.New(reflect.TypeOf(kinds[kind])).Elem()
		fill(example, nil)
		body := encode(t, example.Interface())
		for path := range fields(kind, body) {
			if sampled[path] == "" {
				t.Errorf("%s has no sample. Add this line to %s:\n%s %s", path, File, kind, body)
				break
			}
		}
	}
}

func encode(t *testing.T, event any) []byte {
	t.Helper()
	body, err := json.Marshal(event)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

// fields returns the JSON of each value in a body by its path, and an entry for the kind itself.
func fields(kind string, body []byte) map[string]string {
	found := map[string]string{kind: "an event"}
	var visit func(path string, value gjson.Result)
	visit = func(path string, value gjson.Result) {
		if value.Type != gjson.JSON {
			found[path] = value.Raw
			return
		}
		for key, inner := range value.ForEach {
			visit(path+"."+key.String(), inner)
		}
	}
	visit(kind, gjson.ParseBytes(body))
	return found
}

// fill sets every field below value. It stops where a type holds one of the types that lead to it.
func fill(value reflect.Value, outer []reflect.Type) {
	if slices.Contains(outer, value.Type()) {
		return
	}
	outer = append(outer, value.Type())
	if value.Kind() == reflect.Struct && value.Type() != reflect.TypeFor[time.Time]() {
		for _, field := range value.Fields() {
			fill(field, outer)
		}
	} else if value.CanSet() {
		set(value, outer)
	}
}

func set(value reflect.Value, outer []reflect.Type) {
	switch kind := value.Kind(); {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(1, 0).UTC()))
	case value.Type() == reflect.TypeFor[json.RawMessage]():
		value.SetBytes([]byte("1"))
	case kind == reflect.String:
		value.SetString("a")
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(1)
	case value.CanUint():
		value.SetUint(1)
	case value.CanFloat():
		value.SetFloat(1.5)
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), outer)
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), outer)
	case kind == reflect.Map:
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(key, outer)
		fill(element, outer)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	}
}
