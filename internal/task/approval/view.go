package approval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A View is what a person reads before approving. It names variables and
// secrets, and holds neither their values nor a task's input.
type View struct {
	// Source is where the manifest came from.
	Source string `json:"manifest,omitempty"`
	// Why is the reason for the request, if a trust level or a policy caused it.
	Why string `json:"why,omitempty"`
	// Where is where the task will run, if that is on a team's worker.
	Where string `json:"where,omitempty"`
	// Command is the command line of a shell task.
	Command string `json:"command,omitempty"`
	// Prompt is the text of a prompt task.
	Prompt string `json:"prompt,omitempty"`
	// Verify is the command that verifies the result.
	Verify string `json:"verify,omitempty"`
	// Folder is the folder that the task starts in.
	Folder string `json:"folder"`
	// Files is what the task can write, in words.
	Files string `json:"files"`
	// Network is what the task can reach, in words.
	Network string `json:"network"`
	// Identity is who the task acts as, and by which provider.
	Identity string `json:"identity,omitempty"`
	// Secrets are the credentials that the task receives and where they come from, without their values.
	Secrets []string `json:"secrets"`
	// Variables are the names in `shell.env`.
	Variables []string `json:"variables,omitempty"`
	// Stdin is the size of `shell.stdin`, in words.
	Stdin string `json:"stdin,omitempty"`
	// Helpers are the commands that fetch the task's proof and credentials.
	Helpers []string `json:"helpers,omitempty"`
	// Bound are the files whose content the approval binds.
	Bound []string `json:"bound_files,omitempty"`

	commands []string // Helpers, as the manifest has them
}

// Describe words a task as b binds it.
func Describe(t manifest.Task, b Binding) View {
	b = b.Portable()
	v := View{
		Prompt:  t.Prompt,
		Folder:  b.Dir,
		Files:   "all that you can write",
		Network: "unrestricted",
		Secrets: []string{},
	}
	if b.Team {
		v.Where = "on a worker of the team; " + workerFolder + " is its folder for tasks"
		v.Files = "all that the worker can write"
	}
	if shell := t.Shell; shell != nil {
		v.Command = quote(append([]string{b.Program}, shell.Args...)...)
		v.Variables = slices.Sorted(maps.Keys(shell.Env))
		if shell.Stdin != nil {
			v.Stdin = fmt.Sprintf("%d bytes from the manifest", len(*shell.Stdin))
		}
	} else {
		v.Files, v.Network = "those of an agent's sandbox", "that of an agent's sandbox"
	}
	if t.Verify != nil {
		v.Verify = quote("sh", "-c", t.Verify.Shell)
	}
	if t.Contract.Sandbox == "strict" || len(b.AllowedPaths) > 0 {
		v.Files = "only " + quote(slices.Compact(append([]string{b.Dir}, b.AllowedPaths...))...)
	}
	switch t.Contract.Network {
	case "none":
		v.Network = "none"
	case "restricted":
		v.Network = cmp.Or(strings.Join(t.Contract.AllowedHosts, ", "), "any public host")
	}
	for _, file := range slices.Concat(b.Files, b.ValueFiles) {
		if !slices.Contains(v.Bound, file.Path) {
			v.Bound = append(v.Bound, file.Path)
		}
	}
	v.values(t)
	return v
}

// valueCommands are the commands that print t's proof and secrets.
func valueCommands(t manifest.Task) []string {
	var v View
	v.values(t)
	return v.commands
}

func (v *View) values(t manifest.Task) {
	if t.Identity != nil {
		v.identity(*t.Identity)
	}
	if t.Proof != nil {
		proof, _ := json.Marshal([]any{t.Proof.Proof, t.Proof.CACertificateFrom}) // text always encodes
		v.sources("", proof)
	}
}

func (v *View) identity(id manifest.Identity) {
	v.Identity = strings.TrimSpace(id.Subject.Principal + " " + strings.TrimSuffix("by "+id.Provider, "by "))
	for _, binding := range id.Presentation.Bindings {
		if target := binding.Target; target.Kind != "none" {
			v.Secrets = append(v.Secrets, strings.TrimSpace(target.Kind+" "+cmp.Or(target.ExposeAs, target.Name)))
		}
	}
	if id.Provider == "stripe-api-key" {
		v.Secrets = append(v.Secrets, "env STRIPE_API_KEY")
	}
	if id.Provider == "vault" && id.Auth.ProviderConfig["name"] != nil {
		v.sources("vault", id.Auth.ProviderConfig["name"])
	}
	settings, _ := json.Marshal([]manifest.Object{id.Auth.ProviderConfig, id.Auth.Inputs}) // they were parsed from JSON
	v.sources("", settings)
	for _, key := range []string{"token_endpoint", "sts_endpoint", "authority"} {
		var address string
		if json.Unmarshal(id.Auth.ProviderConfig[key], &address) == nil && address != "" {
			v.Secrets = append(v.Secrets, "sent to "+quote(address))
		}
	}
}

// sourceKey matches value_from's keys and the providers' own, such as token_env.
var sourceKey = lazyregexp.New(`(?:^|_)(env|file|vault|command)$`)

// sources names the places that settings take secrets from.
func (v *View) sources(key string, settings json.RawMessage) {
	var (
		text   string
		list   []json.RawMessage
		object manifest.Object
	)
	switch kind := sourceKey().FindStringSubmatch(key); {
	case json.Unmarshal(settings, &list) == nil:
		for _, item := range list {
			v.sources("", item)
		}
	case json.Unmarshal(settings, &object) == nil:
		for _, name := range slices.Sorted(maps.Keys(object)) {
			v.sources(name, object[name])
		}
	case kind == nil || json.Unmarshal(settings, &text) != nil:
	case kind[1] == "command":
		v.Helpers = append(v.Helpers, quote("sh", "-c", text))
		v.commands = append(v.commands, text)
	default:
		v.Secrets = append(v.Secrets, "from "+kind[1]+" "+quote(text))
	}
}

// quote writes words on one line as bash would read them, with nothing in them invisible.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellescape.Quote(word)
		if strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) }) {
			escaped := strconv.Quote(word)
			quoted[i] = "$'" + strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `\'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// String is a labelled line for each thing that v has. The prompt, which may have many, comes last.
func (v View) String() string {
	var text strings.Builder
	helpers := strings.Join(v.Helpers, ", ")
	if helpers != "" {
		helpers += ", with all of your files and your network"
	}
	for _, row := range [][2]string{
		{"why", v.Why}, {"where", v.Where}, {"command", v.Command}, {"verify", v.Verify}, {"helpers", helpers},
		{"folder", quote(v.Folder)}, {"writes", v.Files}, {"network", v.Network}, {"identity", v.Identity},
		{"secrets", cmp.Or(strings.Join(v.Secrets, ", "), "none")}, {"sets", strings.Join(v.Variables, ", ")},
		{"stdin", v.Stdin},
		{"bound", quote(v.Bound...)}, {"manifest", v.Source},
	} {
		if row[1] != "" {
			fmt.Fprintf(&text, "%-8s %s\n", row[0], strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(row[1]))
		}
	}
	if v.Prompt != "" {
		text.WriteString("prompt   " + strings.ReplaceAll(v.Prompt, "\n", "\n         "))
	}
	return strings.TrimSpace(text.String())
}
