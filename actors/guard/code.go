package guard

import (
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

// sqlClients are the programs whose arguments and input may be SQL.
const sqlClients = "psql|pgcli|mysql|mycli|mariadb|sqlite|sqlite3|duckdb|sqlcmd|invoke-sqlcmd|sqlplus|cqlsh|" +
	"clickhouse|clickhouse-client|cockroach|snowsql|bq|usql|turso|wrangler|prisma"

// sqlClient judges the SQL that a client is given.
func (c *checker) sqlClient(cmd call, s *scope) {
	for _, arg := range cmd.args {
		if name, value, _ := strings.Cut(arg, "="); strings.HasPrefix(arg, "--") && only(name, alphabet+"-") {
			arg = value
		} else if isFlag(arg) && arg[1] != '-' {
			arg = arg[2:] // The value may follow the letter at once, as in -e"DROP TABLE t".
		}
		c.sql(arg, s)
	}
	c.sql(cmd.input.text, s)
}

// sqlTokens matches a comment, a string, a quoted name, a word or a sign.
var sqlTokens = lazy.Regexp(`--.*|(?s:/\*.*?(?:\*/|$))|'[^']*'|"[^"]*"|[\pL\pN_.$]+|\S`)

// sql judges each statement of some SQL as a call of the program "sql". Comments and strings are not read.
func (c *checker) sql(text string, s *scope) {
	if !strings.ContainsAny(text, " \t\n") || !c.afford(len(text), text) {
		return
	}
	var words []string
	start := 0
	text += "\n;"
	for _, at := range sqlTokens().FindAllStringIndex(text, -1) {
		token := strings.ToLower(text[at[0]:at[1]])
		switch {
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
		case token == ";":
			c.judge(call{program: "sql", args: withoutTrueCondition(words), source: text[start:at[0]]}, s)
			words = nil
		default:
			if len(words) == 0 {
				start = at[0]
			}
			words = append(words, token)
		}
	}
}

// withoutTrueCondition removes a final WHERE that every row meets.
func withoutTrueCondition(words []string) []string {
	for _, length := range []int{2, 4} {
		keep := len(words) - length
		if keep > 0 && matchesAny("where true|where 1|where 1 = 1", strings.Join(words[keep:], " ")) {
			return words[:keep]
		}
	}
	return words
}

// codeCalls matches a call that runs a shell command, deletes a tree or runs SQL, with a string as its argument.
var codeCalls = lazy.Regexp(`\b(system|popen|exec|execSync|shell_exec|run|call|check_call|check_output|Popen|` +
	`rmtree|rm_rf|rm_r|rmSync|execute)\s*\(?\s*(?:\[([^\]]*)\]|'([^']*)'|"([^"]*)")`)

// program judges code that is given to an interpreter, as in python -c. It reads only the plainest calls.
func (c *checker) program(cmd call, s *scope) {
	code := strings.Join(cmd.args, " ") + "\n" + cmd.input.text
	if !strings.ContainsAny(code, `'"`) || !c.afford(len(code), cmd.source) {
		return
	}
	unlist := strings.NewReplacer(",", " ")
	for _, match := range codeCalls().FindAllStringSubmatch(code, -1) {
		argument := unlist.Replace(match[2]) + match[3] + match[4]
		switch {
		case match[1] == "execute":
			c.sql(argument, s)
		case match[1] == "rmSync" && !strings.Contains(code, "recursive"):
		case strings.HasPrefix(match[1], "rm"):
			c.judge(call{program: "rm", args: []string{"-r", argument}, source: match[0]}, s)
		default:
			c.script(argument, s.child())
		}
	}
}
