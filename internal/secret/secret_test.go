package secret_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/secret"
)

// filler makes the body of a made-up secret, so that this file holds nothing that a scanner would report.
func filler(length int) string { return strings.Repeat("Q7ZX", length/4+1)[:length] }

func TestSecretsAreMasked(t *testing.T) {
	key := "-----BEGIN RSA PRIVATE " + "KEY-----\n" + filler(64) + "\n" + filler(64)
	masked := strings.ReplaceAll(key, filler(64), "[masked private key]")
	for text, want := range map[string]string{
		"AKIA" + filler(16) + "로 배포":                                "[masked AWS key]로 배포",
		"aws_secret_access_key = " + filler(40):                     "aws_secret_access_key = [masked AWS secret]",
		`"SecretAccessKey": "` + filler(40) + `"`:                   `"SecretAccessKey": "[masked AWS secret]"`,
		"ghp_" + filler(36) + " ghs_" + filler(36):                  "[masked GitHub token] [masked GitHub token]",
		"KEY=sk-ant-api03-" + filler(90):                            "KEY=[masked API key]",
		"?key=AIza" + filler(35) + "&q=1":                           "?key=[masked Google key]&q=1",
		"AQ." + filler(50):                                          "[masked Google key]",
		"xoxb-1" + filler(30):                                       "[masked Slack token]",
		"sk_live_" + filler(24):                                     "[masked Stripe key]",
		"eyJ" + filler(20) + ".eyJ" + filler(20) + "." + filler(20): "[masked JWT]",
		"-H 'Authorization: Bearer " + filler(20) + "'":             "-H 'Authorization: Bearer [masked token]'",
		"postgres://app:p@ss:w0rd@db:5432/x":                        "postgres://app:[masked password]@db:5432/x",
		"redis://:hunter2@cache":                                    "redis://:[masked password]@cache",
		key + "\n-----END RSA PRIVATE KEY-----\nThanks":             masked + "\n-----END RSA PRIVATE KEY-----\nThanks",
		key + "\nWhy does it fail?":                                 masked + "\nWhy does it fail?",
	} {
		got, kinds := secret.Mask("see\n" + text)
		if got != "see\n"+want || len(kinds) != 1 {
			t.Errorf("got %q (%v), want %q", got, kinds, want)
		}
		if again, kinds := secret.Mask(got); again != got || len(kinds) > 0 {
			t.Errorf("masking %q again gave %q", got, again)
		}
		var decoded string
		inJSON, _ := secret.Mask(testkit.JSON("see\n" + text))
		if err := json.Unmarshal([]byte(inJSON), &decoded); err != nil || decoded != got {
			t.Errorf("in JSON it became %s", inJSON)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
		"sha256:" + strings.Repeat("ab12", 16),
		"550e8400-e29b-41d4-a716-446655440000",
		"github.com/x/y v1.0.1 h1:GzkhY7T5VNhEkwH0PVJgjz+fX1rhBrR7pRT3mDkpeCY=",
		"task-" + filler(40) + " and sk-learn-is-a-library-for-machine-learning",
		"https://example.com:8080/a@b and ssh://git@example.com:22/r and http://localhost:3000?to=a",
		"postgres://app:${DB_PASSWORD}@db/x",
		"Authorization: Bearer $TOKEN",
		"It looks for -----BEGIN RSA PRIVATE " + "KEY----- in each file",
	} {
		if got, kinds := secret.Mask(text); got != text || len(kinds) > 0 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMaskAllReachesEveryText(t *testing.T) {
	type inner struct{ Lines []string }
	type outer struct{ Inner *inner }
	var held any = outer{&inner{[]string{"fine", "npm_" + filler(36)}}}
	if kinds := secret.MaskAll(&held); len(kinds) != 1 || strings.Contains(testkit.JSON(held), "Q7") {
		t.Errorf("%v: %s", kinds, testkit.JSON(held))
	}
}
