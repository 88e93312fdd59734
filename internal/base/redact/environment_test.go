package redact

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/proc"
)

func TestEnvironmentTellsSecretsFromSettings(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(`AWS_SECRET_ACCESS_KEY=«/wJalrFAKE/K7MDENG/bPxRfiCY»
		GITHUB_TOKEN=«fake-github-token»
		PGPASSWORD=«correct horse battery»
		npm_config__authToken=«token-0123456»
		DB_PASS=«only-some-words»
		STRIPE_KEY=«fake_0123456789»
		SECRET_KEY_BASE=«abcdefabcdefabcdef»
		OPENAI_API_KEY_2=«fake-openai-value»
		AWS_ACCESS_KEY_ID=«FAKE0123456789ABCD»
		AUTH_HEADER=Bearer «fake0123456789»
		DATABASE_URL=postgres://app:«in-the-url-0123»@db.test/app
		SENTRY_DSN=https://«0123456789abcdef01234567»@sentry.test/1
		STRIPE_SK=«sk_live_fake0123456789abcdef»
		GITHUB_TOKEN_USER=«ghp_fakeuser0123456789»
		NPM_CONFIG__AUTH=«ZmFrZTpmYWtlMDEyMzQ1Njc4OQ==»
		STORAGE=AccountName=a;AccountKey=«FAKEfake0123456789==»;Suffix=b
		DB_DSN=root:«fakepass012345»@tcp(db)/app
		FEED=https://feed.test/a?api_key=«fake0123456789»
		SLACK_WEBHOOK_URL=«https://hooks.test/services/T000/B000/fake0123»`) {
		before, rest, _ := strings.Cut(strings.TrimSpace(line), "«")
		secret, after, _ := strings.Cut(rest, "»")
		if got := Environment(proc.Env{before + secret + after}); !slices.Contains(got, secret) {
			t.Errorf("%s: got %q", line, got)
		}
	}
	settings := strings.Fields(`TOKENIZERS_PARALLELISM=false TOKENIZER=cl100k_base_v2 KEYMAP=us-international-2 PWD=/Users/Pat/none/../a.txt
		PWD=/tmp/Projects/Shop2 SSH_AUTH_SOCK=/tmp/ssh-XXXX/agent.1 GOOGLE_APPLICATION_CREDENTIALS=/nowhere/keys/gcp SSH_KEY=~/.ssh/id_ed25519
		TLS_PRIVATE_KEY=certs/server.pem SECRET_NAME=payments-service PASSWORD_STORE_DIR=some-long-folder GCM_CREDENTIAL_STORE=secretservice
		GIT_AUTHOR_NAME=Somebody-Long GIT_CONFIG_KEY_0=safe.directory CACHE_KEY=node-modules-v2 STRIPE_PUBLISHABLE_KEY=pk_test_0123456789
		AUTH_URL=https://login.example.com/v2 AUTH_TOKEN=op://vault/item/field WEBHOOK_URL=http://localhost:3000/hook
		API_KEY=your-api-key-here DATABASE_URL=postgres://postgres:postgres@localhost/app JWT_ALGORITHM=ECDSA-with-SHA256
		SSH_ASKPASS=ksshaskpass-5 OAUTH_CLIENT_ID=0123456789abcdef AUTH=authentication SECRETARY=Somebody-Long`)
	if got := Environment(settings); got != nil {
		t.Errorf("took %q for secrets", got)
	}
}

func TestScriptsLoseOnlyTheirCredentials(t *testing.T) {
	t.Parallel()
	for line := range strings.SplitSeq(`export TOKEN=«abc»|export A=1 DB_PASSWORD=«'a b'"c"»; echo|  # export OLD_API_KEY=«"a\"b"»
export PRIVATE_KEY=«"one
two"»|export TOKEN=«${TOKEN:-abc}»|export OTHER=«ghp_0123456789abcdefghij»|setenv API_TOKEN «abc»|set -gx SECRET_KEY «'abc'»
$env:TOKEN = «"abc"»|os.environ["PASSWORD"] = «"abc"»|{"env_vars": {"TOKEN": «"abc"», "A": "b"}}|# don't
TOKEN=«abc» # can't|$key = $keyval[0]|parse key = value lines|
password = «abc»|PASS=«'$ecret'»|export DJANGO_SETTINGS_MODULE=shop.settings KEY_FILE=/a TOKEN="$OTHER" PS1="(a) ${PS1:-}"`, "|") {
		want := regexp.MustCompile("«[^»]*»").ReplaceAllString(line, `""`)
		if got := WithoutCredentials(strings.NewReplacer("«", "", "»", "").Replace(line)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	got := WithoutCredentials("set \"TOKEN=abc\"\r\nexport INDEX=https://me:p@ss@pypi.test/simple GIT=ssh://git@git.test/a\n")
	if diff := cmp.Diff("set \"TOKEN=\"\r\nexport INDEX=https://pypi.test/simple GIT=ssh://git@git.test/a\n", got); diff != "" {
		t.Error(diff)
	}
}

func FuzzWithoutCredentials(f *testing.F) {
	f.Add("export TOKEN='a\nset \"KEY=b\" setenv PASS $(c) \"secret\": ")
	f.Fuzz(func(t *testing.T, text string) {
		if got := WithoutCredentials("TOKEN=sesame4711\n" + text); !strings.HasPrefix(got, "TOKEN=\"\"\n") {
			t.Errorf("got %q", got)
		}
	})
}

// Whichever way a file spells a secret, its place there is enough to mask the secret itself.
func TestASecretIsKnownAgainFromAnyOfItsForms(t *testing.T) {
	t.Parallel()
	// No encoder both leaves a plus as it is and writes one for a space.
	secrets := rapid.StringMatching(`[a-z]{2}([a-zA-Z0-9/+&"é-]{14,40}|[a-z0-9/& ]{14,40})[a-z]{2}`)
	for seed := range 10 {
		secret := secrets.Example(seed)
		for _, form := range forms(secret) {
			text := strings.Repeat(".", blockSize-5) + form + "."
			matches, err := New(secret).Locate(strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			again := New()
			for _, m := range matches {
				again.Add(Readings(text[m.Offset:][:m.Length])...)
			}
			if rest := strings.Replace(again.String(secret), Mask, "", 1); len(rest) > 2 || again.String(form) != Mask {
				t.Errorf("after %q, %q of %q shows", form, rest, secret)
			}
		}
	}
}

func TestASecretOfSeveralLinesIsMaskedInADiff(t *testing.T) {
	t.Parallel()
	if got := New("line one\nline two").String("+line one\n+line two\n"); got != "+"+Mask+"\n" {
		t.Errorf("got %q", got)
	}
}
