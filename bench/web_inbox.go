package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

// webInbox measures the time until the inbox page has been served with 1,000 waiting runs, against that with none.
func webInbox(l *lab) (float64, string, error) {
	full, err := l.withLargeDiff(1_000, 1_000)
	if err != nil {
		return 0, "", err
	}
	empty, err := l.newHome(edit)
	if err != nil {
		return 0, "", err
	}
	return ratio(1, 15, full.openInbox("of 1000", largeDetail[1:]), empty.openInbox("Nothing waits for you"))
}

// openInbox starts `landrail web` and follows its link. The page must hold the texts.
func (h *home) openInbox(texts ...string) trial {
	return func() (time.Duration, error) {
		ctx, stop := context.WithCancel(h.lab.ctx)
		printed, stdout := io.Pipe()
		ended := make(chan struct{})
		defer func() {
			stop()
			printed.Close()
			<-ended
		}()
		start := time.Now()
		go func() {
			defer close(ended)
			stdout.CloseWithError(proc.Run(ctx, proc.Command{
				Args: []string{h.lab.landrail, "web", "--json"}, Dir: h.lab.env.Get("HOME"),
				Env: h.lab.env.With("LANDRAIL_HOME=" + h.dir), Stdout: stdout,
			}))
		}()
		var link struct{ URL string }
		if err := json.NewDecoder(printed).Decode(&link); err != nil {
			return 0, err
		}
		page, err := followLink(ctx, link.URL)
		took := time.Since(start)
		for _, text := range texts {
			if err == nil && !strings.Contains(page, text) {
				err = fmt.Errorf("the inbox page does not show %q: %.2000s", text, page)
			}
		}
		return took, err
	}
}

// followLink signs in and returns the page.
func followLink(ctx context.Context, link string) (string, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return "", err
	}
	client := &http.Client{Jar: jar, Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	page, err := io.ReadAll(response.Body)
	return string(page), errors.Join(err, response.Body.Close())
}
