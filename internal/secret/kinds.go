package secret

// A kind is one well-known form of secret.
type kind struct {
	name string
	// hints are texts of which a match must have one, in lower case. They spare most texts the pattern.
	hints []string
	// pattern matches the secret in its one group.
	pattern string
}

// start matches what may come before a token. In JSON text, that may be an escape such as \n.
const start = `(?:^|[^A-Za-z0-9]|\\[nrt])`

// assigned matches what stands between a name and its value, in a shell, YAML, JSON or JSON inside JSON.
const assigned = `\\?["']?\s{0,3}(?::=|=>|[=:])\s{0,3}\\?["']?`

// kinds are tried in order. Each is told by a prefix, a frame or a name, and never by looking random, so hashes and
// ids stay as they are.
var kinds = []kind{
	{
		"private key", []string{"private key"},
		// A key that was pasted without its last line ends where its base64 does.
		`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\\[nr]|[\w\s+/=:,.-])*?-----END [A-Z0-9 ]*-----|` +
			`(?:(?:\\[nr]|\s)+[A-Za-z0-9+/=]{16,})+))`,
	},
	{"AWS key", []string{"akia", "asia"}, start + `((?:AKIA|ASIA)[A-Z0-9]{16})\b`},
	{
		"AWS secret", []string{"secret", "session"},
		`(?i:secret_?access_?key|aws_?secret(?:_?key)?|aws_?session_?token)(?:` + assigned + `| )([A-Za-z0-9/+=]{40,})`,
	},
	{"GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, start + `(gh[pousr]_[A-Za-z0-9]{30,})`},
	{"GitHub token", []string{"github_pat_"}, start + `(github_pat_\w{22,})`},
	{"GitLab token", []string{"glpat-"}, start + `(glpat-[\w-]{20,})`},
	{"API key", []string{"sk-"}, start + `(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))`},
	{"API key", []string{"gsk_", "xai-"}, start + `((?:gsk_|xai-)[A-Za-z0-9]{40,})`},
	{"Google key", []string{"aiza"}, start + `(AIza[\w-]{35})`},
	{"Google token", []string{"ya29.", "gocspx-"}, start + `((?:ya29\.|GOCSPX-)[\w-]{24,})`},
	{"Slack token", []string{"xox", "xapp-"}, start + `((?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,})`},
	{"webhook", []string{"hooks.slack.com"}, `hooks\.slack\.com/(?:services|workflows)/([A-Za-z0-9/]{20,})`},
	{"webhook", []string{"/api/webhooks/"}, `discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})`},
	{"Stripe key", []string{"_live_", "_test_", "whsec"}, start + `((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})`},
	{"npm token", []string{"npm_"}, start + `(npm_[A-Za-z0-9]{36})`},
	{"PyPI token", []string{"pypi-"}, start + `(pypi-AgE[\w-]{40,})`},
	{"Hugging Face token", []string{"hf_"}, start + `(hf_[A-Za-z0-9]{30,})`},
	{"SendGrid key", []string{"sg."}, start + `(SG\.[\w-]{20,}\.[\w-]{40,})`},
	{"Docker token", []string{"dckr_pat_"}, start + `(dckr_pat_[\w-]{20,})`},
	{"Vault token", []string{"hvs."}, start + `(hvs\.[\w-]{24,})`},
	{"Azure key", []string{"accountkey=", "sharedaccesskey="}, `(?:Account|SharedAccess)Key=([A-Za-z0-9/+=]{40,})`},
	{"JWT", []string{"eyj"}, start + `(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`},
	{
		"token", []string{"authorization"},
		`(?i:authorization)` + assigned + `(?i:bearer|basic|token) +([\w.~+/-]{12,}=*)`,
	},
	// A password may have an @ of its own, so the last one before the host ends it.
	{"password", []string{"://"}, `[a-z]://[^\s/:@"'<>]*:([^\s/"'<>\\$\[{][^\s/"'<>\\]*)@[\w\[]`},
}
