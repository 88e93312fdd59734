package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

const npmrc = "fund=false\n//npm.test/:_authToken=SESAME\n"

func TestSettingsAreShownWithoutCredentialsAndKeepThem(t *testing.T) {
	t.Run("plain", func(t *testing.T) { editSettings(t, "") })
	t.Run("converted", func(t *testing.T) { editSettings(t, "* text eol=crlf\n") })
}

func editSettings(t *testing.T, attributes string) {
	content := files{
		".gitattributes": attributes, ".npmrc": npmrc, "web/.npmrc": "fund=false\n", "secrets/.npmrc": "a=SESAME\n",
		".yarnrc.yml": "npmAuthToken: [SESAME\n", "gradle.properties": "storePassword=SESAME\n",
	}
	f := newFixture(t, content)
	const look = `fails grep -r SESAME .; git cat-file --batch-all-objects --batch | fails grep -a SESAME
		test ! -e .yarnrc.yml; cat .npmrc | tr -d '\r'`
	shown := []string{"fund=false", "//npm.test/:_authToken="}
	slot := f.acquire("1")
	f.equal("implementer", f.inside(f.work(slot, f.base.Tree), look), shown)
	f.equal("untouched", f.snapshot(slot).Tree, f.base.Tree)

	saved := f.edit(slot, f.base.Tree, "echo audit=false | tee -a .npmrc >web/.npmrc; echo a=b >gradle.properties")
	content[".npmrc"], content["web/.npmrc"] = npmrc+"audit=false\n", "audit=false\n"
	f.equal("the candidate", f.tree(saved.Tree), content)
	f.equal("an edit that would lose the password", saved.Dropped, []string{"gradle.properties"})
	f.equal("checks", f.inside(f.clean(slot, saved.Tree, ForChecks), look+"; cat web/.npmrc gradle.properties | tr -d '\r'"),
		append(shown, "audit=false", "audit=false", "storePassword="))

	var diff strings.Builder
	f.ok(f.repo.Diff(t.Context(), &diff, f.base.Tree, saved.Tree))
	if !strings.Contains(diff.String(), " //npm.test/:_authToken=\n+audit=false\n") || strings.Contains(diff.String(), "SESAME") {
		t.Errorf("the diff:\n%s", &diff)
	}
	f.refused(f.repo.Patch(t.Context(), io.Discard, f.base.Tree, saved.Tree, func(string, io.Reader) error { return nil }),
		fault.SecretInCandidate)

	saved = f.edit(slot, saved.Tree, "sed -i /fund/d .npmrc; rm gradle.properties")
	content[".npmrc"] = "//npm.test/:_authToken=SESAME\naudit=false\n"
	f.equal("after another round", f.tree(saved.Tree), content)
	f.equal("a deletion", saved.Dropped, []string{"gradle.properties"})
}

func TestANewBaseThatGainsACredentialIsScrubbed(t *testing.T) {
	f := newFixture(t, files{".yarnrc.yml": "a: b\n"})
	f.ok(f.acquire("1").Release())
	old := f.base
	f.commit(files{".yarnrc.yml": "npmAuthToken: 'SESAME'\n"})
	f.equal("files", f.onDisk(f.work(f.acquire("2"), f.base.Tree)[0].Source), files{".yarnrc.yml": "npmAuthToken: ''\n"})
	f.equal("a commit under review", must(f.repo.Adopt(t.Context(), "3", old, f.base, f.view)).Dropped, []string{".yarnrc.yml"})
}

func TestAWorkerEditsSettingsWithoutTheirCredentials(t *testing.T) {
	f := newFixture(t, files{".npmrc": npmrc, "web/.npmrc": "a=b\n"})
	ctx := t.Context()
	exported := must(f.filter().Export(ctx, f.base.Tree))
	f.equal("exported", f.tree(exported), files{".npmrc": "fund=false\n//npm.test/:_authToken=\n", "web/.npmrc": "a=b\n"})
	edited := func(text string) string {
		id := must(writeObject(ctx, f.repo.store, "blob", text))
		return must(f.repo.edit(ctx, exported, []entry{{".npmrc", "100644", id}, {"web/.npmrc", "100644", id}}))
	}
	const text = "# The token stays\n//npm.test/:_authToken=\n"
	f.equal("imported", f.tree(must(f.filter().Import(ctx, f.repo.Store(), edited(text)))),
		files{".npmrc": "# The token stays\n//npm.test/:_authToken=SESAME\n", "web/.npmrc": text})
	_, err := f.filter().Import(ctx, f.repo.Store(), edited("fund=true\n"))
	f.refused(err, fault.UnsafePath)
}

func TestVariantsAreScrubbedAndWhatIsHiddenWholeIsNamed(t *testing.T) {
	f := newFixture(t, files{".npmrc.ci": npmrc, "service-account-auth.json": "{}", ".yarnrc.yml": "a: [SESAME\n"})
	f.equal("files", f.onDisk(f.work(f.acquire("1"), f.base.Tree)[0].Source),
		files{".npmrc.ci": "fund=false\n//npm.test/:_authToken=\n"})
	warnings, _, err := f.repo.Prepare(t.Context(), f.base, f.view)
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], `the settings in ".yarnrc.yml",`) {
		t.Errorf("warnings: %q, %v", warnings, err)
	}
}

func TestUncommittedEditsToCommittedSettingsApply(t *testing.T) {
	f := newFixture(t, files{".npmrc": "a=b\n"})
	for _, name := range []string{".npmrc", ".pypirc"} {
		f.ok(os.WriteFile(filepath.Join(f.repo.root, name), []byte(npmrc), 0o600))
	}
	f.base = must(f.repo.Capture(t.Context(), f.base, f.view))
	slot := f.acquire("1")
	f.equal("files", f.inside(f.work(slot, f.base.Tree), `test ! -e .pypirc; cat .npmrc
		git cat-file --batch-all-objects --batch | fails grep -a SESAME`),
		[]string{"fund=false", "//npm.test/:_authToken="})
}
