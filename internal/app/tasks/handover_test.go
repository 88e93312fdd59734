package tasks

import (
	"reflect"
	"testing"

	"github.com/landrail/landrail/internal/task/execute"
)

func TestFrozenHandoverIsRead(t *testing.T) {
	want := &execute.Handover{ExitCode: new(3), Stdout: "copying\n", Stderr: "disk full\n", Verify: "no archive\n"}
	if file, err := readHandover("testdata/output-v1.json"); err != nil || !reflect.DeepEqual(file.Plain, want) {
		t.Errorf("got %+v, %v; want %+v", file.Plain, err, want)
	}
}
