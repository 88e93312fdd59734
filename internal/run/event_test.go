package run

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

// inspectSource visits every node of the package's source, since reflection cannot list types or constants.
func inspectSource(t *testing.T, visit func(ast.Node)) {
	t.Helper()
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
}

func TestEveryEventHasOneStoredName(t *testing.T) {
	var declared, stored []string
	inspectSource(t, func(node ast.Node) {
		if method, ok := node.(*ast.FuncDecl); ok && method.Recv != nil && method.Name.Name == "fold" {
			receiver, ok := method.Recv.List[0].Type.(*ast.Ident)
			if !ok {
				t.Fatal("an event must be a value, but a fold method has a pointer receiver")
			}
			declared = append(declared, receiver.Name)
		}
	})
	for _, event := range storedEvents {
		stored = append(stored, reflect.TypeOf(event).Name())
	}
	slices.Sort(declared)
	slices.Sort(stored)
	if !slices.Equal(declared, stored) {
		t.Errorf("the events are\n%v\nbut storedEvents names\n%v", declared, stored)
	}
}

func TestEveryStepKindHasTraits(t *testing.T) {
	declared := 0
	inspectSource(t, func(node ast.Node) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			if typ, ok := spec.Type.(*ast.Ident); ok && typ.Name == "StepKind" {
				declared += len(spec.Names)
			}
		}
	})
	if declared != len(stepKinds) {
		t.Errorf("there are %d kinds of step, but stepKinds has %d rows", declared, len(stepKinds))
	}
	for kind, traits := range stepKinds {
		if _, saves := traits.endedBy.(Saved); traits.endedBy == nil || saves != traits.edits {
			t.Errorf("%s is ended by %T, and edits is %v", kind, traits.endedBy, traits.edits)
		}
	}
}

func TestOnlyStartedIsAdmittedFirst(t *testing.T) {
	for name, event := range storedEvents {
		_, isStart := event.(Started)
		if err := Admit(State{}, event); (err == nil) != isStart {
			t.Errorf("%s as the first event: %v", name, err)
		}
	}
	if Admit(Apply(State{}, Started{}), Started{}) == nil {
		t.Error("a run can start twice")
	}
}
