package runs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// editorFiles bounds how many of the changed files an editor is given.
const editorFiles = 20

// An Editor is the person's own program for changing a candidate. It runs on
// the host, with their whole environment.
type Editor struct {
	args      []string
	withFiles bool
	streams   step.Streams
}

// Editor picks command, or else $VISUAL or $EDITOR, or else, on a terminal, the person's shell.
func (svc *Service) Editor(command []string, streams step.Streams) (Editor, error) {
	switch configured := cmp.Or(svc.Env().Get("VISUAL"), svc.Env().Get("EDITOR")); {
	case len(command) > 0:
		return Editor{args: command, streams: streams}, nil
	case configured != "":
		return textEditor(configured, streams), nil
	case streams.Terminal:
		return Editor{args: []string{cmp.Or(svc.Env().Get("SHELL"), "/bin/sh")}, streams: streams}, nil
	}
	return Editor{}, fault.New(fault.Usage, "neither VISUAL nor EDITOR is set").Then("landrail open RUN -- COMMAND")
}

// textEditor runs a shell command with the files as its arguments, as git does with $EDITOR.
func textEditor(command string, streams step.Streams) Editor {
	return Editor{args: []string{"/bin/sh", "-c", command + ` "$@"`, command}, withFiles: true, streams: streams}
}

func (e Editor) run(ctx context.Context, host proc.Env, dir string, changed []repo.Change) error {
	args := e.args
	if e.withFiles {
		args = append(args, editable(dir, changed)...)
	}
	// Ctrl-C belongs to the editor while it has the terminal.
	return proc.Run(context.WithoutCancel(ctx), proc.Command{
		Args: args, Dir: dir, Env: host, Foreground: true,
		Stdin: e.streams.In, Stdout: e.streams.Out, Stderr: e.streams.Err,
	})
}

// editable lists the changed files that are regular files, since an agent's
// symlink could lead the editor anywhere. With none it gives the folder.
func editable(dir string, changed []repo.Change) []string {
	var paths []string
	for _, file := range changed {
		info, err := os.Lstat(dir + "/" + file.Path)
		if err == nil && info.Mode().IsRegular() && len(paths) < editorFiles {
			paths = append(paths, "./"+file.Path)
		}
	}
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// EditPlan opens a run's plan in the person's editor, and returns what they
// saved. The draft stays, so that a plan which is refused can be fixed.
func (svc *Service) EditPlan(ctx context.Context, id string, streams step.Streams) (string, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return "", err
	}
	if err := state.MayDecide(run.EditPlan, false); err != nil {
		return "", err
	}
	editor, err := svc.Editor(nil, streams)
	if err != nil || !editor.withFiles {
		return "", fault.New(fault.Usage, "neither VISUAL nor EDITOR is set").
			ThenDo(fault.VerbDecide.On(state.Run, "edit", "--plan-file").WithInput("FILE"))
	}
	dir, name := svc.Engine().Dir(state.Run), fmt.Sprintf("%03d-plan.md", state.Steps)
	draft := filepath.Join(dir, name)
	if _, err := os.Lstat(draft); err != nil {
		if err := privatefs.WriteFile(draft, []byte(state.Plan.String())); err != nil {
			return "", err
		}
	}
	if err := editor.run(ctx, svc.Host(state.Terms.Root), dir, []repo.Change{{Path: name}}); err != nil {
		return "", fault.New(fault.InvalidInput, "the editor failed: %w", err).
			ThenDo(fault.VerbDecide.On(state.Run, "edit"))
	}
	data, err := os.ReadFile(draft)
	if err != nil {
		return "", err
	}
	return safetext.Decode(data)
}
