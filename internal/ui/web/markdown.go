package web

import (
	"bytes"
	"html/template"
	"net/url"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/landrail/landrail/internal/base/safetext"
)

// longestMarkdown bounds the work that hostile nesting can cause. Longer text is shown as it was written.
const longestMarkdown = 64 << 10

// markdownConverter has no parser for HTML or for link definitions, so both stay on screen as text,
// and nothing that an agent wrote is hidden.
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
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
		goldmark.WithRendererOptions(
			html.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(plainLinks{}, 0)),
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

// plainLinks writes a link or an image as its words and then its address, so that the words cannot disguise it.
type plainLinks struct{}

// RegisterFuncs implements renderer.NodeRenderer.
func (plainLinks) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	to.Register(ast.KindLink, writeAddress)
	to.Register(ast.KindImage, writeAddress)
}

func writeAddress(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		return ast.WalkContinue, nil
	}
	var address string
	switch node := node.(type) {
	case *ast.Link:
		address = string(node.Destination)
	case *ast.Image:
		address = string(node.Destination)
	}
	shown := template.HTMLEscapeString(address)
	// Only https is a link. That leaves out this server's own addresses, and scripts.
	if to, err := url.Parse(address); err == nil && to.Scheme == "https" && to.Host != "" && to.User == nil {
		shown = `<a href="` + shown + `" target="_blank" rel="noopener noreferrer">` + shown + "</a>"
	}
	_, err := w.WriteString(" (" + shown + ")")
	return ast.WalkContinue, err
}
