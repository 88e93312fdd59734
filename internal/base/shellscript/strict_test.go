package shellscript_test

import (
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/shellscript"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line, parsed later, overrides this

// shells are the programs that /bin/sh is on the systems that we run on.
func shells() [][]string {
	all := [][]string{{"/bin/sh"}}
	if bash, err := exec.LookPath("bash"); err == nil {
		all = append(all, []string{bash, "--posix"})
	}
	return all
}

func run(t rapid.TB, sh []string, dir, text string) (status int, stdout string) {
	command := exec.Command(sh[0], append(sh[1:], "-c", text)...)
	command.Dir = dir
	out, err := command.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exit.ExitCode(), string(out)
	} else if err != nil {
		t.Fatal(err)
	}
	return 0, string(out)
}

func strict(t rapid.TB, text string) string {
	rewritten, err := shellscript.Strict(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return rewritten
}

func TestAFailureAnywhereFailsTheText(t *testing.T) {
	for want, texts := range map[int][]string{
		1: {
			"false; true", "false\ntrue", "\uFEFFtrue\r\nfalse\r\ntrue\r\n", "false # why\ntrue", "false; exit 0",
			"false && true\ntrue", "true && false; true", "test -f missing && echo ok; true", "false || false; true",
			"! true\ntrue", "! echo bad | grep -q bad; true", "echo 'step #1'; false; true",
			"(false; true)", "{ false; true; }", "{ false; true; } && true", "(false; true) && true", "true && { false; true; }",
			"(false; true) || exit 1", "{ false; true; } || exit 1", "false | cat || exit 1",
			"f() { false; true; }; f", "f() { false; true; }; f && true", "f() { false; true; }; f || exit 1",
			"f() ( false; true ); f || true; f; true", "g() { false; true; }; f() { g; true; }; f",
			"for x in false true; do $x; done", "for x in false true; do $x; done || exit 1",
			"echo a | while read -r x; do false; true; done", "if true; then false; true; fi", "if false; then :; else false; fi; true",
			"case a in a) false; true;; esac", "for i in 1 2; do false && break; done; true",
			"false | cat", "true | false | cat", "false|cat", "false \\\n| cat", "false\\\n | cat", "false |\ncat", "{ false | cat; } | cat",
			"{ false; true; } | cat", "exit 1 | cat", "exec false | cat", "set -e; false | cat", "IFS=1; false | cat",
			"exec 9>/dev/null 8>&9; false | cat", "if false | tee log; then :; else exit 1; fi", "if ! false | cat; then exit 1; fi",
			"x=$(false); true", "x=$(false; true)", "x=$(false | cat)", "x=`false | cat`", "x=$(false) y=$(true)",
			"export x=$(false)", "echo $(false)", "echo \"`false`\"", "set -e; echo $(false)", "(echo $(false))", "echo $(false) | cat",
			"for x in $(false); do :; done", "test -z \"$(exit 2)\"", "test -z \"$(sh -c 'exit 2' | grep x)\"",
			"test -z \"$(false; echo found)\"", "cat <<EOF\n$(false)\nEOF",
			"test -z \"$(false)\"", "if false | sort; then :; else exit 1; fi", "if ! false | sed s/a/b/; then exit 1; fi",
			"false & wait", "false & true & wait; true", "false & p=$!; wait $p; true", "{ false; true; } & wait", "false | cat & wait",
			"false & a=$!; true & wait $a $!", "false &> log", "false &>>log; true",
			"cat <<EOF | grep -q b\na\nEOF\ntrue", "grep -q b <<-EOF | cat\n\ta\n\tEOF\ntrue", "grep -q b <<'EOF'\na\nEOF\ntrue",
			"set +e; false; set -e; false; true", "(set +e); false; true", "trap 'echo bye' EXIT; false; true",
			"false; echo $?", "false; s=$?; echo $s", "false | cat; s=$?; true; exit $s",
			"! { echo bad; false; } | grep -q bad", "if { echo bad; false; } | grep -q bad; then exit 1; fi",
			"{ echo bad; false; } | grep -q bad && exit 1; true", "{ echo bad; false; } | grep -q bad; [ $? != 0 ]",
			"f() { { echo bad; false; } | grep -q bad; }; ! f",
		},
		3:   {"exit 3; true", "(exit 3); true", "(exit 3) | cat", "f() { return 3; }; f; true"},
		126: {"/dev/null; true", "/dev/null | cat"},
		127: {"no-such-program; true", "no-such-program | grep x", "yes | no-such-program", "test -z \"$(no-such-program)\""},
		141: {"true | (exit 141)"},
	} {
		for _, text := range texts {
			for _, sh := range shells() {
				const signalled = -1 // as bash is after a failed substitution
				if got, _ := run(t, sh, t.TempDir(), strict(t, text)); got != want && got != signalled {
					t.Errorf("%s: %q exits %d, want %d\n%s", sh[0], text, got, want, strict(t, text))
				}
			}
		}
	}
}

func TestATextThatHandlesItsFailuresKeepsItsMeaning(t *testing.T) {
	for _, text := range []string{
		"", "# nothing", "yes | head -1", "yes | cat | grep -q y; echo a", "{ yes | cat; } | head -1", "x=$(yes | head -1); echo $x",
		"while :; do echo y; done | head -1", "set -eu; yes | head -1; echo a",
		"false || echo a; echo b", "false && echo a || echo b", "{ echo a; false; } || echo b; echo c", "{ false || true; } | cat",
		"if false; then echo a; fi; echo b", "if false; true; then echo a; fi", "until true; do :; done; echo a",
		"! false; echo a", "! echo a | grep -q b; echo c", "! false | grep -q b", "f() { false; echo a; }; if f; then echo b; fi",
		"set +e; false; echo $?", "set +o errexit\nfalse\necho $(false) a", "exit 0; false",
		"false; [ $? = 1 ]", "false; s=$?; echo a; test $s -eq 1", "false\nif [ $? -ne 0 ]; then echo a; fi", "false; case $? in 1) echo a;; esac",
		"false && exit 1; echo a", "for x in a b; do false && { echo $x; exit 1; }; done; echo c", "false && exit 0; echo a",
		"for x in false true; do $x && break; echo again; done; echo a", "[ -f env ] && . ./env; echo a", "false && bad=1; [ -z \"$bad\" ]",
		"test -z \"$(echo a | grep b)\"", "[ \"$(grep -c a /dev/null)\" = 0 ]", "echo $(false) || true", "x=$(false; echo a) || true; echo $x",
		"x=1\ncd /\nf() { y=2; }\nf\necho $x $y $PWD", "set -- a b; echo $2 | cat; shift; echo $1", "false || echo $? | cat",
		"trap 'false; echo bye' EXIT; echo a", "f() { false; echo bye; }; trap f EXIT; echo a",
		"cat <<EOF | tr a b\na; $(echo a | cat) | #\nEOF\necho c", "cat <<A; cat <<B\na\nA\nb\nB\necho c", "x=$(cat <<EOF | cat\na\nEOF\n); echo $x",
		"echo `echo \\`echo a | cat\\``; echo é | cat; echo 'a;b' \"c|d\"", "echo $( (echo a) ) $((1 + 2)) $(echo b # c\n)",
		"exec 3>&1; { echo a >&3; } | cat", ">f echo a | cat; cat f", "echo a | { read -r x; echo $x; }", "echo a 2>&1 | cat >&2",
		"sleep 60 >/dev/null & kill $!; wait; echo a", "false & wait $! || echo a; wait", "true & (true & wait); wait", "true &\nwait\necho a",
		"(false; true &) || true", "{ false; true; } & wait || true", "case a in a) true & ;; esac; wait", "(true &) || true",
		"({ false; true; } &) || true", "[ -d build ] && rm -r build; echo a",
	} {
		for _, sh := range shells() {
			_, want := run(t, sh, t.TempDir(), text)
			if status, got := run(t, sh, t.TempDir(), strict(t, text)); status != 0 || got != want {
				t.Errorf("%s: %q exits %d with %q, want 0 with %q\n%s", sh[0], text, status, got, want, strict(t, text))
			}
		}
	}
}

func TestASingleCommandIsNotRewritten(t *testing.T) {
	for _, text := range []string{"go test ./...", "cd web && npm test\n"} {
		if got := strict(t, text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTextThatCannotBeParsedIsRefusedWithItsLine(t *testing.T) {
	if _, err := shellscript.Strict("true\necho 'a"); err == nil || !strings.Contains(err.Error(), "line 2:6") {
		t.Errorf("got %v", err)
	}
}

// However commands are nested, the text fails exactly when one of them does.
func TestNestingHidesNoFailure(t *testing.T) {
	forms := []string{
		"%s; %s", "%s\n%s", "{ %s; } && { %s; }", "{ %s; } | { %s; }", "( %s ); ( %s )", "if true; then %s; fi; %s",
		"for i in 1 2; do %s; done; %s", "x=$( %s ); %s", ": $( %s ); %s", "{ %s; } & wait; %s", "{ %s; } || exit 1; %s",
	}
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		fails := false
		var build func(depth int, forms []string) string
		build = func(depth int, forms []string) string {
			if depth == 0 {
				leaf := rapid.SampledFrom([]string{"true", "true", "true", "! false", "false || true", "false", "! true"}).Draw(t, "leaf")
				fails = fails || leaf == "false" || leaf == "! true"
				return leaf
			}
			form := rapid.SampledFrom(forms).Draw(t, "form")
			return fmt.Sprintf(form, build(rapid.IntRange(0, depth-1).Draw(t, "depth"), forms), build(depth-1, forms))
		}
		text := build(rapid.IntRange(1, 3).Draw(t, "depth"), forms)
		if status, _ := run(t, shells()[0], dir, strict(t, text)); (status != 0) != fails {
			t.Fatalf("%q exits %d\n%s", text, status, strict(t, text))
		}
	})
}

func FuzzStrictKeepsEveryLine(f *testing.F) {
	f.Add("f() { a | b; }\nf && c `d` &\nwait; cat <<E\n$(e)\nE")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := shellscript.Strict(text); err == nil && strings.Count(got, "\n") > strings.Count(text, "\n") {
			t.Errorf("%q became %q", text, got)
		}
	})
}
