package actors

import (
	"path"
	"slices"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

var secretPath = lazy.Regexp(`(?i)(^|/)(` + strings.Join([]string{
	`(\.docker|\.?secrets)/.*`,
	`\.env(rc|[._-][^/]*)?(/.*)?`, `\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)`,
	`id_(rsa|dsa|ecdsa|ed25519)[^/]*`,
	`[^/]*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|creds|nk)`, `[^/]*\.(tfstate|tfvars)[^/]*`,
	`\.?(credentials?|secrets?|kubeconfig)(\.[^/]*)?`, `service.?account[^/]*\.json`,
}, "|") + `)(:[\d-]+)?$`)

var (
	sourcePath = lazy.Regexp(`(?i)(\.(go|py|pyi|[cm]?[jt]sx?|vue|svelte|rb|rs|java|kts?|scala|groovy|swift|dart|` +
		`c|cc|cpp|cxx|h|hpp|m|mm|cs|fs|php|pl|lua|r|ex|exs|erl|hs|clj|ml|zig|nix|sh|bash|zsh|ps1|bat|` +
		`sql|proto|graphql|tf|html?|s?css|md|rst)|(^|/)(Dockerfile|Makefile)[^/]*)(:[\d-]+)?$`)
	examplePath = lazy.Regexp(`(?i)[._-](example|sample|template|dist)(\.\w+)?(:[\d-]+)?$`)
	// keyFolder holds nothing that may be read, whatever its name.
	keyFolder = lazy.Regexp(`(?i)(^|/)\.(git|ssh|aws|gnupg|kube|azure)/`)
)

// HoldsSecrets reports whether a path is of a kind that holds credentials. No excerpt of such a file reaches a model
// or the log, whoever read it. Source code and examples are not of that kind, whatever they are called: they are read,
// with their secrets masked.
func HoldsSecrets(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	isWritten := IsSource(name) || examplePath().MatchString(name)
	return keyFolder().MatchString(name) || secretPath().MatchString(name) && !isWritten
}

// IsSource reports whether a path is that of a file which people write by hand, going by its name.
func IsSource(name string) bool { return sourcePath().MatchString(name) }

// keyMarks are texts that private keys have in them: PEM and OpenSSH, PGP, SSH2, PuTTY and age, in that order.
var keyMarks = []string{
	"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PGP SECRET KEY BLOCK-----", "PRIVATE KEY ----",
	"PuTTY-User-Key-File-", "AGE-SECRET-KEY-1",
}

// HoldsKey reports whether a text has a private key in it, whatever its file is called.
func HoldsKey(text string) bool {
	return slices.ContainsFunc(keyMarks, func(mark string) bool { return strings.Contains(text, mark) })
}
