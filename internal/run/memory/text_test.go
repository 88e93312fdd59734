package memory

import (
	"errors"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/redact"
)

// The keys are joined here, so that no scanner takes this file for a leak.
func TestSecretShapedFactsAreRefused(t *testing.T) {
	const body = "q7Zr2LmX9vKp4TbW8nYc3HdF6sJg1AeU5oRi"
	known := redact.New("open sesame please")
	for _, text := range []string{
		"deploy with ghp_" + body,
		"the key is sk-" + "ant-api03-" + strings.ToLower(body),
		"use AKIA" + strings.ToUpper(body[:16]),
		"slack wants xoxb-" + "1234567890-1234567890-abc",
		"-----BEGIN OPENSSH PRIVATE" + " KEY-----",
		"eyJ" + "hbGciOiJub25l.eyJzdWIiOiJtZSJ9.",
		"connect to postgres://app:" + "swordfish@db/app",
		"set DB_PASSWORD=swordfish",
		"The password is hunter22.",
		`{"api_key": "0123456789abcdef"}`,
		"send Authorization: Bearer abc123def456",
		"paste " + body + " when asked",
		"say open sesame please",
		"say open\nsesame   please",
		"deploy with gh\u200bp_" + strings.ToLower(body),
		"deploy with gh\x1b[0mp_" + strings.ToLower(body),
	} {
		if line, err := Clean(text, known); !errors.Is(err, errSecret) {
			t.Errorf("Clean(%q) = %q, %v", text, line, err)
		}
	}
}

func TestOrdinaryFactsAreKept(t *testing.T) {
	for _, text := range []string{
		"The token is read from GITHUB_TOKEN.",
		"Set API_KEY=$YOUR_KEY or password: <yours> before make e2e",
		"The private key is ~/.ssh/id_ed25519",
		"Requests carry bearer tokens",
		"Connect to postgres://app:${PASSWORD}@db:5432/app or http://localhost:8080/a@b",
		"Commit 8e5e110c2a7d4f0b9e1a3c5d7f90b2a4c6e8d0f1 broke the build",
		"See src/main/java/com/Example/OAuth2ClientRegistrationFactoryTest.java",
		"TestHTTP2ServerClosesIdleConnectionsAfter30Seconds is flaky",
		"The task-scheduler-integration-tests need Docker",
		"テストは make test で実行する",
		"می\u200cخواهم",
	} {
		if line, err := Clean(text, redact.New()); line != text || err != nil {
			t.Errorf("Clean(%q) = %q, %v", text, line, err)
		}
	}
}

func TestAFactHoldsNothingThatItsApproverCannotSee(t *testing.T) {
	line, err := Clean("\ufeff use\r\n\tmake\U000e0041\U000e0100\u3164 \x1b[8mtest\u202e", redact.New())
	if line != "use make test" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
}

func FuzzClean(f *testing.F) {
	f.Add("gen/ is written by make proto")
	f.Add("token: \x1b]0;a\a abc123\xff\n")
	known := redact.New()
	f.Fuzz(func(t *testing.T, text string) {
		line, err := Clean(text, known)
		if err != nil {
			return
		}
		if again, err := Clean(line, known); again != line || err != nil || len(line) > MaxText || strings.ContainsAny(line, "\n\r\x1b") {
			t.Errorf("%q became %q, and then %q, %v", text, line, again, err)
		}
	})
}
