package actors

import (
	"path"
	"regexp"
	"strings"
)

var secretPath = regexp.MustCompile(`(?i)(^|/)(` + strings.Join([]string{
	`(\.(git|ssh|aws|gnupg|kube|docker|azure)|\.?secrets)/.*`,
	`\.env(rc|[._-][^/]*)?(/.*)?`, `\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)`,
	`id_(rsa|dsa|ecdsa|ed25519)[^/]*`,
	`[^/]*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|creds|nk)`, `[^/]*\.(tfstate|tfvars)[^/]*`,
	`\.?(credentials?|secrets?|kubeconfig)(\.[^/]*)?`, `service.?account[^/]*\.json`,
}, "|") + `)(:[\d-]+)?$`)

// HoldsSecrets reports whether a path is of a kind that holds credentials. No
// excerpt of such a file reaches a model or the log, whoever read it.
func HoldsSecrets(name string) bool {
	return secretPath.MatchString(path.Clean(strings.ReplaceAll(name, `\`, "/")))
}

// HoldsKey reports whether a text has a private key in it, whatever its file is called.
func HoldsKey(text string) bool { return strings.Contains(text, "PRIVATE KEY-----") }
