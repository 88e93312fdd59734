// Package web tests `landrail web` in the real Chromium, against the real command and scripted agents.
package web

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.MainThen(m, cli.Main, quitChromium) }

// chromium is the one browser that the package's tests share. Each test has a profile of its own in it.
var chromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	quit  func()
}

func sharedChromium(t *testing.T) context.Context {
	t.Helper()
	path := testenv.Program(t, "chromium")
	chromium.start.Do(func() { chromium.ctx, chromium.err = launchChromium(path) })
	if chromium.err != nil {
		t.Fatalf("Chromium does not start: %v", chromium.err)
	}
	return chromium.ctx
}

func launchChromium(path string) (context.Context, error) {
	home, err := os.MkdirTemp("", "chromium-")
	if err != nil {
		return nil, err
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH="+testenv.SystemPath, "LANG=C.UTF-8"),
		// Only this machine's names resolve.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1"),
		// Each window would otherwise load Chromium's own toolbar and address bar as pages, which cost more than ours.
		chromedp.Flag("disable-features", "AutofillServerCommunication,OptimizationHints,Translate,"+
			"InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"+
			"PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("password-store", "basic"),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
		"disable-component-update", "disable-sync", "disable-extensions", "disable-breakpad", "no-proxy-server",
		"use-mock-keychain", "hide-scrollbars", "disable-dev-shm-usage", "disable-background-timer-throttling",
		"no-sandbox", // Chromium's own sandbox needs privileges that a container lacks.
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, kill := chromedp.NewExecAllocator(context.Background(), options...)
	// chromedp would log the events of a newer protocol as errors.
	ctx, cancel := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {}))
	chromium.quit = func() { cancel(); kill(); _ = os.RemoveAll(home) }
	return ctx, chromedp.Do(ctx)
}

func quitChromium() {
	if chromium.quit != nil {
		chromium.quit()
	}
}
