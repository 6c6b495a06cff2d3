package check

import (
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/lazy"
)

// maxCommands bounds the project's commands that a prompt lists.
const maxCommands = 6

var (
	// checkingName matches the name of a target or a script that checks something.
	checkingName = lazy.Regexp(`^(test|check|lint|bench|typecheck|verify)[\w:-]{0,20}$`)
	makeTarget   = lazy.Regexp(`(?m)^([\w.-]+)[ \t]*:(?:[^=]|$)`)
	checkWords   = lazy.Regexp(`(?i)\b(pass(es|ing)?|green|succeeds?|exits?)\b|통과|성공해야`)
)

// MayNameOne reports whether a request could be saying that some command must pass.
func MayNameOne(request string) bool { return checkWords().MatchString(request) }

// Commands returns the commands with which the project in a folder checks itself.
func Commands(root string) (commands []string) {
	for _, match := range makeTarget().FindAllStringSubmatch(readFile(root, "Makefile"), -1) {
		if checkingName().MatchString(match[1]) {
			commands = append(commands, "make "+match[1])
		}
	}
	for name := range gjson.Get(readFile(root, "package.json"), "scripts").ForEach {
		if checkingName().MatchString(name.Str) {
			commands = append(commands, "npm run "+name.Str)
		}
	}
	commands = commands[:min(len(commands), maxCommands-1)]
	pythonSettings := []string{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py"}
	switch {
	case readFile(root, "go.mod") != "":
		commands = append(commands, "go test ./...")
	case readFile(root, "Cargo.toml") != "":
		commands = append(commands, "cargo test")
	case strings.Contains(readFile(root, pythonSettings...), "pytest"):
		commands = append(commands, "pytest")
	case readFile(root, "pyproject.toml", "setup.py") != "":
		commands = append(commands, "python -m unittest")
	}
	return commands
}

// readFile returns the start of each of some files in a folder, joined. A file that cannot be read has no text.
func readFile(root string, names ...string) (text string) {
	folder, err := os.OpenRoot(root)
	if err != nil {
		return ""
	}
	defer folder.Close()
	for _, name := range names {
		if info, err := folder.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := folder.Open(name); err == nil {
			content, _ := io.ReadAll(io.LimitReader(decode.Text(file), 256<<10))
			text += string(content)
			_ = file.Close() // It was only read.
		}
	}
	return text
}
