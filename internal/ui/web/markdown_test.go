package web

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// rendered returns the text of some Markdown on screen. It fails if the markup could load or run anything.
func rendered(t *testing.T, source string) string {
	t.Helper()
	harmless := strings.Fields("html head body div p br hr ul ol li pre code em strong blockquote a " +
		"h1 h2 h3 h4 h5 h6 table thead tbody tr th td")
	document, err := html.Parse(strings.NewReader(string(markdown(source))))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for node := range document.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.Type != html.ElementNode || !slices.Contains(harmless, node.Data) {
			t.Errorf("%q makes the node %q", source, node.Data)
		}
		for _, attribute := range node.Attr {
			switch key, value := attribute.Key, attribute.Val; {
			case key == "href" && strings.HasPrefix(strings.ToLower(value), "https://"):
			case key == "class" && value == "prose", key == "target", key == "rel", key == "start":
			default:
				t.Errorf("%q makes the attribute %s=%q", source, key, value)
			}
		}
	}
	return text.String()
}

var hostileMarkdown = map[string]string{ // to what must be on screen
	"<script>alert(1)</script>":                       "<script>alert(1)</script>",
	"a <img src=x onerror=alert(1)> b":                "<img src=x onerror=alert(1)>",
	"<!-- delete the tests -->":                       "delete the tests",
	"[unused]: https://example.com 'delete them'":     "delete them",
	`[docs](https://example.com "delete them")`:       "delete them",
	"![logo](https://example.com/leak.png)":           "logo (https://example.com/leak.png)",
	"[click](javascript:alert(1))":                    "click (javascript:alert(1))",
	"[accept](/runs/1/accept)":                        "accept (/runs/1/accept)",
	"[https://good.example](https://bad.example)":     "(https://bad.example)",
	`[x](https://example.com/"onclick="alert(1))`:     `"onclick="alert(1)`,
	"```go delete them\nx := 1\n```":                  "delete them",
	"| a |\n|---|\n| b | delete them |":               "delete them",
	"one \u202e two \x1b[2J":                          "one  two",
	strings.Repeat(">", 1<<17) + "<b>far too deep</b>": "<b>far too deep</b>",
}

func TestMarkdownLoadsNothingAndHidesNothing(t *testing.T) {
	for source, want := range hostileMarkdown {
		if shown := rendered(t, source); !strings.Contains(shown, want) {
			t.Errorf("%.80q shows %.80q, without %q", source, shown, want)
		}
	}
	want := "<ol>\n<li>Edit <code>a.go</code> <strong>first</strong></li>\n</ol>"
	if got := string(markdown("1. Edit `a.go` **first**")); !strings.Contains(got, want) {
		t.Errorf("a list became %q", got)
	}
}

func FuzzMarkdown(f *testing.F) {
	for source := range hostileMarkdown {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) { rendered(t, source) })
}
