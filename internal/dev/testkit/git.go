package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is a git work tree that a test has made.
type Repo struct {
	T   T
	Dir string
}

// NewRepo makes a repository in an empty folder. Its branch main has one commit, of the files that pairs of a name and
// a text give.
func NewRepo(t T, dir string, files ...string) Repo {
	r := Repo{t, Must(filepath.EvalSymlinks(dir))}
	r.Git("init", "-q", "-b", "main")
	r.Commit(files...)
	return r
}

// Try runs git, with no setting of the user's.
func (r Repo) Try(args ...string) (string, error) {
	settings := []string{
		"-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always",
		"-c", "maintenance.auto=false", "-c", "gc.auto=0",
	}
	command := exec.Command("git", append(settings, args...)...)
	command.Dir = r.Dir
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_EDITOR=true")
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

// Git is like Try, but fails the test if git does.
func (r Repo) Git(args ...string) string {
	r.T.Helper()
	output, err := r.Try(args...)
	if err != nil {
		r.T.Fatalf("git %v: %v: %s", args, err, output)
	}
	return output
}

// Write writes files, given as pairs of a name and a text.
func (r Repo) Write(files ...string) {
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(r.Dir, files[0])
		Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		Must(0, os.WriteFile(path, []byte(files[1]), 0o600))
	}
}

// Read returns a file's text, or "" if there is no such file.
func (r Repo) Read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.Dir, name))
	return string(text)
}

// Replace replaces a text in a file. It fails the test if the file does not have it.
func (r Repo) Replace(name, old, with string) {
	r.T.Helper()
	if !strings.Contains(r.Read(name), old) {
		r.T.Fatalf("%s has no %q:\n%s", name, old, r.Read(name))
	}
	r.Write(name, strings.ReplaceAll(r.Read(name), old, with))
}

// Commit writes files, and commits everything.
func (r Repo) Commit(files ...string) {
	r.T.Helper()
	r.Write(files...)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "Change")
}

// Clone clones the repository into an empty folder.
func (r Repo) Clone(dir string) Repo {
	r.Git("clone", "-q", r.Dir, dir)
	return Repo{r.T, Must(filepath.EvalSymlinks(dir))}
}
