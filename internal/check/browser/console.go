package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
)

const maxConsoleLines = 10

// A console keeps a page's first errors. Unlike chromedp.Console, it has each
// one before the answer to any later command, so none can be missed.
type console struct {
	mu   sync.Mutex
	kept []string
}

func (c *console) record(event any) {
	switch e := event.(type) {
	case *runtime.EventConsoleAPICalled:
		if e.Type == runtime.ConsoleAPICalledTypeError || e.Type == runtime.ConsoleAPICalledTypeAssert {
			words := []string{"console." + string(e.Type) + ":"}
			for _, argument := range e.Args {
				words = append(words, describe(argument))
			}
			c.keep(strings.Join(words, " "))
		}
	case *runtime.EventExceptionThrown:
		c.keep(e.ExceptionDetails.Text + " " + describe(e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		// Chromium asks for the icon whether or not the page names one.
		if e.Entry.Level == log.EntryLevelError && !strings.HasSuffix(e.Entry.URL, "/favicon.ico") {
			c.keep(e.Entry.Text + " " + e.Entry.URL)
		}
	}
}

func describe(object *runtime.RemoteObject) string {
	if object == nil {
		return ""
	}
	var text string
	_ = json.Unmarshal(object.Value, &text) // any other value has a description or is its own
	return cmp.Or(text, object.Description, string(object.Value))
}

func (c *console) keep(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.kept) < maxConsoleLines {
		c.kept = append(c.kept, strings.Join(strings.Fields(fmt.Sprintf("%.600s", text)), " "))
	}
}

func (c *console) lines() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.kept)
}
