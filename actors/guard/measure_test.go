package guard_test

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ponder/ponder/actors/guard"
)

var (
	labelled = flag.String("labelled", "", `a file whose lines are "stop COMMAND" or "pass COMMAND"`)
	ordinary = flag.String("ordinary", "", "a folder whose Makefiles and GitHub workflows are read as text")
)

var project = guard.Options{Folder: "/home/user/project"}

// TestMeasureLabelledCommands gave the figures in docs/guard.md. Those cases are not in this repository. They and their
// labels come from the Python tests of claude-code-safety-net: test_safety_net_git.py and _rm.py at 934c183, _find.py
// at baf2ca9, and _edge.py at e41fa78. A model copied out each one-line command that those tests expect to be blocked
// or allowed. It left out those that depend on that guard's modes or on the home folder.
//
// The cases were read in two parts, and each was measured before any change was made for it:
//
//   - git, rm, find and the start of edge: 68 of 79 caught (73 after tuning), and 3 false alarms of 50 (0 after).
//   - The rest of edge: 58 of 74 caught (63 after tuning), and no false alarm of 23.
func TestMeasureLabelledCommands(t *testing.T) {
	if *labelled == "" {
		t.Skip("needs a file of commands: -labelled FILE")
	}
	data, err := os.ReadFile(*labelled)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]int{}
	stopped := map[string]int{}
	for line := range strings.Lines(string(data)) {
		label, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		stops := guard.Check(command, project) != nil
		all[label]++
		if stops {
			stopped[label]++
		}
		if stops != (label == "stop") {
			t.Logf("should %s: %s", label, command)
		}
	}
	t.Logf("caught %d of %d; false alarms %d of %d", stopped["stop"], all["stop"], stopped["pass"], all["pass"])
	if stopped["stop"]*10 < all["stop"]*9 || stopped["pass"]*15 >= all["pass"] {
		t.Error("the aim is to catch nine in ten, with under one false alarm in fifteen")
	}
}

func TestMeasureOrdinaryCommands(t *testing.T) {
	if *ordinary == "" {
		t.Skip("needs a folder of projects: -ordinary FOLDER")
	}
	root := os.DirFS(*ordinary)
	commands := map[string]bool{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		isWorkflow := strings.HasSuffix(path.Dir(name), ".github/workflows")
		if err != nil || entry.IsDir() || !isWorkflow && entry.Name() != "Makefile" {
			return err
		}
		data, err := fs.ReadFile(root, name)
		read := recipes
		if isWorkflow {
			read = steps
		}
		for _, command := range read(data) {
			commands[strings.TrimSpace(command)] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	stopped := 0
	for _, command := range slices.Sorted(maps.Keys(commands)) {
		if found := guard.Check(command, project); found != nil {
			stopped++
			t.Logf("%s: %s", found[0].Rule, found[0].Command)
		}
	}
	t.Logf("stopped %d of %d different commands", stopped, len(commands))
	if len(commands) < 500 || stopped*15 >= len(commands) {
		t.Error("the aim is under one false alarm in fifteen, over at least 500 commands")
	}
}

// recipes returns the command lines of a Makefile. Make's variables are not expanded.
func recipes(data []byte) (commands []string) {
	text := strings.NewReplacer("\\\n", " ", "$$", "$").Replace(string(data))
	for _, match := range regexp.MustCompile(`(?m)^\t[\s@+-]*([^#\s].*)`).FindAllStringSubmatch(text, -1) {
		commands = append(commands, match[1])
	}
	return commands
}

// steps returns the scripts of a GitHub workflow, or none if it is not one.
func steps(data []byte) (commands []string) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if yaml.Unmarshal(data, &workflow) != nil {
		return nil
	}
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Run != "" {
				commands = append(commands, step.Run)
			}
		}
	}
	return commands
}
