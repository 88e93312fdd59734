package identity

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/task/manifest"
)

// unknownKey reports a key that is none of names.
func (c *checker) unknownKey(path, key string, names []string) {
	slices.Sort(names)
	if name := manifest.Nearest(key, names); name != "" {
		c.add(path, "unknown key; did you mean %s?", name)
	} else {
		c.add(path, "unknown key; here this provider takes [%s]", strings.Join(names, ", "))
	}
}

// exactKeys holds the keys within a setting to their exact spelling, since encoding/json takes any letter case.
func (c *checker) exactKeys(path string, data json.RawMessage, kind reflect.Type) {
	if kind == reflect.TypeFor[*input]() {
		kind = reflect.TypeFor[longInput]()
	}
	var object manifest.Object
	if kind.Kind() != reflect.Struct && kind.Kind() != reflect.Map || json.Unmarshal(data, &object) != nil {
		return
	}
	fields := map[string]reflect.Type{}
	if kind.Kind() == reflect.Struct {
		for field := range kind.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields[name] = field.Type
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch {
		case kind.Kind() == reflect.Map:
			c.exactKeys(path+"."+key, object[key], kind.Elem())
		case fields[key] == nil:
			c.unknownKey(path+"."+key, key, slices.Collect(maps.Keys(fields)))
		default:
			c.exactKeys(path+"."+key, object[key], fields[key])
		}
	}
}
