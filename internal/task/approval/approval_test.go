package approval

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A world is a task on disk, a store and an approver whom the store trusts.
type world struct {
	*testing.T
	root  string
	m     *manifest.Manifest
	task  manifest.Task
	site  Site
	store Store
	by    Approver
	now   time.Time
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, root: must(filepath.EvalSymlinks(t.TempDir())), m: &manifest.Manifest{Digest: checksum.Of([]byte("one"))}, now: time.Now()}
	for _, name := range []string{"bin/tool", "bin/interp", "bin/sh", "bin/probe", "other/tool", "other2/interp", "other3/probe", "work/check.sh", "work/data/keep"} {
		w.write(name, "binary")
	}
	w.write("work/deploy.py", "#!/usr/bin/env interp\nprint(1)")
	w.write("work/plan.sql", "select 1")
	w.task = manifest.Task{
		Workflow: "w", ID: "deploy", Approval: manifest.Approval{Policy: "manual"},
		Shell:    &manifest.Shell{Program: "tool", Args: []string{"deploy.py", "--file=plan.sql", "later.txt"}},
		Verify:   &manifest.Verify{Shell: "if probe; then sh ./check.sh >>out.log; fi"},
		Contract: manifest.Contract{AllowedPaths: []string{"link"}},
	}
	w.link("data", "work/link")
	w.site = Site{Dir: w.path("work"), Env: proc.Env{"PATH=" + w.path("bin"), "HOME=/home/ada", "TERM=xterm"}}
	w.store = Store{Journal: must(journal.Open(t.Context(), w.path("state"))), Dir: w.path("state/approvals"), clock: func() time.Time { return w.now }}
	t.Cleanup(func() { w.store.Journal.Close() })
	w.by = w.approver("ada@example.com")
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	must(0, os.WriteFile(w.path(name), []byte(text), 0o700))
}

func (w *world) link(target, name string) {
	os.Remove(w.path(name))
	must(0, os.Symlink(target, w.path(name)))
}

func (w *world) prefer(dir string) {
	w.site.Env = w.site.Env.With("PATH=" + w.path(dir) + ":" + w.path("bin"))
}

func (w *world) approver(name string) Approver {
	signer := must(sign.Open(w.Context(), nil, filepath.Join(w.TempDir(), "keys"), config.Signing{Principal: name}))
	return Approver{Signer: signer, Trust: must(sign.ParseTrust(name + " " + signer.PublicKey()))}
}

func (w *world) bind() Binding { return must(Bind(w.m, w.task, w.site)) }
func (w *world) terms() Terms  { return must(TermsOf(w.task)) }
func (w *world) grant() Grant  { return must(w.store.Grant(w.Context(), w.bind(), w.terms(), w.by)) }
func (w *world) ask() string {
	return must(w.store.Ask(w.Context(), w.bind(), w.terms(), Describe(w.task, w.bind())))
}

// spend gives "spent", "none" or the code of the refusal.
func (w *world) spend() string {
	grant, err := w.store.Spend(w.Context(), Use{Binding: w.bind(), Terms: w.terms(), Trust: w.by.Trust, Execution: "e1"})
	switch {
	case err != nil:
		return code(err)
	case grant == nil:
		return "none"
	}
	return "spent"
}

func code(err error) string {
	if err == nil {
		return ""
	}
	return string(fault.From(err).Code)
}

func (w *world) want(got, want string) {
	w.Helper()
	if got != want {
		w.Fatalf("got %q, want %q", got, want)
	}
}

// record writes a grant into the journal as it is, as a faulty program might.
func (w *world) record(g Grant) {
	body := must(json.Marshal(event{Version: format, ID: g.ID, Grant: &g}))
	must(0, w.store.Journal.Append(w.Context(), subjects+"/"+w.bind().Digest(), journal.Record{Kind: "approval.granted", Body: body}))
}

func TestDrift(t *testing.T) {
	for want, changes := range map[string]map[string]func(*world){
		"none": {
			"manifest":            func(w *world) { w.m.Digest = checksum.Of([]byte("two")) },
			"caller's folder":     func(w *world) { w.site.Dir = w.path("work/data") },
			"HOME":                func(w *world) { w.site.Env = w.site.Env.With("HOME=/home/bob") },
			"timeout":             func(w *world) { w.site.TimeoutMS = 5 },
			"instance":            func(w *world) { w.site.InstanceID = "b" },
			"agent":               func(w *world) { w.site.Agent = "other" },
			"program's content":   func(w *world) { w.write("bin/tool", "binarY") },
			"program's link":      func(w *world) { w.link("../other/tool", "bin/tool") },
			"PATH, program":       func(w *world) { w.prefer("other") },
			"PATH, interpreter":   func(w *world) { w.prefer("other2") },
			"PATH, verify":        func(w *world) { w.prefer("other3") },
			"script's content":    func(w *world) { w.write("work/deploy.py", "#!/usr/bin/env interp\nprint(2)") },
			"script removed":      func(w *world) { os.Remove(w.path("work/deploy.py")) },
			"script appears":      func(w *world) { w.write("work/later.txt", "") },
			"--file's content":    func(w *world) { w.write("work/plan.sql", "select 2") },
			"verify's script":     func(w *world) { w.write("work/check.sh", "true") },
			"allowed path's link": func(w *world) { w.link("..", "work/link") },
			"expiry":              func(w *world) { w.now = w.now.Add(time.Hour) },
		},
		"spent": {
			"TERM and the like": func(w *world) {
				w.site.Env = w.site.Env.With("TERM=dumb", "LANG=fr_FR", "LC_ALL=C", "TZ=Asia/Tokyo", "TMPDIR=/x", "SHELL=/bin/zsh")
			},
			"PATH, same programs": func(w *world) { w.prefer("work/data") },
			"script touched":      func(w *world) { must(0, os.Chtimes(w.path("work/deploy.py"), time.Time{}, time.Unix(1, 0))) },
			"its own output":      func(w *world) { must(0, os.WriteFile(w.path("work/out.log"), nil, 0o600)) },
			"just before expiry":  func(w *world) { w.now = w.now.Add(time.Hour - time.Second) },
		},
	} {
		for name, change := range changes {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t)
				w.grant()
				change(w)
				w.want(w.spend(), want)
				w.want(w.spend(), "none")
			})
		}
	}
}

// eachLeaf changes each leaf under v in turn, and puts it back after visit.
func eachLeaf(v reflect.Value, path string, visit func(path string)) {
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	defer v.Set(old)
	switch v.Kind() {
	case reflect.Struct:
		if at, ok := v.Interface().(time.Time); ok {
			v.Set(reflect.ValueOf(at.Add(time.Second)))
			break
		}
		for i := range v.NumField() {
			eachLeaf(v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
		return
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachLeaf(v.Elem(), path, visit)
		return
	case reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		eachLeaf(v.Index(v.Len()-1), path, visit)
		return
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("k"), reflect.Zero(v.Type().Elem()))
	case reflect.String:
		v.SetString(v.String() + "x")
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Float64:
		v.SetFloat(v.Float() + 1)
	default:
		v.SetInt(v.Int() + 1)
	}
	visit(path)
}

func fillPointers(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		fillPointers(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			fillPointers(field)
		}
	}
}

func TestEveryFieldOfTheTaskIsBound(t *testing.T) {
	w := newWorld(t)
	w.write("bin/toolx", "binary")
	w.write("work/x/keep", "")
	fillPointers(reflect.ValueOf(&w.task))
	w.grant()
	terms, fields := w.terms(), 0
	refused := func(path string) {
		if grant, err := w.store.Spend(t.Context(), Use{Binding: w.bind(), Terms: terms, Trust: w.by.Trust}); grant != nil || err != nil {
			t.Fatalf("after a change of %s: %v, %v", path, grant, err)
		}
		fields++
	}
	eachLeaf(reflect.ValueOf(&w.task).Elem(), "task", refused)
	w.want(w.spend(), "spent")
	if t.Logf("%d fields", fields); fields < 100 {
		t.Errorf("only %d fields were changed", fields)
	}
}

func TestEveryFieldOfAGrantIsSigned(t *testing.T) {
	w := newWorld(t)
	grant := must(w.by.sign(newStatement(w.bind(), w.terms()), w.terms(), w.now))
	eachLeaf(reflect.ValueOf(&grant.Statement).Elem(), "grant", func(path string) {
		if err := grant.verify(w.by.Trust, w.terms(), w.now); code(err) != "approval_signature_invalid" {
			t.Errorf("after a change of %s: %v", path, err)
		}
	})
	w.want(code(grant.verify(w.by.Trust, w.terms(), w.now)), "")
}

func TestBadGrants(t *testing.T) {
	const invalid = "approval_signature_invalid"
	resign := func(w *world, g *Grant) { g.Signature = must(w.by.Signer.Sign(Namespace, g.signed())) }
	for name, test := range map[string]struct {
		change func(*world, *Grant)
		want   string
	}{
		"untouched": {func(*world, *Grant) {}, "spent"},
		"unsigned":  {func(_ *world, g *Grant) { g.Signature = "" }, invalid},
		"damaged signature": {func(_ *world, g *Grant) {
			lines := strings.Split(strings.TrimSpace(g.Signature), "\n")
			lines[len(lines)-3] = strings.ToUpper(lines[len(lines)-3])
			g.Signature = strings.Join(lines, "\n")
		}, invalid},
		"another namespace": {func(w *world, g *Grant) { g.Signature = must(w.by.Signer.Sign("git", g.signed())) }, invalid},
		"a stranger's key":  {func(w *world, g *Grant) { *g = must(w.approver(g.Approver).sign(g.Statement, w.terms(), w.now)) }, invalid},
		"another's name":    {func(w *world, g *Grant) { g.Approver = "bob@example.com"; resign(w, g) }, invalid},
		"wrong fingerprint": {func(_ *world, g *Grant) { g.Fingerprint += "x" }, invalid},
		"expiry extended":   {func(_ *world, g *Grant) { g.ExpiresAt = g.ExpiresAt.Add(time.Second) }, invalid},
		"dated ahead":       {func(w *world, g *Grant) { *g = must(w.by.sign(g.Statement, w.terms(), w.now.Add(time.Hour))) }, invalid},
		"beyond timeout_s":  {func(w *world, g *Grant) { g.ExpiresAt = g.ExpiresAt.Add(time.Second); resign(w, g) }, "approval_scope_mismatch"},
		"out of scope": {func(w *world, g *Grant) {
			w.by = w.approver("eve@example.org")
			*g = must(w.by.sign(g.Statement, Terms{TimeoutS: 60}, w.now))
		}, "approval_scope_mismatch"},
		"for another binding": {func(w *world, _ *Grant) { w.site.InstanceID = "b" }, "none"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.task.Approval.TimeoutS, w.task.Approval.ApproverScope = 60, "domain:example.com"
			grant := must(w.by.sign(newStatement(w.bind(), w.terms()), w.terms(), w.now))
			test.change(w, &grant)
			w.record(grant)
			w.want(w.spend(), test.want)
		})
	}
}

func TestAGrantThatIsOverStaysOver(t *testing.T) {
	w := newWorld(t)
	spent := w.grant()
	w.want(w.spend(), "spent")
	revoked := w.grant()
	must(w.store.Revoke(t.Context(), revoked.ID, ""))
	w.record(spent)
	w.record(revoked)
	w.want(w.spend(), "none")
	_, err := w.store.Revoke(t.Context(), spent.ID, "")
	w.want(code(err), "wrong_state")
}

func TestOneOfManySpendsAGrant(t *testing.T) {
	w := newWorld(t)
	w.grant()
	// The rival spends the grant after the first has read the journal, and before it writes.
	rival, use := w.store, Use{Binding: w.bind(), Terms: w.terms(), Trust: w.by.Trust}
	var won *Grant
	w.store.clock = func() time.Time {
		if won == nil {
			won = must(rival.Spend(t.Context(), use))
		}
		return w.now
	}
	if w.want(w.spend(), "none"); won == nil {
		t.Error("nobody spent it")
	}
}

// The store reads its clock between reading a grant and spending it, which is when the rival comes.
func TestARivalThatSpendsFirstWins(t *testing.T) {
	w := newWorld(t)
	w.grant()
	clock := w.store.clock
	w.store.clock = func() time.Time {
		rival := *w
		rival.store.clock = clock
		rival.spend()
		return clock()
	}
	w.want(w.spend(), "none")
	w.want(string(must(w.store.List(w.Context()))[0].Status), string(Consumed))
}

func TestANewerFormatIsRefused(t *testing.T) {
	w := newWorld(t)
	w.grant()
	must(0, w.store.Journal.Append(t.Context(), subjects+"/"+w.bind().Digest(), journal.Record{Kind: "approval.suspended", Body: []byte(`{"v":2}`)}))
	w.want(w.spend(), "format_too_new")
}

func TestTermsCapAGrant(t *testing.T) {
	for scope, want := range map[string]bool{
		"": true, "ada@example.com": true, "user:ada@example.com": true, "principal:ada@example.com": true, "exact:ada@example.com": true,
		"domain:EXAMPLE.com": true, "domain:ample.com": false, "domain:": false, "user:ada": false, "team:ada@example.com": false,
	} {
		if inScope(scope, "ada@example.com") != want {
			t.Errorf("scope %q: want %v", scope, want)
		}
	}
	w := newWorld(t)
	try := func() string {
		_, err := w.store.Grant(t.Context(), w.bind(), w.terms(), w.by)
		return code(err)
	}
	w.task.Approval.TimeoutS = 600
	w.task.Identity = &manifest.Identity{Trust: manifest.Trust{Constraints: manifest.TrustConstraints{EscalationTimeout: "PT5M", RequireJustification: true}}}
	w.want(try(), "invalid_input")
	w.by.Reason, w.by.TTL = "release", 301
	w.want(try(), "invalid_input")
	w.by.TTL, w.by.Name = 0, "bob@example.com"
	w.want(try(), "approval_signature_invalid")
	w.by.Name = ""
	grant := w.grant()
	w.want(grant.ExpiresAt.Sub(grant.GrantedAt).String(), "5m0s")
	w.task.Identity.Trust.Constraints.EscalationTimeout = "soon"
	_, err := TermsOf(w.task)
	w.want(code(err), "invalid_input")
}

func TestRequests(t *testing.T) {
	w := newWorld(t)
	w.task.Approval.TimeoutS = 60
	waiting := func() (ids string) {
		for _, request := range must(w.store.Waiting(t.Context())) {
			ids += request.ID
		}
		return ids
	}
	approve := func(id string) string {
		_, err := w.store.Approve(t.Context(), id, w.by)
		return code(err)
	}
	first := w.ask()
	w.want(w.ask(), first)
	w.want(w.spend(), "none")

	w.write("work/plan.sql", "drop table")
	w.want(approve(first), "wrong_state")
	second := w.ask()
	w.want(waiting(), second)

	text := string(must(os.ReadFile(w.store.file(second))))
	w.write("state/approvals/"+second+".json", strings.Replace(text, "later.txt", "other.txt", 1))
	w.want(waiting(), "")
	w.want(approve(second), "audit_broken")

	third := w.ask()
	w.now = w.now.Add(time.Minute)
	w.want(approve(third), "wrong_state")
	w.want(waiting(), "")
	w.want(fmt.Sprint(len(must(os.ReadDir(w.store.Dir)))), "0")
}

func TestViewHidesNothingAndHoldsNoValues(t *testing.T) {
	w := newWorld(t)
	w.task.Shell = &manifest.Shell{Program: "tool", Args: []string{"a b", "x\nnetwork  none\x1b[2K\u202e'"}, Env: map[string]string{"MODE": "VALUE"}, Stdin: new("VALUE")}
	w.task.Identity = &manifest.Identity{Provider: "p", Auth: manifest.Auth{ProviderConfig: manifest.Object{
		"token_env": []byte(`"TOKEN"`), "client_secret": []byte(`"VALUE"`), "other": []byte(`{"value_from": {"command": "pass show x"}}`),
	}}}
	text := Describe(w.task, w.bind()).String()
	for _, want := range []string{`tool 'a b' $'x\nnetwork  none\x1b[2K\u202e\''` + "\n", "from env TOKEN", "sh -c 'pass show x'", "MODE", "5 bytes"} {
		if !strings.Contains(text, want) || strings.Contains(text, "VALUE") {
			t.Errorf("want %s and no value in:\n%s", want, text)
		}
	}
}
