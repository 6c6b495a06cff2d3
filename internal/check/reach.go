package check

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/lazy"
)

// This file guesses from a command's words which files bear on it. Where it cannot tell, it says that they do.

var (
	// runsNoTests matches the calls that are known to run no tests.
	runsNoTests = lazy.Regexp(`^(grep|rg|test|\[|diff|cmp|cat|wc|echo|cd|true|false|exit|git|gofmt|` +
		`golangci-lint|ruff|mypy|tsc|eslint|go (vet|build|list|mod))( |$)`)
	// runners gives the programs that run the tests of one language.
	runners = map[string]string{
		"go": "go", "gotestsum": "go", "pytest": "py", "tox": "py", "nox": "py", "python": "py", "python3": "py",
		"node": "js", "jest": "js", "vitest": "js", "mocha": "js",
	}
	// launchers run what a file of the project says, which may be anything.
	launchers = map[string][]string{
		"make": {"Makefile", "GNUmakefile", "makefile"}, "just": {"justfile", "Justfile"}, "task": {"Taskfile.yml"},
		"npm": {"package.json"}, "pnpm": {"package.json"}, "yarn": {"package.json"}, "bun": {"package.json"},
	}
	interpreter = lazy.Regexp(`^(sh|bash|zsh|python3?|node|ruby|perl)$`)
	scriptName  = lazy.Regexp(`\.(sh|bash|py|[cm]?[jt]s|rb|pl|mk)$`)
	// testScript matches a script that is itself a test, and tooling the scripts that may help it.
	testScript = lazy.Regexp(`(^|[/_.-])tests?([/_.-]|$)`)
	tooling    = lazy.Regexp(`(?i)test|spec|check|assert|expect|verify|unit|lint|bench|helper|common|setup|` +
		`(^|[/_.-])(run|ci|env|lib|scripts?|tools?|hack|mk)[/_.-]`)
	// testSettings and lintSettings match the files that tell those tools what to run, and what to let pass.
	testSettings = lazy.Regexp(`(^|/)(conftest\.py|pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|` +
		`\.mocharc[^/]*|(jest|vitest|playwright|karma)\.(config|setup|conf)\.[^/]+)$`)
	lintSettings = lazy.Regexp(`(^|/)(\.golangci\.\w+|\.?ruff\.toml|mypy\.ini|tsconfig[^/]*\.json|\.eslintrc[^/]*|` +
		`eslint\.config\.\w+)$`)
	lintProgram = lazy.Regexp(`\b(golangci-lint|ruff|mypy|tsc|eslint)\b`)
)

// A reach is what one check runs.
type reach struct {
	command string
	calls   [][]string
	// launched are the names of the files that it takes its steps from, and steps is their text, with the command's.
	launched []string
	steps    string
	// tests is the text of the test scripts that it runs. They name the code under test, as well as their helpers.
	tests string
}

// reachOf reads a command. root is the project's folder, or "" if that is not known.
func reachOf(command, root string) reach {
	r := reach{command: command, steps: command}
	r.calls, _ = parse(command)
	for _, call := range r.calls {
		r.launched = append(r.launched, launchers[path.Base(call[0])]...)
		if script := scriptOf(call); testScript().MatchString(script) {
			r.tests += "\n" + readFile(root, script)
		} else {
			r.steps += "\n" + readFile(root, script)
		}
	}
	for _, name := range r.launched {
		r.steps += "\n" + stepsIn(root, name, command)
	}
	return r
}

// stepsIn returns the part of a launcher's file that a command could run. A package.json also names the program itself,
// as its entry point and in the scripts that start it.
func stepsIn(root, name, command string) (steps string) {
	content := readFile(root, name)
	if name != "package.json" {
		return content
	}
	scripts := gjson.Get(content, "scripts")
	for key, script := range scripts.ForEach {
		startsProgram := slices.Contains([]string{"start", "dev", "serve"}, key.Str)
		if !startsProgram || strings.Contains(command, key.Str) {
			steps += script.Str + "\n"
		}
	}
	// A runner's own settings can name its helpers.
	return steps + gjson.Get(content, "[jest,mocha,ava]").Raw
}

// scriptOf returns the file of the project that a call runs, or "" if it runs none.
func scriptOf(call []string) string {
	if interpreter().MatchString(path.Base(call[0])) && len(call) > 1 && !strings.HasPrefix(call[1], "-") {
		return path.Clean(call[1])
	}
	if strings.Contains(call[0], "/") {
		return path.Clean(call[0])
	}
	return ""
}

// runsTestsIn reports whether the check could run the tests in a file.
func (r reach) runsTestsIn(file string) bool {
	changesFolder := slices.ContainsFunc(r.calls, func(call []string) bool { return call[0] == "cd" })
	return slices.ContainsFunc(r.calls, func(call []string) bool {
		language, isRunner := runners[path.Base(call[0])]
		switch {
		case runsNoTests().MatchString(strings.Join(call, " ")):
			return false
		case !isRunner || scriptOf(call) != "":
			return true
		case languageOf(file) != "" && languageOf(file) != language:
			return false
		}
		// Go tests a package at a time. In the other languages any test may use another folder's helpers.
		packages := slices.DeleteFunc(pathsIn(call), func(operand string) bool {
			return !strings.HasPrefix(operand, "./")
		})
		return language != "go" || changesFolder || slices.Contains(call, "-C") || slices.Contains(call, ".") ||
			len(packages) == 0 || covers(packages, file)
	})
}

// isSetting reports whether a file that holds no tests decides what the check does.
func (r reach) isSetting(file string) bool {
	isScript := func(call []string) bool {
		return scriptOf(call) != "" && strings.HasSuffix("/"+file, "/"+scriptOf(call))
	}
	switch name := path.Base(file); {
	case slices.Contains(r.launched, name), slices.ContainsFunc(r.calls, isScript):
		return true
	case testSettings().MatchString(file), name == "package.json":
		return r.runsTestsIn(file)
	case lintSettings().MatchString(file):
		return lintProgram().MatchString(r.steps + r.tests)
	case name == "pyproject.toml", name == "setup.cfg":
		return r.runsTestsIn(file) || lintProgram().MatchString(r.steps+r.tests)
	}
	isStep := strings.Contains(strings.TrimPrefix(r.steps, r.command), file)
	isHelper := strings.Contains(r.tests, file) && tooling().MatchString(file)
	return scriptName().MatchString(file) && (isStep || isHelper)
}

// pathsIn returns the operands of a call that may be paths.
func pathsIn(call []string) []string {
	return slices.DeleteFunc(slices.Clone(call[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-") || !strings.ContainsAny(word, "./")
	})
}

// covers reports whether one of some operands names a file, or a folder that it is in.
func covers(operands []string, file string) bool {
	return slices.ContainsFunc(operands, func(operand string) bool {
		operand, _, _ = strings.Cut(strings.TrimSuffix(operand, "..."), "::")
		operand = path.Clean(operand)
		return operand == "." || change.NewPattern("/"+operand, "").Covers(file)
	})
}

// BearsOn returns the first of some files that a check names, or that decides what it does. It returns "" if there is
// none. A check that names the whole project names no file.
func BearsOn(command, root string, files []string) string {
	r := reachOf(command, root)
	var named []string
	for _, call := range r.calls {
		named = append(named, pathsIn(call)...)
	}
	named = slices.DeleteFunc(named, func(word string) bool { return word == "." || word == "./..." })
	for _, file := range files {
		if covers(named, file) || r.isSetting(file) {
			return file
		}
	}
	return ""
}
