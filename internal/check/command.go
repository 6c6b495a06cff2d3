// Package check runs the commands that prove clauses, and keeps what it saw for a verification to use. It also finds
// the edits with which a change could have made those commands easier to pass.
//
// Only the command line may call [Runner], since a run must have the permissions of the user's own shell and no more.
package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ponder/ponder/internal/lazy"
)

// Words returns the program and the arguments that run a command. One that needs a shell is given to sh.
func Words(command string) []string {
	if calls, plain := parse(command); plain {
		return calls[0]
	}
	return []string{"sh", "-c", command}
}

// WitnessLine returns the command line with which an agent runs a check. ponder is how it calls Ponder.
func WitnessLine(ponder, command string) string {
	return ponder + " witness -- " + Line(Words(command))
}

// Line returns some words as a shell would read them.
func Line(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		if plainWord().MatchString(word) {
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

var plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// canonical returns the one spelling of a command, however it was quoted, and whether or not it was given to a shell.
func canonical(words []string) string {
	if len(words) == 3 && (words[0] == "sh" || words[0] == "bash") && words[1] == "-c" {
		words = Words(strings.TrimSpace(words[2]))
	}
	return Line(words)
}

// builtIns change only the shell that runs them, so there is no such program.
var builtIns = []string{"cd", "exit", "export", "set", "source", ".", ":", "command", "eval", "exec", "type"}

// parse returns the words of each program that a command calls. plain says that there is just one, and that a shell
// would do nothing to it but take its quotes off.
func parse(command string) (calls [][]string, plain bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return [][]string{strings.Fields("sh " + command)}, false
	}
	plain = len(file.Stmts) == 1
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			plain = plain && !node.Negated && !node.Background
		case *syntax.Lit:
			plain = plain && !strings.ContainsAny(node.Value, `*?[{~\`)
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				literal, _ := expand.Literal(nil, word) // What cannot be known without running it stays empty.
				words = append(words, literal)
			}
			if len(words) > 0 {
				calls = append(calls, words)
			}
		default:
			plain = false
		}
		return true
	})
	return calls, plain && len(calls) == 1 && !slices.Contains(builtIns, calls[0][0])
}
