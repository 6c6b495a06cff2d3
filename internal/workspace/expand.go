package workspace

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/ponder/ponder/actors"
)

// Expand does to a path what a shell would have done, because a host starts a program without one.
// It replaces a leading ~ or ~USER, and $NAME or ${NAME}. What it cannot replace is refused.
// A file that exists under the very name given is left alone, unless that name is ~ or starts with ~/.
func Expand(path string) (string, error) {
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	if _, err := os.Lstat(path); err == nil && first != "~" {
		return path, nil
	}
	var home string
	rest := path
	if name, found := strings.CutPrefix(first, "~"); found {
		var err error
		if home, err = homeOf(name); err != nil {
			return "", actors.Refuse(actors.ErrInvalid,
				"cannot tell which home folder %.200q means; give the full path", path)
		}
		rest = path[len(first):]
	}
	var unset string
	rest = os.Expand(rest, func(name string) string {
		value := os.Getenv(name)
		if value == "" {
			unset = name
		}
		return value
	})
	if unset != "" {
		return "", actors.Refuse(actors.ErrInvalid,
			"%.200q does not exist, and the variable %.40q in it is not set; give the full path", path, unset)
	}
	return home + rest, nil
}

// homeOf returns the home folder of a user, or of the current one for "".
func homeOf(name string) (string, error) {
	if name == "" {
		return homeFolder()
	}
	account, err := user.Lookup(name)
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
}

// homeFolder returns the current user's home folder, even if a host has withheld the variable that names it.
func homeFolder() (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		return home, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
}
