package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Each value of two manifests is replaced in turn, and another validator reads the schema.
func TestSchemaAgreesWithTheValidator(t *testing.T) {
	var described any
	if schema, err := Schema("manifest"); err != nil || recode(schema, &described) != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("manifest.json", described); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	formats := map[bool]format{true: newFormat(flatVersion), false: newFormat(currentVersion)}
	verdicts := map[bool]int{}
	for _, text := range []string{release(t), flat} {
		var document any
		if err := json.Unmarshal(mustLoad(t, text).Canonical, &document); err != nil {
			t.Fatal(err)
		}
		mutate(document, "$", func(path string, value any) {
			c := checker{said: map[Problem]bool{}, lenient: str(document, "version") == flatVersion}
			c.conform(formats[c.lenient].manifest, document, "$")
			ours, theirs := len(c.report.Errors) == 0, schema.Validate(document)
			verdicts[ours]++
			beyondSchema := value == "a b" && (strings.HasSuffix(path, "condition") || strings.Contains(path, "allowed_hosts"))
			if ours != (theirs == nil) && !beyondSchema {
				t.Errorf("%s = %v: the validator says %v, and the schema %v", path, value, c.report.Errors, theirs)
			}
		})
	}
	if verdicts[true] < 100 || verdicts[false] < 100 {
		t.Errorf("too few of a verdict: %v", verdicts)
	}
	t.Log(verdicts)
}

func mutate(value any, path string, judge func(path string, value any)) {
	replacements := []any{nil, "a b", " ", 0.0, 1.5, true, []any{}, node{}, node{"command": nil}}
	switch value := value.(type) {
	case node:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			kept := value[key]
			for _, value[key] = range replacements {
				judge(child(path, key), value[key])
			}
			value[key] = kept
			mutate(kept, child(path, key), judge)
		}
	case []any:
		for i, kept := range value {
			for _, value[i] = range replacements {
				judge(index(path, i), value[i])
			}
			value[i] = kept
			mutate(kept, index(path, i), judge)
		}
	}
}

// A key that the format accepts and Task lacks would be dropped in silence.
func TestEveryKeyReachesTheTask(t *testing.T) {
	consumed := []string{"$.on_failure", "$.approval.required"}
	var walk func(s shape, typ reflect.Type, path string)
	walk = func(s shape, typ reflect.Type, path string) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if s.kind == "array" {
			s = *s.items
		}
		for key, field := range s.fields {
			all := reflect.VisibleFields(typ)
			i := slices.IndexFunc(all, func(f reflect.StructField) bool { return strings.Split(f.Tag.Get("json"), ",")[0] == key })
			if i >= 0 {
				walk(field, all[i].Type, child(path, key))
			} else if !slices.Contains(consumed, child(path, key)) {
				t.Errorf("%s has no field", child(path, key))
			}
		}
	}
	walk(newFormat(currentVersion).task, reflect.TypeFor[Task](), "$")
}
