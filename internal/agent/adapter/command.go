package adapter

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

const (
	// maxArgument is Linux's limit on one argument, with its closing NUL.
	maxArgument = 128 << 10
	// maxStdout bounds what is kept of a program's stdout. It is far above the
	// bound on an answer, which is cut again after redaction.
	maxStdout = 4 << 20
)

// command runs any program that answers on stdout and exits with 0 on success.
type command struct{}

// Capabilities supports the bridge, because the program can find its address in the environment.
func (command) Capabilities() Capabilities {
	return Capabilities{Usage: NoUsage, Bridge: Supported, Images: Unsupported, keepsSpace: true}
}

func (c command) Configure(config.Agent) (Adapter, error) { return c, nil }

func (command) Vendor() *Vendor { return nil }

func (command) Prepare(r Request) (Launch, error) {
	launch := Launch{
		Args: slices.Concat(r.Profile.Command, r.Profile.Args),
		Env:  []string{"LANDRAIL_MODEL=" + r.Profile.Model},
	}
	switch r.Profile.Prompt {
	case "file":
		launch.Files = map[string][]byte{"prompt.md": []byte(r.Prompt)}
		launch.Args = append(launch.Args, path.Join(r.Home, "prompt.md"))
	case "argv":
		if len(r.Prompt) >= maxArgument {
			return Launch{}, fmt.Errorf(
				"a prompt of %d bytes does not fit in an argument; set `prompt: stdin` or `prompt: file`",
				len(r.Prompt),
			)
		}
		if strings.ContainsRune(r.Prompt, 0) {
			return Launch{}, errors.New(
				"an argument cannot hold the prompt's NUL byte; set `prompt: stdin` or `prompt: file`",
			)
		}
		launch.Args = append(launch.Args, r.Prompt)
	default:
		launch.Stdin = strings.NewReader(r.Prompt)
	}
	return launch, nil
}

func (command) NewReader(activity func(string)) Reader { return &commandReader{activity: activity} }

// A commandReader keeps the first and the last lines of stdout.
type commandReader struct {
	activity   func(string)
	head, tail []byte
	cut        bool
}

func (r *commandReader) Line(line []byte) bool {
	r.activity(string(line))
	if r.tail == nil && len(r.head)+len(line) <= maxStdout/4 {
		r.head = append(r.head, line...)
		return false
	}
	r.tail = append(r.tail, line...)
	if len(r.tail) > maxStdout {
		from := bytes.LastIndexByte(r.tail[:len(r.tail)-maxStdout/4], '\n') + 1
		r.tail, r.cut = slices.Delete(r.tail, 0, from), true
	}
	return false
}

func (r *commandReader) Report(exit Exit) Report {
	report := Report{Answer: string(r.head) + string(r.tail)}
	if r.cut {
		report.Warnings = []string{"stdout was truncated: only its start and its end were read"}
	}
	if exit.Status != 0 {
		report.Failure = exited(exit)
	}
	return report
}
