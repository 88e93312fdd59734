package run

import (
	"reflect"
	"regexp"
	"testing"
)

// Random runs leave some fields empty, so this fills every field of every kind of event.
func TestMapTreesMissesNoField(t *testing.T) {
	namesATree := regexp.MustCompile(`(Tree|Trees\.|\.From|\.Batch\.Base|\.Edits\.(Old|New)Tests\w*)$`)
	met := 0
	for kind, example := range storedEvents {
		event := reflect.New(reflect.TypeOf(example)).Elem()
		eachString(event, kind, func(path string, field reflect.Value) {
			if path != "run.landing.Commit" { // with one, From is a commit too
				field.SetString("before")
			}
		})
		mapped := reflect.New(event.Type()).Elem()
		result, _ := MapTrees(event.Interface().(Event), func(string) (string, error) { return "after", nil })
		mapped.Set(reflect.ValueOf(result))
		eachString(mapped, kind, func(path string, field reflect.Value) {
			isTree := namesATree.MatchString(path) && path != "run.undo.From" // which is a commit
			if changed := field.String() == "after"; changed != isTree {
				t.Errorf("%s: mapped is %v", path, changed)
			} else if changed {
				met++
			}
		})
		eachString(event, kind, func(path string, field reflect.Value) {
			if field.String() == "after" {
				t.Errorf("%s changed in the original", path)
			}
		})
	}
	if met < 20 {
		t.Errorf("met only %d trees", met)
	}
}

// eachString visits the strings in value, and gives it whatever pointers and elements lead to more.
func eachString(value reflect.Value, path string, visit func(path string, field reflect.Value)) {
	if !value.CanSet() {
		return
	}
	switch value.Kind() {
	case reflect.String:
		visit(path, value)
	case reflect.Pointer:
		if value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		eachString(value.Elem(), path, visit)
	case reflect.Slice:
		if value.Len() == 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		eachString(value.Index(0), path+".", visit)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			eachString(inner, path+"."+field.Name, visit)
		}
	}
}
