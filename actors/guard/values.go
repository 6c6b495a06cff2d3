package guard

import (
	"slices"
	"strings"
)

// valuedLetters lists the one-letter flags that take a value, for the programs whose rules look at such flags.
var valuedLetters = []struct{ program, subcommand, letters string }{
	{"git", "checkout", "bB"},
	{"git", "switch", "cC"},
	{"git", "worktree", "bB"},
	{"git", "branch", "u"},
	{"git", "clean", "e"},
	{"git", "push", "o"},
	{"git", "restore", "s"},
	{"git", "stash", "m"},
	{"rsync", "", "efBMT"},
	{"crontab", "", "u"},
	{"docker", "compose", "fpt"},
	{"docker-compose", "", "fpt"},
	{"kubectl", "", "fklnos"},
	{"helm", "", "n"},
}

// splitValues returns a call's arguments, with each value that is attached to its flag as an argument of its own.
// In "-bfeature" the letters after the b are no flags.
func splitValues(cmd call) []string {
	letters := ""
	for _, entry := range valuedLetters {
		if entry.program == cmd.program && (entry.subcommand == "" || slices.Contains(cmd.args, entry.subcommand)) {
			letters += entry.letters
		}
	}
	if letters == "" {
		return cmd.args
	}
	var args []string
	for i, arg := range cmd.args {
		if arg == "--" {
			return append(args, cmd.args[i:]...)
		}
		end := strings.IndexAny(arg, letters) + 1
		if isFlag(arg) && end > 1 && end < len(arg) && only(arg[1:end], alphabet) {
			args = append(args, arg[:end], strings.TrimLeft(arg[end:], "-="))
		} else {
			args = append(args, arg)
		}
	}
	return args
}
