package web

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/landrail/landrail/internal/testenv"
)

// inboxAct clicks the control with that label for a screen reader, and again if its item had only just moved.
func (p *tab) inboxAct(label string) {
	p.t.Helper()
	for range 50 {
		p.eval(`document.getElementById("toasts").replaceChildren()`)
		p.click(fmt.Sprintf(":is(button, a)[aria-label^=%q]", label))
		if !strings.Contains(p.eval(`document.getElementById("toasts")?.innerText`), "only just moved") {
			return
		}
		time.Sleep(150 * time.Millisecond)
	}
	p.t.Fatalf("%q never settled", label)
}

// inboxPictures takes the page's pictures at both widths, after checking what holds for every screen.
func (p *tab) inboxPictures(name string) {
	p.t.Helper()
	p.inert()
	p.usable()
	for _, width := range []int64{800, 1400} {
		p.resize(width, 1000)
		p.screenshot(fmt.Sprintf("%s-%d", name, width))
	}
}

// inboxAgents adds scripted agents to the configuration, which must also be given its roles.
func (w *world) inboxAgents(roles string, names ...string) {
	w.configure(w.profiles(names...) + "roles: " + roles + "\n")
}

func (w *world) inboxExpect(id, field, want string) {
	w.t.Helper()
	if got := w.json("status", id).Get(field).String(); !strings.Contains(got, want) {
		w.t.Errorf("run %s has %s %q, want %q in it", id, field, got, want)
	}
}

func TestStartingARunAsksForTrustAndConsentAndKeepsTheGoal(t *testing.T) {
	w := newWorld(t, files{
		"repo/.landrail/config.yaml": "checks: ['true']\nenv: [REGION]\n",
		"agents/fresh.sh":            "echo two >a.txt\n",
		"notes.txt":                  "the notes\n",
	})
	w.inboxAgents("{implementer: [fresh], reviewer: [rev]}", "fresh")
	p := w.open("/")
	p.see(".inbox-empty", "Nothing waits for you")
	p.inboxPictures("inbox-empty")

	goal := "Fix it " + hostile
	p.keys("n")
	p.see("#start-goal:focus", "")
	p.fill("#start-goal", goal)
	p.eval(`(s => { s.value = ""; s.dispatchEvent(new Event("change")) })(document.getElementById("start-folder"))`)
	p.fill("#start-typed-folder", "/no/such/"+hostile)
	p.press("Start the run")
	p.see(".form-error", "there is no folder")
	p.reload()
	if got := p.value("#start-goal"); got != goal {
		t.Fatalf("after an error and a reload the goal is %q", got)
	}
	p.fill("#start-typed-folder", w.repo)
	p.do(chromedp.SetUploadFiles("#start-picker", []string{filepath.Join(w.dir, "notes.txt")}))
	for _, name := range []string{"image.png", "image.png", ".env", "<img data-hostile src=x>.txt"} {
		p.eval(`(data => {
			data.items.add(new File(["pasted"], ` + quoted(name) + `));
			document.getElementById("start-goal").dispatchEvent(
				new ClipboardEvent("paste", {clipboardData: data, bubbles: true, cancelable: true}));
		})(new DataTransfer())`)
	}
	p.press("Options")
	p.fill("#start [name=dollars]", "2.5")

	// Declining trusts nothing, and neither does agreeing to a file that has been edited since.
	p.press("Start the run")
	p.see("#consent", "REGION")
	p.inboxPictures("inbox-trust")
	p.press("Cancel")
	w.exits(3, w.program, "trust")
	p.press("Start the run")
	p.see("#consent", "REGION")
	w.write("repo/.landrail/config.yaml", "checks: ['true']\nenv: [REGION, ZONE]\n")
	p.press("Trust it and start")
	p.see("#consent", "ZONE")
	w.exits(3, w.program, "trust")
	p.press("Trust it and start")

	p.see("#consent", "Let runs call fresh?")
	if w.json("agents", "list").Get(`agents.#(name=="fresh").vetted`).Bool() {
		t.Error("the agent was vetted before the person agreed")
	}
	p.press("Allow and start")
	p.see(".form-error", "cannot attach .env")
	p.inboxPictures("inbox-start")
	p.click(`[aria-label="Remove .env"]`)
	p.press("Start the run")
	p.see("#toasts", "without your 1 uncommitted file")
	p.see("#item-1[data-kind=candidate]", "Fix it")
	p.inert()
	if got := p.value("#start-goal"); got != "" {
		t.Errorf("the goal stayed in the form: %q", got)
	}
	w.inboxExpect("1", "goal", goal)
	w.inboxExpect("1", "budget.max_cost_usd", "2.5")
	for i, name := range []string{"notes.txt", "image.png", "image-2.png", "<img data-hostile src=x>.txt"} {
		w.inboxExpect("1", fmt.Sprint("attachments.", i), name)
	}
	if kept := w.sh(`cat "$LANDRAIL_HOME"/runs/1/attachment-*`); !strings.Contains(kept, "the notes\n") {
		t.Errorf("the attachments hold %q", kept)
	}
}

func TestSteeringStoppingAndResumingLeaveTypingAlone(t *testing.T) {
	w := newWorld(t, files{
		"agents/said": hostile + "\n",
		"agents/impl.sh": `if told 'be quick' || told FINISH; then echo two >a.txt; exit; fi
			cat "$AGENTS/said"; told STEERED && echo heard the note; hold never`,
	})
	p := w.open("/")
	w.landrail("run", "--detach", "--check", "true", "be slow "+hostile)
	w.landrail("run", "--detach", "--check", "true", "--after", "1", "Then update the manual")
	p.see("#work-1 .inbox-activity", hostile)
	p.see("#work-1 .inbox-spend", "call")
	p.see("#work-2", "queued")

	p.inboxAct("Steer #1")
	p.fill("dialog[open] textarea", "STEERED "+hostile)
	w.landrail("run", "--check", "true", "be quick")
	p.see("#item-3", "be quick")
	if got := p.value("dialog[open] textarea:focus"); got != "STEERED "+hostile {
		t.Errorf("after a live update the note is %q", got)
	}
	p.inboxPictures("inbox-steer")
	p.press("Send the note")
	p.see("#work-1 .inbox-activity", "heard the note")
	p.inboxPictures("inbox-work")

	p.inboxAct("Stop #2")
	p.see("#stopped-2", "")
	p.inboxAct("Archive #2")
	p.gone("#stopped-2")
	p.inboxAct("Stop #1")
	p.see("#stopped-1", "be slow")
	w.inboxExpect("1", "state", "stopped")
	w.landrail("steer", "1", "FINISH")
	p.inboxAct("Resume #1")
	p.fill("#start-goal", "half a thought")
	p.see("#item-1[data-kind=candidate]", "be slow")
	if got := p.value("#start-goal:focus"); got != "half a thought" {
		t.Errorf("after a live update the goal is %q", got)
	}

	p.keys(kb.Escape)
	p.keys("jj")
	p.see(".inbox-item:nth-child(2):focus", "")
	id := strings.TrimPrefix(p.eval("document.activeElement.id"), "item-")
	p.keys(kb.Enter)
	p.until(`location.pathname === "/runs/` + id + `"`)
}

func TestAPlanAFailoverAndAQuestionAreAnsweredAsTheyWereShown(t *testing.T) {
	testenv.Program(t, "curl")
	const markup = "<img data-hostile src=x onerror=alert(1)>"
	w := newWorld(t, files{
		"agents/planner.sh": `echo '{"summary": "Store it.", "steps": ["Write two", "` + markup + `"], "risks": ["None"]}'`,
		"agents/impl.sh":    "echo 'quota exceeded' >&2; exit 1\n",
		"agents/spare.sh": `if told 'use SQLite'; then echo SQLite >a.txt
				tool send_mail 'the cache is stale ` + markup + `'; tool propose_memory 'gen/ is ` + markup + `'
			elif told 'you choose'; then tool ask_operator 'Really me?'
			else tool ask_operator 'Which store? ` + markup + `'; fi >/dev/null`,
	})
	w.inboxAgents("{planner: [planner], advisor: [rev], implementer: [impl, spare], reviewer: [rev]}", "planner", "spare")
	w.landrail("agents", "vet", "planner", "--yes")
	w.landrail("agents", "vet", "spare", "--yes")
	p := w.open("/")
	p.fill("#start-goal", "Keep sessions in a store")
	p.click("#start [name=plan]")
	p.press("Options")
	p.fill("#start [name=check]", "true")
	p.press("Options")
	p.press("Start the run")
	p.see("#item-1 .inbox-plan", markup)
	p.see(`#item-1 a[href="/runs/1#plan-comments"]`, "Comment")
	w.exits(4, w.program, "run", "--approve-plan", "--check", "true", "Drop the old tables")
	w.exits(4, w.program, "run", "--no-plan", "--check", "true", "Speed up the parser")
	p.see("#item-3[data-kind=failover]", "quota")
	p.inboxPictures("inbox-decisions")

	p.inboxAct("Abort #3")
	p.press("Abort")
	p.gone("#item-3[data-kind=failover]")
	p.inboxAct("Edit the plan of #1")
	p.fill("dialog[open] textarea", "No steps.")
	p.press("Continue with this plan")
	p.see("dialog[open] .form-error", "numbered line")
	p.fill("dialog[open] textarea", "Mine.\n\n1. Take care")
	p.press("Continue with this plan")
	p.see("#item-1[data-kind=failover]", "quota")
	w.inboxExpect("1", "plan.steps.0", "Take care")

	// The second tab still offers to abort a plan that the first has approved.
	other := w.open("/")
	other.inboxAct("Abort #2")
	p.inboxAct("Approve #2")
	p.see("#item-2[data-kind=failover]", "")
	other.press("Abort")
	other.see("dialog[open] .form-error", "was decided elsewhere")
	other.press("Cancel")
	w.inboxExpect("2", "state", "waiting")

	// An answer to one question is not taken for the next, and is not lost.
	p.inboxAct("Switch agent #1")
	p.see("#item-1[data-kind=question]", "Which store? "+markup)
	other.inboxAct("Answer #1")
	other.fill("dialog[open] textarea", "use SQLite")
	p.inboxAct("Answer #1")
	p.fill("dialog[open] textarea", "you choose")
	p.inboxPictures("inbox-answer")
	p.press("Send and continue")
	other.see("#item-1", "Really me?")
	other.press("Send and continue")
	other.see("dialog[open] .form-error", "your answer was not used")
	other.press("Cancel")
	other.inboxAct("Answer #1")
	if got := other.value("dialog[open] textarea"); got != "use SQLite" {
		t.Errorf("the refused answer is now %q", got)
	}
	other.press("Send and continue")
	p.see("#item-1[data-kind=candidate]", "")
	p.see("#item-mail-1", "the cache is stale "+markup)
	p.see("[data-kind=memory]", "gen/ is "+markup)
	p.inboxPictures("inbox-mixed")
	p.inboxAct("Mark as read")
	p.gone("#item-mail-1")
	p.inboxAct("Approve m")
	p.gone("[data-kind=memory]")
	if got := w.json("memory", "list").Get("facts.0.status").String(); got != "approved" {
		t.Errorf("the fact is %s", got)
	}
}

func TestAHeldHostIsAnsweredWhileItsRunIsAtWork(t *testing.T) {
	testenv.Program(t, "curl")
	var reached atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	w := newWorld(t, files{
		"config.yaml":    "permissions: full\n",
		"agents/impl.sh": "curl -sk https://origin.onion/; echo two >a.txt\n",
	})
	// Go's resolver looks up no such name, so only this proxy could serve it.
	w.env = w.env.With("HTTPS_PROXY="+proxy.URL, "GODEBUG=netdns=go")
	w.landrail("run", "--detach", "--check", "true", "Fetch the list")
	p := w.open("/")
	p.see("#item-q1", "impl wants to reach origin.onion")
	p.see("#work-1", "It waits for your answer")
	if reached.Load() != 0 {
		t.Error("the request went out before the answer")
	}
	p.inboxAct("Allow q1")
	p.see("#item-1", "Fetch the list")
	if reached.Load() == 0 {
		t.Error("the request that was allowed never went out")
	}
}

const inboxTasks = `version: "0.2"
workflows:
  - id: w
    name: W
    tasks:
      - &task
        id: slow
        name: Task
        target: {session_target: shell}
        schedule: {cron: "0 0 * * *"}
        shell: {program: sh, args: [-c, "echo working! >&2; sleep 120"]}
      - <<: *task
        id: deploy
        approval: {policy: manual}
        shell: {program: echo, args: ["<img data-hostile src=x>", "THE-END\u200b"]}
`

func TestAllowancesApprovalsLimitsAndWorkflowsAreAnswered(t *testing.T) {
	w := newWorld(t, files{
		"repo/.gitignore": "version.sh\n",
		"repo/version.sh": "VERSION=1\n",
		"repo/check.sh":   "set -e\n. ./version.sh\n",
		"tasks.yaml":      inboxTasks,
	})
	tasks := filepath.Join(w.dir, "tasks.yaml")
	w.exits(4, w.program, "run", "--check", "sh check.sh", "Raise the version")
	w.exits(4, w.program, "task", "exec", tasks, "deploy")
	w.write("agents/rev.sh", "block 'not yet'\n")
	w.write("agents/impl.sh", "echo more >>a.txt\n")
	w.landrail("run", "--detach", "--check", "true", "--max-calls", "2", "Tidy the tests")
	p := w.open("/")
	p.see("#item-1[data-kind=allowance]", "version.sh")
	p.see("[data-kind=approval]", `THE-END\u200b`)
	p.see("#item-2", "budget_exhausted")
	w.write("agents/rev.sh", "pass\n")
	p.inboxPictures("inbox-approvals")

	p.inboxAct("Allow #1")
	p.see("#item-1[data-kind=candidate]", "")
	w.inboxExpect("1", "allowed.0.name", "version.sh")
	p.inboxAct("Approve a")
	p.gone("[data-kind=approval]")
	w.landrail("task", "exec", tasks, "deploy")
	p.inboxAct("Raise the limits of #2")
	p.fill("dialog[open] [name=calls]", "many")
	p.press("Resume")
	p.see("dialog[open] .form-error", "whole number")
	p.fill("dialog[open] [name=calls]", "6")
	p.press("Resume")
	p.see("#item-2[data-kind=candidate]", "")

	// A workflow whose process was killed waits for a decision. Its retry runs in the server, and can be stopped.
	job := w.command(w.program, "task", "exec", tasks, "slow")
	output, err := job.StderrPipe()
	w.check(err)
	w.check(job.Start())
	_, err = bufio.NewReader(output).ReadString('!')
	w.check(err)
	p.see("[id^=work-t]", "running")
	w.check(job.Process.Kill())
	_ = job.Wait() // it was killed
	p.reload()
	p.see("[data-kind=workflow]", "")
	p.inboxAct("Retry t")
	p.inboxAct("Stop t")
	p.see("#toasts", "stopped")
	p.gone("[id^=work-t]")
}

func TestALongInboxIsPagedAndAnItemThatMovesTakesNoClick(t *testing.T) {
	w := newWorld(t, files{"tasks.yaml": inboxTasks})
	tasks := filepath.Join(w.dir, "tasks.yaml")
	for i := range 21 {
		name := fmt.Sprint("number-", i+1, "-x")
		w.write("tasks.yaml", strings.Replace(inboxTasks, "deploy", name, 1))
		w.exits(4, w.program, "task", "exec", tasks, name)
	}
	p := w.open("/")
	p.see(".inbox-pager", "1–20 of 21")
	p.keys("]")
	p.see(".inbox-pager", "21–21 of 21")
	p.see(".inbox-item", "number-21-")
	p.inboxPictures("inbox-paged")
	p.inboxAct("Deny a")
	p.see(".inbox-item", "number-1-") // the second page is gone, so the first is shown

	// The button is pressed at the very moment when an update has put its item in another's place.
	p.eval(`import("/assets/base.js").then(base => base.onChange(() => {
		if (document.querySelectorAll(".inbox-item").length === 19) document.querySelector("[value=approve]").click();
	}))`)
	p.keys("j")
	w.landrail("decide", w.json("inbox").Get("items.0.id").String(), "deny")
	p.see("#toasts", "only just moved")
	p.see(".inbox-item:focus", "number-2-")
	if left := w.json("inbox").Get("items.#").Int(); left != 19 {
		t.Errorf("%d requests wait, want 19", left)
	}
}

func TestAFailedCallIsRetriedAndAPlanIsApprovedAsAStack(t *testing.T) {
	w := newWorld(t, files{
		"agents/planner.sh": `echo '{"summary": "In two steps.", "steps": ["Add one", "Add another"], "risks": ["None"]}'`,
		"agents/impl.sh":    "echo 'quota exceeded' >&2; exit 1\n",
		"agents/spare.sh":   "echo spare >a.txt; echo done\n",
	})
	w.inboxAgents("{planner: [planner], advisor: [rev], implementer: [impl, spare], reviewer: [rev]}", "planner", "spare")
	w.landrail("agents", "vet", "planner", "--yes")
	w.landrail("agents", "vet", "spare", "--yes")
	w.exits(4, w.program, "run", "--no-plan", "--check", "true", "Count on")
	w.exits(4, w.program, "run", "--approve-plan", "--check", "true", "Count twice")
	w.write("agents/impl.sh", "echo more >>a.txt; echo done\n")

	p := w.open("/")
	p.inboxAct("Retry #1")
	w.awaitStatus("1", "ready")
	p.see("#item-1[data-kind=candidate]", "")
	if diff := w.landrail("diff", "1"); !strings.Contains(diff, "+more") {
		t.Errorf("another agent took over:\n%s", diff)
	}

	p.inboxAct("Approve as a stack #2")
	p.see("#item-3", "")
	w.awaitStatus("3", "ready")
	w.inboxExpect("3", "stack.plan.step", "2")
}
