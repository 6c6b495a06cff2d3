package actors

import (
	"path"
	"regexp"
	"slices"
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

// keyMarks are texts that private keys have in them: PEM and OpenSSH, PGP, SSH2, PuTTY and age, in that order.
var keyMarks = []string{
	"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PGP SECRET KEY BLOCK-----", "PRIVATE KEY ----",
	"PuTTY-User-Key-File-", "AGE-SECRET-KEY-1",
}

// HoldsKey reports whether a text has a private key in it, whatever its file is called.
func HoldsKey(text string) bool {
	return slices.ContainsFunc(keyMarks, func(mark string) bool { return strings.Contains(text, mark) })
}
