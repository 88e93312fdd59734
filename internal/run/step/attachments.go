package step

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// attachmentsInside is where a sandbox has the attachments, and attachmentsVariable tells an agent so.
	attachmentsInside   = "/run/landrail-attachments"
	attachmentsVariable = "LANDRAIL_ATTACHMENTS"
)

// DescribeCopy describes a file of a run's folder for the journal.
func DescribeCopy(name string, content []byte) check.Log {
	sum := sha256.Sum256(content)
	return check.Log{Name: name, SHA256: hex.EncodeToString(sum[:])}
}

// HasCopy reports whether a run's folder still has an attachment as it was stored.
func HasCopy(dir string, attachment run.Attachment) bool {
	content, err := os.ReadFile(filepath.Join(dir, filepath.Base(attachment.Copy.Name)))
	return err == nil && DescribeCopy(attachment.Copy.Name, content) == attachment.Copy
}

// addAttachments gives a call the run's attachments, in a read-only folder. The caller calls done afterwards.
// The folder is made for each call, so that nothing an agent does can reach the run's own copies.
func (p *Performer) addAttachments(state run.State, call *runner.Call) (done func(), err error) {
	attachments, err := p.quoteBriefings(state.Terms.Attachments, call)
	if err != nil {
		return func() {}, err
	}
	if len(attachments) == 0 {
		return func() {}, nil
	}
	folder, err := privatefs.NewScratch(Scratch(p.deps.Paths), "attachments-")
	if err != nil {
		return func() {}, err
	}
	// If the removal fails, making the next scratch folder removes the rest.
	done = func() { _ = folder.Remove() }
	seesImages := runner.SeesImages(call.Profile)
	for _, attachment := range attachments {
		content, err := readKept(p.deps.Logs, attachment.Copy, p.deps.Vault)
		if err != nil {
			return done, fault.New(fault.InvalidInput, "the attachment %s cannot be read: %w", attachment.Name, err).
				Then("landrail revise %s --attach FILE NOTE", state.Run)
		}
		if err := os.WriteFile(filepath.Join(folder.Dir, filepath.Base(attachment.Name)), content, 0o400); err != nil {
			return done, err
		}
		if attachment.Image && seesImages {
			call.Images = append(call.Images, content)
		}
	}
	at := attachmentsInside
	if sandbox.Unmounted(p.deps.Sandbox) {
		at = folder.Dir
	}
	call.Sandbox.Mounts = append(slices.Clip(call.Sandbox.Mounts), sandbox.Mount{Source: folder.Dir, Target: at})
	call.Sandbox.Env = call.Sandbox.Env.With(attachmentsVariable + "=" + at)
	call.Attachments = at
	call.Prompt += describeAttachments(attachments, at, seesImages)
	return done, nil
}

// quoteBriefings adds the briefings among a run's attachments to a call's prompt, and returns the others.
func (p *Performer) quoteBriefings(all []run.Attachment, call *runner.Call) (files []run.Attachment, err error) {
	for _, attachment := range all {
		if !attachment.Briefing {
			files = append(files, attachment)
			continue
		}
		text, err := readKept(p.deps.Logs, attachment.Copy, p.deps.Vault)
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "what the workflow told this run cannot be read: %w", err).
				Then("landrail task run MANIFEST")
		}
		call.Prompt += prompt.Briefing(string(text))
	}
	return files, nil
}

// describeAttachments is the part of a prompt that names the attachments in dir.
func describeAttachments(attachments []run.Attachment, dir string, seesImages bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n# Attachments\n\nThe person attached these files to their request. They are read-only, "+
		"in the folder %s ($%s), and are not part of the change or there when the checks run.\n\n",
		dir, attachmentsVariable)
	shown := 0
	for _, attachment := range attachments {
		fmt.Fprintf(&text, "- %q, %s", attachment.Name, humanize.IBytes(uint64(attachment.Size)))
		if attachment.Image {
			text.WriteString(", an image")
			shown++
		}
		text.WriteString("\n")
	}
	if shown > 0 && !seesImages {
		text.WriteString("\nOpen each image with your tool for reading files. If you cannot see it, say so.\n")
	} else if shown > 0 {
		text.WriteString("\nThose images also come with this message, in that order, after any screenshots.\n")
	}
	return text.String()
}
