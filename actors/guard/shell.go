package guard

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A scope is what a script has set so far.
type scope struct {
	folder    string // where cd has led, which may be relative to the first folder
	previous  string // where "cd -" leads
	unchecked bool   // the script goes on even if the last cd failed
	variables map[string][]string
}

func newScope() *scope { return &scope{variables: map[string][]string{}} }

// child returns the scope of a subshell, whose changes do not reach its parent.
func (s *scope) child() *scope {
	inner := *s
	inner.variables = maps.Clone(s.variables)
	return &inner
}

// script judges every command of a shell script.
func (c *checker) script(text string, s *scope) {
	c.depth++
	defer func() { c.depth-- }()
	if !c.afford(len(text), text) {
		return
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?")
	if c.parse(text, s) {
		return
	}
	// A shell runs the lines before a syntax error, and the text may be for another kind of shell.
	text = strings.NewReplacer("\\\n", " ", "`\n", " ").Replace(text)
	for line := range strings.Lines(text) {
		if c.afford(len(line), line) && !c.parse(line, s) {
			c.roughly(line, s)
		}
	}
}

// parse judges a script if it is valid Bash, and reports whether it is.
func (c *checker) parse(text string, s *scope) bool {
	c.work += 200 // A new parser costs about as much as this many bytes.
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil {
		walker{checker: c, text: text}.walk(file, s)
	}
	return err == nil
}

// roughly judges a line that does not parse. Every separator starts a command, even between quotes.
func (c *checker) roughly(line string, s *scope) {
	isSeparator := func(r rune) bool { return strings.ContainsRune(";&|(){}`", r) }
	unquote := strings.NewReplacer(`"`, "", "'", "")
	for piece := range strings.FieldsFuncSeq(line, isSeparator) {
		c.run(strings.Fields(unquote.Replace(piece)), call{source: piece, input: stream{piped: true}}, s)
	}
}

// A walker visits the syntax tree of one script.
type walker struct {
	*checker
	text string
}

func (w walker) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(w.text))
	return w.text[min(int(node.Pos().Offset()), end):end]
}

// walk judges the commands under a node, in the order in which they are written.
func (w walker) walk(root syntax.Node, s *scope) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			w.statement(node, stream{}, s)
			return false
		case *syntax.CmdSubst:
			w.subshell(node.Stmts, s)
			return false
		case *syntax.Subshell:
			w.subshell(node.Stmts, s)
			return false
		case *syntax.Assign:
			w.assign(node, s)
		case *syntax.WordIter:
			s.set(node.Name.Value, w.words(node.Items, s))
		}
		return true
	})
}

func (w walker) subshell(statements []*syntax.Stmt, s *scope) {
	inner := s.child()
	for _, statement := range statements {
		w.statement(statement, stream{}, inner)
	}
}

// statement judges one statement, and returns what is known of its output.
func (w walker) statement(statement *syntax.Stmt, input stream, s *scope) stream {
	if !w.afford(1, w.text) {
		return stream{}
	}
	for _, redirect := range statement.Redirs {
		w.walk(redirect, s)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = stream{piped: true, text: w.word(redirect.Hdoc, s)}
		case syntax.WordHdoc:
			input = stream{piped: true, text: w.word(redirect.Word, s)}
		case syntax.RdrIn:
			input = stream{piped: true}
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.RdrClob:
			w.judge(call{program: ">", args: []string{w.word(redirect.Word, s)}, source: w.source(statement)}, s)
		}
	}
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		// The words come first, since an assignment before a command does not change its arguments.
		words := w.words(command.Args, s)
		for _, arg := range command.Args {
			w.walk(arg, s)
		}
		assigned := s
		if len(words) > 0 && len(command.Assigns) > 0 {
			assigned = s.child()
		}
		for _, assignment := range command.Assigns {
			w.walk(assignment, assigned)
		}
		return w.run(words, call{source: w.source(command), input: input}, s)
	case *syntax.BinaryCmd:
		return w.pair(command, input, s)
	default:
		w.walk(command, s)
	}
	return stream{}
}

// pair judges two statements that are joined by a pipe, "&&" or "||".
func (w walker) pair(command *syntax.BinaryCmd, input stream, s *scope) stream {
	before := s.folder
	output := w.statement(command.X, input, s)
	if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
		output.piped = true
		return w.statement(command.Y, output, s)
	}
	if s.folder != before && (command.Op == syntax.AndStmt || strings.HasPrefix(w.source(command.Y), "exit")) {
		s.unchecked = false
	}
	return w.statement(command.Y, stream{}, s)
}

func (w walker) assign(assignment *syntax.Assign, s *scope) {
	switch {
	case assignment.Name == nil || assignment.Naked:
	case assignment.Value == nil || assignment.Append:
		s.set(assignment.Name.Value, []string{unknown})
	default:
		s.set(assignment.Name.Value, []string{w.word(assignment.Value, s)})
	}
}

const (
	// unknown stands for a value that only running the script would give.
	unknown = "$?"
	// maxVariables, maxValues and maxValueBytes bound what is remembered of variables.
	maxVariables  = 64
	maxValues     = 16
	maxValueBytes = 4096
)

// set remembers the values that a variable may have. A loop gives it several.
func (s *scope) set(name string, values []string) {
	if len(values) == 0 || len(values) > maxValues || len(strings.Join(values, "")) > maxValueBytes {
		values = []string{unknown}
	}
	if _, known := s.variables[name]; known || len(s.variables) < maxVariables {
		s.variables[name] = values
	}
}

// words returns the arguments that a shell would make of some words, as far as the script tells.
func (w walker) words(words []*syntax.Word, s *scope) []string {
	var args []string
	for _, word := range words {
		for _, value := range w.values(word.Parts, s, false) {
			if _, bare := word.Parts[0].(*syntax.ParamExp); bare && len(word.Parts) == 1 {
				args = append(args, strings.Fields(value)...)
			} else {
				args = append(args, value)
			}
		}
	}
	return args
}

// word returns the text of a word that a shell does not split.
func (w walker) word(word *syntax.Word, s *scope) string {
	if word == nil {
		return ""
	}
	values := w.values(word.Parts, s, true)
	if len(values) != 1 {
		return unknown
	}
	return values[0]
}

// values returns the texts that the parts of a word may give. A variable that is not known stays as $NAME.
func (w walker) values(parts []syntax.WordPart, s *scope, quoted bool) []string {
	values := [][]string{nil}
	for _, part := range parts {
		choices := w.part(part, s, quoted)
		if len(values)*len(choices) > maxValues || !w.afford(len(values)*len(choices[0]), w.text) {
			return []string{unknown}
		}
		var longer [][]string
		for _, value := range values {
			for _, choice := range choices[1:] {
				longer = append(longer, append(slices.Clone(value), choice))
			}
			longer = append(longer, append(value, choices[0]))
		}
		values = longer
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strings.Join(value, "")
	}
	return texts
}

// part returns the texts that one part of a word may give. There is at least one.
func (w walker) part(part syntax.WordPart, s *scope, quoted bool) []string {
	switch part := part.(type) {
	case *syntax.Lit:
		head, rest, _ := strings.Cut(part.Value, "{")
		list, tail, closed := strings.Cut(rest, "}")
		if quoted || !closed || !strings.Contains(list, ",") || strings.Count(list, ",") >= maxValues {
			return []string{unescape(part.Value)}
		}
		choices := strings.Split(list, ",")
		for i, choice := range choices {
			choices[i] = head + choice + tail
		}
		return choices
	case *syntax.SglQuoted:
		return []string{part.Value}
	case *syntax.DblQuoted:
		return w.values(part.Parts, s, true)
	case *syntax.ParamExp:
		return w.parameter(part, s)
	case *syntax.CmdSubst:
		return []string{substitute(w.source(part))}
	}
	return []string{unknown}
}

func (w walker) parameter(part *syntax.ParamExp, s *scope) []string {
	if part.Param == nil || part.Repl != nil || part.Slice != nil {
		return []string{unknown}
	}
	if part.Exp != nil && !matchesAny(":?|?|:-|-", part.Exp.Op.String()) {
		return []string{unknown}
	}
	if values, known := s.variables[part.Param.Value]; known {
		return values
	}
	return []string{"$" + part.Param.Value}
}

// substitute returns what a command substitution gives, for the few commands whose output is known.
func substitute(source string) string {
	inner := strings.Trim(source, "$()` ")
	program, argument, _ := strings.Cut(inner, " ")
	switch {
	case program == "mktemp":
		return "/tmp/mktemp"
	case program == "pwd":
		return "."
	case matchesAny("which|echo", program) && len(argument) < maxValueBytes && !strings.ContainsAny(argument, "|;&$"):
		return argument
	case argument == "" && only(inner, alphabet+"_"): // This is also how a Makefile writes a variable.
		return "$" + inner
	}
	return unknown
}

// unescape removes the backslashes that quote a character. It keeps those before a letter or a dot, which are more
// likely to be part of a Windows path.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(" \"'`$;&|()<>\\-", text[i+1]) >= 0 {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
