package web

import (
	"bytes"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/landrail/landrail/internal/base/safetext"
)

// longestMarkdown bounds the work that hostile nesting can cause. Longer text is shown as it was written.
const longestMarkdown = 64 << 10

// markdownConverter has no parser for HTML, link definitions or tables, each of which can swallow text.
// They stay on screen as they were written, so nothing that an agent wrote is hidden.
var markdownConverter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)),
		goldmark.WithRendererOptions(
			html.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(nothingHidden{}, 0)),
		),
	)
})

// markdown renders text that an agent or a person wrote. The result loads nothing and runs nothing.
func markdown(text string) template.HTML {
	text = safetext.Text(text)
	var out bytes.Buffer
	if len(text) > longestMarkdown || markdownConverter().Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(`<div class="prose">` + out.String() + "</div>")
}

// nothingHidden renders the nodes whose usual markup leaves some of their text off the screen.
type nothingHidden struct{}

// RegisterFuncs implements renderer.NodeRenderer.
func (nothingHidden) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	to.Register(ast.KindLink, writeAddress)
	to.Register(ast.KindImage, writeAddress)
	to.Register(ast.KindFencedCodeBlock, writeFenced)
}

// writeFenced shows the words after the opening fence, unless they are only a language's name.
func writeFenced(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	const longestLanguage = 12
	code := string(node.Lines().Value(source))
	if info := node.(*ast.FencedCodeBlock).Info; info != nil {
		if words := string(info.Value(source)); len(words) > longestLanguage || strings.Contains(words, " ") {
			code = words + "\n" + code
		}
	}
	_, err := w.WriteString("<pre><code>" + template.HTMLEscapeString(code) + "</code></pre>")
	return ast.WalkContinue, err
}

// writeAddress follows the words of a link or an image with its address, so that they cannot disguise it.
func writeAddress(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		return ast.WalkContinue, nil
	}
	var address, title string
	switch node := node.(type) {
	case *ast.Link:
		address, title = string(node.Destination), string(node.Title)
	case *ast.Image:
		address, title = string(node.Destination), string(node.Title)
	}
	shown := template.HTMLEscapeString(address)
	// Only https is a link. That leaves out this server's own addresses, and scripts.
	if to, err := url.Parse(address); err == nil && to.Scheme == "https" && to.Host != "" && to.User == nil {
		shown = `<a href="` + shown + `" target="_blank" rel="noopener noreferrer">` + shown + "</a>"
	}
	if title != "" {
		shown += " " + template.HTMLEscapeString(title)
	}
	_, err := w.WriteString(" (" + shown + ")")
	return ast.WalkContinue, err
}
