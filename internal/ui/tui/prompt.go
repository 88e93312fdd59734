package tui

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/base/safetext"
)

// promptLines keeps a text well within the editor's own limit, beyond which it would drop lines.
const promptLines = 5000

// A prompt asks for a text, or for a yes. It stays open until its operation has
// succeeded, so that a refusal loses nothing that was typed.
type prompt struct {
	title   string
	reasons []string
	initial string
	options []*option

	yesNo, secret, optional bool
	typed, submit           func(text string) tea.Cmd

	editor  textarea.Model
	hidden  string // a secret
	sending bool
}

// An option is a setting whose values a key cycles through.
type option struct {
	key, label string
	values     []string
	index      int
}

func (o *option) value() string { return o.values[o.index] }

func (m *model) ask(p *prompt) {
	p.editor = textarea.New()
	e := &p.editor
	e.Prompt = " > "
	e.ShowLineNumbers = false
	e.CharLimit = 0
	e.MaxWidth = 0
	e.DynamicHeight = true
	e.MinHeight = 1
	e.MaxContentHeight = 1 << 30
	e.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	e.KeyMap.Paste.SetEnabled(false) // it would start a clipboard program
	e.KeyMap.CopySelection.SetEnabled(false)
	e.SetStyles(textarea.Styles{})
	e.SetVirtualCursor(false)
	e.Focus()
	p.resize(m.width, m.height)
	e.SetValue(cmp.Or(m.drafts[p.title], safetext.Text(p.initial)))
	m.prompt = p
}

func (m *model) confirm(question string, reasons []string, yes func() tea.Cmd) tea.Cmd {
	m.ask(&prompt{title: question, reasons: reasons, yesNo: true, submit: func(string) tea.Cmd { return yes() }})
	return nil
}

func (p *prompt) resize(width, height int) {
	p.editor.MaxHeight = max(height/3, 1)
	p.editor.SetWidth(width - 1)
}

// answer takes a key while a prompt is open.
func (m *model) answer(key tea.KeyPressMsg) tea.Cmd {
	p, name := m.prompt, key.String()
	switch {
	case p.yesNo && name == "y":
		m.prompt, m.notice = nil, notice{}
		return p.submit("")
	case name == "esc", p.yesNo && (name == "n" || name == "q"):
		m.prompt, m.notice = nil, notice{}
		if p.typed != nil {
			return p.typed("")
		}
		m.drafts[p.title] = p.editor.Value()
		return nil
	case p.yesNo, p.sending:
		return nil
	case name == "enter":
		return m.submit()
	case p.secret && name == "backspace":
		_, size := utf8.DecodeLastRuneInString(p.hidden)
		p.hidden = p.hidden[:len(p.hidden)-size]
		return nil
	case p.secret && name == "ctrl+u":
		p.hidden = ""
		return nil
	case p.secret:
		p.hidden += key.Text
		return nil
	}
	for _, o := range p.options {
		if o.key == name {
			o.index = (o.index + 1) % len(o.values)
			return nil
		}
	}
	return p.edit(key)
}

func (m *model) paste(text string) tea.Cmd {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	switch p := m.prompt; {
	case p.yesNo, p.sending:
	case p.secret:
		p.hidden += strings.TrimRight(text, "\n")
	case p.editor.LineCount()+strings.Count(text, "\n") > promptLines:
		m.notice = notice{text: "that is too long to paste here\nnext: landrail run --goal-file FILE", bad: true}
	default:
		return p.edit(tea.PasteMsg{Content: safetext.Text(text)})
	}
	return nil
}

func (p *prompt) edit(msg tea.Msg) tea.Cmd {
	before := p.editor.Value()
	p.editor, _ = p.editor.Update(msg) // its commands blink a cursor that we do not use
	if text := p.editor.Value(); p.typed != nil && text != before {
		return p.typed(text)
	}
	return nil
}

func (m *model) submit() tea.Cmd {
	p, text := m.prompt, strings.TrimSpace(m.prompt.editor.Value())
	if p.secret {
		text, p.hidden = p.hidden, ""
	}
	switch {
	case text == "" && !p.optional:
		return nil
	case p.submit == nil:
		m.prompt = nil
		return nil
	}
	p.sending, m.notice = true, notice{}
	return p.submit(text)
}

// lines draws the prompt, and says on which line its editor starts.
func (p *prompt) lines(width, height int) (lines []string, editorAt int) {
	for _, line := range wrap(p.title, width-2) {
		lines = append(lines, " "+bold(line))
	}
	var reasons []string
	for _, reason := range p.reasons {
		reasons = append(reasons, wrap("! "+safetext.Line(reason), width-2)...)
	}
	for _, line := range clip(reasons, height/3) {
		lines = append(lines, " "+line)
	}
	for _, o := range p.options {
		lines = append(lines, " "+faint(fit(o.label, labelWidth-1))+safetext.Line(o.value()))
	}
	editorAt = len(lines)
	switch {
	case p.yesNo:
	case p.secret:
		lines = append(lines, " > "+faint("(not shown)"))
	default:
		lines = append(lines, strings.Split(p.editor.View(), "\n")...)
	}
	return lines, editorAt
}

func (p *prompt) keys() []action {
	switch {
	case p.yesNo:
		return []action{{key: "y", label: "yes"}, {key: "n", label: "no"}}
	case p.sending:
		return []action{{key: "esc", label: "continue in the background"}}
	}
	keys := []action{{key: "enter", label: "done"}, {key: "esc", label: "cancel"}}
	for _, o := range p.options {
		if len(o.values) > 1 {
			keys = append(keys, action{key: o.key, label: "next " + o.label})
		}
	}
	if !p.secret && !p.optional {
		keys = append(keys, action{key: "ctrl+j", label: "new line"})
	}
	return keys
}
