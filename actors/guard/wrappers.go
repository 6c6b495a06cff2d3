package guard

import (
	"slices"
	"strings"
)

// programName returns the name by which rules know a program: in lower case, with no folder, version or ".exe".
func programName(word string) string {
	word = strings.ToLower(word)
	if strings.Contains(word, `:\`) || strings.HasPrefix(word, `.\`) {
		word = strings.ReplaceAll(word, `\`, "/")
	}
	word = strings.ReplaceAll(word[strings.LastIndex(word, "/")+1:], `\`, "")
	word, _, _ = strings.Cut(strings.TrimPrefix(word, "@"), "@")
	for _, extension := range []string{".exe", ".cmd", ".bat", ".com"} {
		word = strings.TrimSuffix(word, extension)
	}
	return word
}

// run judges the command that some words make, and any command that it would start.
// The call has the source and the input. The result is what is known of the output.
func (c *checker) run(words []string, cmd call, s *scope) stream {
	for len(words) > 0 && isAssignment(words[0]) {
		words = words[1:]
	}
	c.depth++
	defer func() { c.depth-- }()
	if len(words) == 0 || !c.afford(len(words), cmd.source) {
		return stream{}
	}
	cmd.program = programName(words[0])
	cmd.args = words[1:]
	if cmd.program == "find" {
		return c.find(cmd, s)
	}
	c.judge(cmd, s)
	if inner := unwrap(cmd); len(inner) > 0 {
		return c.run(inner, cmd, s)
	}
	switch is := func(names string) bool { return matchesAny(names, cmd.program) }; {
	case is("cd|pushd|chdir|set-location"):
		s.enter(slices.DeleteFunc(slices.Clone(cmd.args), func(arg string) bool { return isFlag(arg) || arg == "/d" }))
	case is("popd"):
		s.enter([]string{"-"})
	case is("echo|printf|write-output"):
		return stream{text: strings.ReplaceAll(strings.Join(skipFlags(cmd.args, ""), " "), `\n`, "\n")}
	case is("cat|tee|sort|uniq|head|tail|grep|where-object"):
		return cmd.input
	case is("get-childitem|gci|get-item"):
		return stream{paths: listed(cmd.args)}
	case is("xargs|parallel"):
		c.xargs(cmd, s)
	case is(shells):
		c.shell(cmd, s)
	case is(sqlClients):
		c.sqlClient(cmd, s)
	case is("redis-cli|valkey-cli|mongo|mongosh") && cmd.input.text != "":
		for line := range strings.Lines(cmd.input.text) {
			c.judge(call{program: cmd.program, args: strings.Fields(line), source: line}, s)
		}
	case is(interpreters):
		c.program(cmd, s)
	case is("foreach-object|%|foreach|invoke-command|{"):
		c.run(slices.DeleteFunc(slices.Clone(cmd.args), func(arg string) bool { return only(arg, "{}") }), cmd, s)
	}
	return stream{}
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && only(name, alphabet+"_0123456789")
}

// A wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	programs    string
	subcommands string // each must come next, with spaces between them
	valued      string // the flags that take the next argument as their value
	operands    int    // how many operands come before the command
	own         string // these subcommands are its own, and no program
	except      string // with one of these flags, the rest is not a command
}

const (
	containerFlags = "-e|--env|--env-file|-u|--user|-w|--workdir|-v|--volume|--name|--network|-p|--publish|--mount|" +
		"--platform|--entrypoint|-f|--file|--project-name|--profile|-H|--context|-l|--label"
	packageFlags = "-p|--package|--filter|-F|-C|--dir|--cwd|-w|--workspace|--with|--from|--python|--project|-n|--name"
	interpreters = "python|python2*|python3*|py|node|ruby|perl|php|deno"
	shells       = "sh|bash|zsh|dash|ksh|ash|fish|su|eval|ssh|watch|trap|cmd|powershell|pwsh|iex|invoke-expression"
)

var wrappers = []wrapper{
	{programs: "sudo|doas", valued: "-u|-g|-h|-p|-C|-D|-R|-T|-U|--user|--group|--chdir"},
	{programs: "env|cross-env|dotenv", valued: "-u|--unset|-C|--chdir|-P|-e"},
	{programs: "command", except: "-v|-V"},
	{programs: "builtin|nohup|setsid|busybox|unbuffer|chronic|caffeinate|then|do|else|if|while|!|call"},
	{programs: "exec|time|nice|ionice|stdbuf|wsl", valued: "-a|-n|-c|-f|-o|-e|-i|-d|--adjustment"},
	{programs: "timeout|flock|chroot|taskset", valued: "-s|-k|-w|--signal|--kill-after", operands: 1},
	{programs: "npx|bunx|pnpx|uvx", valued: packageFlags},
	{programs: "npm|pnpm|yarn|bun|bundle|composer", subcommands: "exec|dlx|x|run", valued: packageFlags},
	{programs: "pnpm|yarn|bun", valued: packageFlags, own: "rm"},
	{programs: "uv|poetry|pipenv|pipx|pdm|hatch|conda|heroku|railway", subcommands: "run", valued: packageFlags},
	{programs: "ponder", subcommands: "witness", valued: "--data-dir|--nats*|--creds|--lang|--*model|--decisions-dir"},
	{programs: "sail|spring|symfony|ddev|lando"},
	{programs: "docker|podman|docker-compose", subcommands: "exec|run", valued: containerFlags, operands: 1},
	{programs: "docker|podman", subcommands: "compose|container exec|run", valued: containerFlags, operands: 1},
	{programs: "kubectl|oc", subcommands: "exec", valued: "-n|--namespace|-c|--container|--context", operands: 1},
	{programs: "sh|bash|zsh|source|.", valued: "-O|-*o", except: "-c|-s"},
	{programs: interpreters, valued: "-W|-X|-d", except: "-c|-e|-E|-r|-p|--eval|-"},
}

// unwrap returns the command that a wrapper runs, or nil if the call is not a wrapper's.
func unwrap(cmd call) []string {
	for _, w := range wrappers {
		if !matchesAny(w.programs, cmd.program) {
			continue
		}
		if inner := w.command(cmd.args); len(inner) > 0 {
			return inner
		}
	}
	return nil
}

func (w wrapper) command(args []string) []string {
	rest := skipFlags(args, w.valued)
	if flags := args[:len(args)-len(rest)]; w.except != "" && has(flags, w.except) {
		return nil
	}
	for _, want := range strings.Fields(w.subcommands + strings.Repeat(" *", w.operands)) {
		if len(rest) == 0 || !matchesAny(want, rest[0]) {
			return nil
		}
		rest = skipFlags(rest[1:], w.valued)
	}
	if len(rest) > 0 && matchesAny(w.own, rest[0]) {
		return nil
	}
	if len(rest) == 1 { // Some wrappers take the whole command as one argument, as in env -S.
		return strings.Fields(rest[0])
	}
	return rest
}

// skipFlags returns the arguments from the first operand on.
func skipFlags(args []string, valued string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if matchesAny(valued, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// shell judges the script that a shell is given, in its arguments or on its input.
func (c *checker) shell(cmd call, s *scope) {
	after := func(flag func(string) bool) []string {
		if at := slices.IndexFunc(cmd.args, flag); at >= 0 {
			return cmd.args[at+1:]
		}
		return nil
	}
	inner := s.child()
	var script []string
	switch cmd.program {
	case "eval", "trap", "watch", "iex", "invoke-expression":
		script = skipFlags(cmd.args, "-n|--interval")
		if cmd.program == "trap" {
			script = script[:min(1, len(script))]
		}
	case "ssh":
		script = skipFlags(cmd.args, "-p|-i|-o|-l|-F|-J|-L|-R|-D")
		script = skipFlags(script[min(1, len(script)):], "")
	case "cmd":
		script = after(func(arg string) bool { return matchesAny("/c|/k|//c", strings.ToLower(arg)) })
	case "powershell", "pwsh":
		script = skipFlags(cmd.args, "-Ex*|-ex*|-ep|-Win*|-Work*")
	default:
		script = skipFlags(after(func(arg string) bool { return matchesFlag("-c", arg) || arg == "--command" }), "")
		if len(script) > 2 {
			inner.set("1", script[2:3])
			inner.set("@", script[2:])
		}
		script = script[:min(1, len(script))]
	}
	if len(script) == 0 {
		script = []string{cmd.input.text}
	}
	c.script(strings.Join(script, " "), inner)
}

// xargs judges the command that xargs or parallel makes from its input.
func (c *checker) xargs(cmd call, s *scope) {
	words := skipFlags(cmd.args, "-I|-J|-n|-P|-L|-d|-s|-E|-a|-j|-S|--max-args|--max-procs|--delimiter|--arg-file|"+
		"--jobs|--results|--joblog|--halt|--colsep|--timeout|--delay")
	flags := cmd.args[:len(cmd.args)-len(words)]
	items := cmd.input.paths
	if at := slices.Index(words, ":::"); at >= 0 {
		items = words[at+1:]
		words = words[:at]
	}
	mark := placeholder(flags)
	marked := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, mark) })
	switch {
	case len(items) > 0:
	case marked || cmd.program == "parallel": // Each line is then one item.
		items = strings.FieldsFunc(cmd.input.text, func(r rune) bool { return r == '\n' })
	default:
		items = strings.Fields(cmd.input.text)
	}
	if len(items) == 0 {
		items = []string{unknown}
	}
	if len(words) == 0 && cmd.program == "parallel" { // The items are then the commands.
		words = []string{"sh", "-c"}
	}
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	if !marked {
		words = append(slices.Clone(words), mark)
	}
	c.runOn(words, mark, items, cmd, s)
}

// placeholder returns the text that xargs replaces with an item, given its flags.
func placeholder(flags []string) string {
	for i, flag := range flags {
		if matchesAny("-I|-J", flag) && i+1 < len(flags) {
			flag += flags[i+1]
		}
		for _, prefix := range []string{"-I", "-J", "-i", "--replace="} {
			if mark, found := strings.CutPrefix(flag, prefix); found && mark != "" {
				return mark
			}
		}
	}
	return "{}"
}

// runOn judges a command once for each item, which takes the place of the mark.
func (c *checker) runOn(words []string, mark string, items []string, cmd call, s *scope) {
	if len(words) == 0 {
		return
	}
	// Removing each file that find lists is a recursive delete.
	if len(cmd.input.paths) > 0 && matchesAny("rm|unlink", programName(words[0])) {
		words = slices.Concat([]string{"rm", "-r"}, words[1:])
	}
	for _, item := range items {
		filled := make([]string, len(words))
		for i, word := range words {
			if !c.afford(len(word)+strings.Count(word, mark)*len(item), cmd.source) {
				return
			}
			filled[i] = strings.ReplaceAll(word, mark, item)
		}
		c.run(filled, call{source: cmd.source}, s.child())
	}
}

// find judges find and the commands that it runs, and returns the paths that it lists.
func (c *checker) find(cmd call, s *scope) stream {
	var own []string // the arguments, without those of the commands
	var commands [][]string
	for rest := cmd.args; len(rest) > 0; {
		length := 1
		switch {
		case matchesAny("-exec|-execdir", rest[0]):
			length = slices.IndexFunc(rest, func(arg string) bool { return arg == ";" || arg == "+" })
			if length < 0 {
				length = len(rest)
			}
			commands = append(commands, rest[1:length])
			own = append(own, rest[0])
		case matchesAny("-name|-iname|-path", rest[0]) && len(rest) > 1:
			length = 2
			own = append(own, rest[0], strings.TrimLeft(rest[1], "-")) // A name must not be read as a flag.
		default:
			own = append(own, rest[0])
		}
		rest = rest[length:]
	}
	cmd.args = own
	c.judge(cmd, s)
	cmd.input = stream{paths: found(own)}
	for _, words := range commands {
		c.runOn(words, "{}", cmd.input.paths, cmd, s)
	}
	return cmd.input
}
