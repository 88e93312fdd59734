package web

import (
	"encoding/base64"
	"html/template"
	"net/url"

	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/ui/web/diffview"
)

// imagePolicy keeps an SVG from running script or loading anything, even when it is opened in a tab of its own.
const imagePolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

// imagesOf returns a picture for each side of a change that is an image.
func imagesOf(
	change repo.ChangedFile,
	picture func(side string, version repo.FileVersion) diffview.Picture,
) (pictures []diffview.Picture) {
	add := func(side, caption string, version repo.FileVersion) {
		if version.Regular() && diffview.ImageType(version.Path) != "" {
			made := picture(side, version)
			made.Caption = caption
			pictures = append(pictures, made)
		}
	}
	if change.Old.ID != change.New.ID {
		add("old", "Before", change.Old)
	}
	add("new", "After", change.New)
	return pictures
}

func linkedPicture(address string) diffview.Picture {
	return diffview.Picture{Source: template.URL(address)} //nolint:gosec // a path on this server
}

func embeddedPicture(mediaType string, content []byte) diffview.Picture {
	return linkedPicture("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content))
}

func (p *reviewPage) linkScreenshot(shot report.Screenshot) diffview.Picture {
	return linkedPicture(p.Address("screenshot") + "&sha256=" + url.QueryEscape(shot.SHA256))
}

func serveImage(r *request) error {
	p, file, err := openFile(r)
	if err != nil {
		return err
	}
	c := p.Diff.comparison
	version := c.Files[file.Index].New
	if r.field("side") == "old" {
		version = c.Files[file.Index].Old
	}
	mediaType := diffview.ImageType(version.Path)
	if mediaType == "" {
		return errNoSuchPage
	}
	content, err := c.Content(r.ctx, version)
	if err == nil {
		r.image(mediaType, content)
	}
	return err
}

func serveScreenshot(r *request) error {
	p, err := openReview(r, r.field("tree"))
	if err != nil {
		return err
	}
	pairs, err := r.app.History.Screenshots(r.ctx, p.Report)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		for _, shot := range []report.Screenshot{pair.After, pair.Before} {
			if shot.Path == "" || shot.SHA256 != r.field("sha256") {
				continue
			}
			content, err := r.app.History.ReadScreenshot(shot)
			if err == nil {
				r.image("image/png", content)
			}
			return err
		}
	}
	return errNoSuchPage
}

// image answers with a picture from a repository or a check, which is not to be trusted.
func (r *request) image(mediaType string, content []byte) {
	r.w.Header().Set("Content-Type", mediaType)
	r.w.Header().Set("Content-Security-Policy", imagePolicy)
	r.w.Header().Set("Content-Disposition", "attachment")
	r.w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = r.w.Write(content) // the browser has gone
}
