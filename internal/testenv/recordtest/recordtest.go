// Package recordtest helps to pin a stored record, whose field names are its format.
package recordtest

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// Filled returns a T in which no exported field is zero. Each string holds its own path, so no two are equal.
func Filled[T any]() T {
	var value T
	fill(reflect.ValueOf(&value).Elem(), "")
	return value
}

func fill(v reflect.Value, path string) {
	if v.Type() == reflect.TypeFor[time.Time]() {
		v.Set(reflect.ValueOf(time.Unix(1e9, 0).UTC()))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value, path+"."+field.Name)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path+"[]")
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(element, path+"[key]")
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), element)
	case reflect.String:
		v.SetString(path)
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(1)
	}
}

// Describe returns a sorted line for each exported field of record that is not zero, with its path, type and value.
func Describe(record any) string {
	lines := describe(reflect.ValueOf(record), "")
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func describe(v reflect.Value, path string) (lines []string) {
	if v.IsZero() {
		return nil
	}
	if at, ok := v.Interface().(time.Time); ok {
		return []string{fmt.Sprintf("%s time = %s\n", path, at.UTC().Format(time.RFC3339))}
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				lines = append(lines, describe(value, path+"."+field.Name)...)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			lines = append(lines, describe(v.Index(i), path+"[]")...)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			lines = append(lines, describe(value, fmt.Sprintf("%s[%s]", path, key))...)
		}
	default:
		lines = []string{fmt.Sprintf("%s %s = %v\n", path, v.Kind(), v)}
	}
	return lines
}

// Match fails the test unless the file holds the description of record.
func Match(t *testing.T, file string, record any) {
	t.Helper()
	want, err := os.ReadFile(file)
	if got := Describe(record); err != nil || got != string(want) {
		t.Errorf("the record does not match %s (error: %v)\ngot:\n%s\nwant:\n%s", file, err, got, want)
	}
}

// RoundTrip fails the test if a Value or a Record loses a field when it is converted to the other and back.
func RoundTrip[Value, Record any](t *testing.T, toRecord func(Value) Record, toValue func(Record) Value) {
	t.Helper()
	if want := Filled[Value](); !reflect.DeepEqual(toValue(toRecord(want)), want) {
		t.Errorf("a %T changes when it is stored:\n%s", want, Describe(toValue(toRecord(want))))
	}
	if want := Filled[Record](); !reflect.DeepEqual(toRecord(toValue(want)), want) {
		t.Errorf("a %T changes when it is loaded:\n%s", want, Describe(toRecord(toValue(want))))
	}
}
