package demo

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Check is the project's test. It is the only command of a contract that the demo runs.
const Check = "sh test.sh"

// project has a folder for each version of the project. Every name ends with .txt, because Go does not embed a folder
// that has a go.mod.
//
//go:embed project
var project embed.FS

// A Project is the tiny git repository in which the demo's story takes place.
type Project struct {
	Dir string
	// changes are the versions that have still to be written.
	changes []string
}

// NewProject makes the repository in dir, with one commit. It fails if git or sh is missing.
func NewProject(ctx context.Context, dir string) (*Project, error) {
	missing := slices.DeleteFunc([]string{"git", "sh"}, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
	if len(missing) > 0 {
		return nil, fmt.Errorf("the demo runs a shell script in a git repository; install %s, or add it to PATH",
			strings.Join(missing, " and "))
	}
	p := &Project{Dir: dir, changes: []string{"wrong", "right"}}
	if err := p.write("first"); err != nil {
		return nil, err
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-f", "."}, {"commit", "-qm", "Add a test"}} {
		if _, err := p.git(ctx, args...); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Change makes the next change of the story, and returns how the work tree then differs from the commit.
// The first change is wrong, and the second is right.
func (p *Project) Change(ctx context.Context) (diff string, err error) {
	if err := p.write(p.changes[0]); err != nil {
		return "", err
	}
	p.changes = p.changes[1:]
	if _, err := p.git(ctx, "add", "--intent-to-add", "-f", "."); err != nil {
		return "", err
	}
	return p.git(ctx, "diff")
}

// write copies the files of one version into the work tree.
func (p *Project) write(version string) error {
	folder := path.Join("project", version)
	files, err := project.ReadDir(folder)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return err
	}
	for _, file := range files {
		content, err := project.ReadFile(path.Join(folder, file.Name()))
		if err != nil {
			return err
		}
		// Git may have checked the file out with Windows line endings, which sh does not accept.
		text := strings.ReplaceAll(string(content), "\r\n", "\n")
		name := filepath.Join(p.Dir, strings.TrimSuffix(file.Name(), ".txt"))
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// git runs git without the user's settings, which could sign a commit, run a hook or name another repository.
func (p *Project) git(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = p.Dir
	command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_")
	})
	command.Env = append(command.Env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=Demo", "GIT_COMMITTER_NAME=Demo", "EMAIL=demo@example.com")
	out, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s in the demo's project: %w: %s", args[0], err, out)
	}
	return string(out), nil
}
