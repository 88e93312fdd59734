package script

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// waitLimit bounds every wait, so that a hang fails its script.
const waitLimit = 2 * time.Minute

// longestPause bounds the time between two looks at what is awaited.
const longestPause = 300 * time.Millisecond

func exits(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 2, "exits STATUS COMMAND...")
	requireStatus(ts, args[0], ts.Exec(args[1], args[2:]...))
}

func requireStatus(ts *testscript.TestScript, want string, err error) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

func field(ts *testscript.TestScript, path string) gjson.Result {
	out := ts.ReadFile("stdout")
	if !gjson.Valid(out) || !gjson.Parse(out).IsObject() {
		ts.Fatalf("stdout is not exactly one JSON object")
	}
	return gjson.Get(out, path)
}

func jsonField(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, len(args) < 1 || len(args) > 2, "[!] json PATH [VALUE|~REGEXP]")
	result := field(ts, args[0])
	text := result.String()
	if result.Type != gjson.String {
		text = result.Get("@ugly").Raw
	}
	holds := result.Exists()
	if len(args) == 2 {
		if pattern, ok := strings.CutPrefix(args[1], "~"); ok {
			holds = holds && regexp.MustCompile(pattern).MatchString(text)
		} else {
			holds = holds && text == args[1]
		}
	}
	if holds == negated {
		ts.Fatalf("%s is %q", args[0], text)
	}
}

func capture(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 1 || len(args) > 2, "capture VARIABLE [PATH]")
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) == 2 {
		value = field(ts, args[1]).String()
	}
	if value == "" {
		ts.Fatalf("nothing to capture")
	}
	ts.Setenv(args[0], value)
}

func fingerprint(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, "fingerprint DIR...")
	for _, dir := range args {
		ts.Check(filepath.WalkDir(ts.MkAbs(dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			var content []byte
			if info.Mode().IsRegular() {
				content, err = os.ReadFile(path)
			}
			digest := sha256.Sum256(content)
			fmt.Fprintf(ts.Stdout(), "%s %s %d %.6x\n", path, info.Mode(), info.ModTime().UnixNano(), digest)
			return err
		}))
	}
}

func waitFor(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 2, "waitfor REGEXP COMMAND...")
	pattern := regexp.MustCompile("(?m)" + args[0])
	eventually(ts, "the output to match", func() bool {
		_ = ts.Exec(args[1], args[2:]...) // it may fail until what is awaited happens
		return pattern.MatchString(ts.ReadFile("stdout"))
	})
}

// eventually asks less often as the wait grows, since each question may start a process that competes with the work.
func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for start := time.Now(); !holds(); time.Sleep(min(20*time.Millisecond+time.Since(start)/4, longestPause)) {
		if time.Since(start) > waitLimit {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}
