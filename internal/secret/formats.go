package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A format is a secret that is recognised by its shape, or by the text around it.
type format struct {
	kind string
	// hints are texts of which a match must have one, in lower case. They spare most texts the pattern.
	hints []string
	// pattern matches the secret in whichever of its groups takes part.
	pattern string
}

const (
	// wordStart matches what may come before a word. In JSON text, that may be an escape such as \n.
	wordStart = `(?:^|[^A-Za-z0-9]|\\[nrt])`
	// assigned matches what stands between a name and its value, in a shell, YAML, JSON or code.
	assigned = `\\?["']?\]? {0,3}(?::=|=>|[=:,]) {0,3}\[?\\?["'` + "`" + `]?`
	// argument matches one word of a shell command. It stops before anything that the shell would run.
	argument = `(?:'([^\s'"\\]+)'|\\?"([^\s'"\\]+)\\?"|([^-\s'"\\;&|<>()\[][^\s'"\\;&|<>()]*))`
	// options matches the words between a program's name and one of its options.
	options = `(?: +[^\s;&|]+){0,12}? +`
)

var formats = []format{
	{"AWS key", []string{"akia", "asia"}, wordStart + `((?:AKIA|ASIA)[A-Z0-9]{16})\b`},
	{
		"AWS secret", []string{"secret", "aws_session", "awssession"},
		`(?i:secret_?access_?key|aws_?secret(?:_?key)?|aws_?session_?token)(?:` + assigned + `| )([A-Za-z0-9/+=]{40,})`,
	},
	{"Azure key", []string{"accountkey=", "sharedaccesskey="}, `(?:Account|SharedAccess)Key=([A-Za-z0-9/+=]{40,})`},
	{"JWT", []string{"eyj"}, wordStart + `(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`},
	{"webhook", []string{"hooks.slack.com"}, `hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})`},
	{"webhook", []string{"/api/webhooks/"}, `discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})`},
	{"Telegram token", []string{":aa"}, `\d{8}:(AA[\w-]{32,})`},
	{"signature", []string{"sig=", "signature="}, `(?:[?&]|\\u0026)(?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/=]{32,})`},
	{
		"token", []string{"authorization"},
		`(?i:authorization)` + assigned + `(?i:bearer|basic|token|bot|apikey) +([\w.~+/-]{12,}=*|[\w+/]*\d[\w+/]+=*)`,
	},
	{"token", []string{"bearer "}, `Bearer +([\w.~+/-]*\d[\w.~+/-]{11,}=*|[\w.~+/-]{11,}\d[\w.~+/-]*=*)`},
	{"token", []string{"cookie: "}, `(?i:cookie: (?:[^\s;"]+; ){0,12}?[\w.-]*(?:session|sid)[\w-]*)=([\w.%+/=-]{12,})`},
	{"password", []string{"--pass", "-password "}, `--(?:[a-z]+-)?pass(?:word|phrase) +` + argument},
	{"token", []string{"-token ", "-secret ", "--api-key "}, `--[a-z-]*(?:token|secret|api-key) +` + argument},
	{"password", []string{"mysql", "mariadb"}, `(?:mysql|mariadb)(?:dump|admin)?` + options + `-p` + argument},
	{"password", []string{"sshpass"}, `sshpass +-p *` + argument},
	{
		"password", []string{" login ", "mongosh"},
		`(?:(?:docker|podman|az) login|mongosh)` + options + `-p +` + argument,
	},
	{"password", []string{"redis-cli"}, `redis-cli` + options + `-a +` + argument},
	{"password", []string{"curl "}, `curl` + options + `(?:-u *|--user[ =])\\?["']?[\w.@+-]*:` + argument},
	{"password", []string{"machine "}, `machine \S+\s+login \S+\s+password +` + argument},
	{"password", []string{"env "}, `ENV [A-Z_]*(?:PASSWORD|SECRET|TOKEN|API_KEY) +` + argument},
	{
		"password", []string{"password '", "identified by"},
		`(?:PASSWORD|(?i:with password|identified by)) '([^\s'"\\]+)'`,
	},
	{"password", []string{"word>", "secret>", "key>"}, `(?i:<(?:password|\w*secret|apikey)>)([^\s<"\\]+)</`},
	{"password", []string{"password("}, `(?:[sS]et|[wW]ith)_?[pP]assword\(\\?["']([^\s'"\\]+)\\?["']\)`},
	{"password", []string{"@tcp("}, `\w:([^\s:'"\\\]]+)@tcp\(`},
}

// patterns are compiled when they are first needed, so that they cost nothing at start-up.
var patterns sync.Map

func (f format) compiled() *regexp.Regexp {
	if pattern, found := patterns.Load(f.pattern); found {
		return pattern.(*regexp.Regexp)
	}
	pattern := regexp.MustCompile(f.pattern)
	patterns.Store(f.pattern, pattern)
	return pattern
}

func (f format) isHintedIn(lower string) bool {
	return slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

// findFormats finds the secrets of each format. A pattern runs only on the lines that have one of its hints.
func findFormats(text string, formats ...format) (spans []span) {
	lower := strings.ToLower(text)
	for _, f := range formats {
		if !f.isHintedIn(lower) {
			continue
		}
		offset := 0
		for line := range strings.Lines(text) {
			if f.isHintedIn(strings.ToLower(line)) {
				spans = append(spans, f.findInLine(line, offset)...)
			}
			offset += len(line)
		}
	}
	return spans
}

func (f format) findInLine(line string, offset int) (spans []span) {
	for _, match := range f.compiled().FindAllStringSubmatchIndex(line, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			start, end := group[0], group[1]
			if start >= 0 && !isPlaceholder(line[start:end]) && !isProse(line[start:end], f.kind) {
				spans = append(spans, span{start: offset + start, end: offset + end, kind: f.kind})
			}
		}
	}
	return spans
}

// isProse reports whether a match is the next word of a sentence or of a help text, as in "the --token flag".
func isProse(value, kind string) bool {
	const words = " and argument flag for from if in is must on option or password string the to value was when with "
	isShortWord := len(value) < 12 && !hasDigit(value)
	return isListed(strings.ToLower(strings.TrimRight(value, ".,")), words) || kind == "token" && isShortWord
}
