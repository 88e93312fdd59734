package runs

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// The limits on a run's attachments. Those on images keep a request within what the vendors' APIs take.
const (
	maxAttachments    = 20
	maxAttachedBytes  = 50 << 20
	maxAttachedImages = 10
	maxImageBytes     = 5 << 20
	maxImagesBytes    = 12 << 20
)

// attached are attachments that have been read, and are not yet in a run's folder.
type attached struct {
	list []run.Attachment
	// copies has the content to store for each, which is sealed for a sealed run.
	copies [][]byte
}

// readAttachments reads the files at these absolute paths and the uploads, for a run with these terms.
// It writes nothing.
func (svc *Service) readAttachments(
	paths []string,
	uploads []Upload,
	terms run.Terms,
	agents *state.AgentSet,
) (read attached, err error) {
	if len(paths)+len(uploads) > 0 && terms.Team != "" {
		return read, fault.New(fault.UnsupportedCapability,
			"attachments stay on this machine, so a team's workers cannot take --attach").
			Then("landrail run --local --attach FILE GOAL")
	}
	for _, path := range paths {
		content, err := svc.readAttachment(path, terms)
		if err != nil {
			return read, err
		}
		if err := read.add(path, content, terms, agents); err != nil {
			return read, err
		}
	}
	for _, upload := range uploads {
		if err = svc.checkUpload(upload, terms); err == nil {
			err = read.add(upload.Name, upload.Content, terms, agents)
		}
		if fault.Is(err, fault.InvalidInput) {
			return read, fault.From(err).Then("remove that attachment, and start the run again")
		} else if err != nil {
			return read, err
		}
	}
	return read, nil
}

// add takes in one more file, if it fits beside those that a and the terms have.
func (a *attached) add(path string, content []byte, terms run.Terms, agents *state.AgentSet) (err error) {
	one := run.Attachment{Name: filepath.Base(path), Size: len(content), Image: adapter.ImageType(content) != ""}
	if err := agents.RefuseSecret("the attachment "+one.Name, one.Name+"\n"+string(content)); err != nil {
		return err
	}
	terms.Attachments = slices.Concat(terms.Attachments, a.list)
	if err := checkAttachable(one, terms); err != nil {
		return refuseAttachment(path, err)
	}
	name := "attachment-" + rand.Text() + ".data"
	if terms.Sealed {
		if content, err = sealed(content, agents); err != nil {
			return err
		}
		name += step.SealedExt
	}
	one.Copy = step.DescribeCopy(name, content)
	a.list, a.copies = append(a.list, one), append(a.copies, content)
	return nil
}

func refuseAttachment(path string, why error) error {
	if cause, isPath := errors.AsType[*fs.PathError](why); isPath {
		why = cause.Err
	}
	return fault.New(fault.InvalidInput, "cannot attach %s: %w", safetext.Name(path), why).
		Then("run it again with another --attach FILE, or without this one")
}

// readAttachment returns the content of a regular file that agents may see.
func (svc *Service) readAttachment(path string, terms run.Terms) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe must not make us wait
	if err != nil {
		return nil, refuseAttachment(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	default:
		err = svc.checkAttachmentPath(path, terms)
	}
	if err != nil {
		return nil, refuseAttachment(path, err)
	}
	content, err := io.ReadAll(io.LimitReader(file, maxAttachedBytes+1))
	if err != nil {
		return nil, refuseAttachment(path, err)
	}
	return content, nil
}

// checkAttachmentPath says why a file may not be attached, whatever it holds.
func (svc *Service) checkAttachmentPath(path string, terms run.Terms) error {
	switch name := filepath.Base(path); {
	case safetext.Check(name) != nil || strings.ContainsAny(name, "\n\t"):
		return errors.New("its name has a control character, or is not UTF-8")
	case svc.withheld(path, terms) || svc.withheld(proc.Resolved(path), terms):
		return errors.New("it is excluded, because agents may not see secret files or those that your rules name")
	}
	return nil
}

// withheld reports whether agents may not see the file at path. The user's rules apply within the
// repository, and the built-in ones everywhere.
func (svc *Service) withheld(path string, terms run.Terms) bool {
	rules, name := exclude.New(nil), strings.TrimPrefix(path, "/")
	for _, root := range []string{terms.Root, proc.Resolved(terms.Root)} {
		if below, err := filepath.Rel(root, path); err == nil && proc.Within(root, path) {
			rules, name = exclude.New(terms.View.Rules), below
		}
	}
	private := func(folder string) bool {
		return proc.Within(proc.Resolved(filepath.Join(svc.Paths().State, folder)), path)
	}
	return rules.Excludes(name, false) || rules.Scrubs(name) || slices.Contains(strings.Split(name, "/"), ".git") ||
		private(".") && !private("runs") // a log or a screenshot of an earlier run is fit to attach
}

// checkAttachable says why one cannot join the attachments that the terms have.
func checkAttachable(one run.Attachment, terms run.Terms) error {
	size := one.Size
	for _, other := range terms.Attachments {
		if strings.EqualFold(other.Name, one.Name) { // some file systems ignore case
			return fmt.Errorf("the run already has an attachment named %s; rename this one", other.Name)
		}
		size += other.Size
	}
	images, imagesSize := terms.AttachedImages()
	switch {
	case len(terms.Attachments) >= maxAttachments:
		return fmt.Errorf("a run takes at most %d attachments", maxAttachments)
	case size > maxAttachedBytes:
		return fmt.Errorf("it is too large; a run's attachments may have %s in all", humanize.IBytes(maxAttachedBytes))
	case !one.Image:
		return nil
	case one.Size > maxImageBytes:
		return fmt.Errorf("it is too large; an image may have %s", humanize.IBytes(maxImageBytes))
	case images >= maxAttachedImages || imagesSize+one.Size > maxImagesBytes:
		return fmt.Errorf("a run takes at most %d images, with %s in all",
			maxAttachedImages, humanize.IBytes(maxImagesBytes))
	}
	return nil
}

func sealed(content []byte, agents *state.AgentSet) ([]byte, error) {
	opened, err := agents.Vault()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	sealer := opened.Writer(&out)
	_, err = sealer.Write(content)
	err = errors.Join(err, sealer.Close())
	return out.Bytes(), err
}

// store writes the copies into a run's folder.
func (a attached) store(dir string) error {
	for i, one := range a.list {
		if err := privatefs.WriteFile(filepath.Join(dir, one.Copy.Name), a.copies[i]); err != nil {
			return fmt.Errorf("keep the attachment %s: %w", one.Name, err)
		}
	}
	return nil
}

// attach stores more attachments for a held run. A name is free again once its copy has been lost.
func (h *Held) attach(paths []string) ([]run.Attachment, error) {
	terms, dir := h.State().Terms, h.svc.Engine().Dir(h.State().Run)
	terms.Attachments = slices.DeleteFunc(slices.Clone(terms.Attachments), func(old run.Attachment) bool {
		return len(paths) > 0 && !step.HasCopy(dir, old)
	})
	read, err := h.svc.readAttachments(paths, nil, terms, h.Agents)
	if err != nil {
		return nil, err
	}
	return read.list, read.store(dir)
}
