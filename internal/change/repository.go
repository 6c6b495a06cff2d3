package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"
)

// A repository runs git in a folder of a work tree.
type repository struct {
	Git
	// prefix is the path from the top of the work tree to dir. It is empty or ends with a slash.
	prefix string
}

// openRepository checks that git can be run in a folder, and that the folder is in a work tree.
func openRepository(ctx context.Context, dir string) (*repository, error) {
	const instead = "or give the change as text (--result FILE)"
	if dir == "" {
		return nil, invalid("there is no git repository to read the change from; run this in one, %s", instead)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, invalid("git is not installed, or not on the PATH; install it, %s", instead)
	}
	r := &repository{Git: Git{Dir: dir}}
	output, err := r.Line(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix")
	inside, prefix, _ := strings.Cut(output, "\n")
	switch {
	case err != nil && !strings.Contains(err.Error(), "not a git repository"):
		return nil, invalid("cannot read a git repository at %.200q (%v); put that right, %s", dir, err, instead)
	case inside != "true":
		return nil, invalid("%.200q is not the work tree of a git repository; run this in one, %s", dir, instead)
	}
	r.prefix = prefix
	return r, nil
}

// mergeBase returns the full hash of the last commit that HEAD shares with a ref.
func (r *repository) mergeBase(ctx context.Context, ref string) (string, error) {
	const deepen = "A shallow clone lacks older commits: run git fetch --unshallow (in GitHub Actions, set " +
		"fetch-depth: 0). Otherwise name another base (--base REF)"
	if strings.HasPrefix(ref, "-") || strings.HasPrefix(ref, "^") || strings.ContainsFunc(ref, unicode.IsControl) {
		return "", invalid("%.80q cannot be a base; name a commit, a branch or a tag", ref)
	}
	if _, err := r.Line(ctx, "rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return "", invalid("the repository has no commit to compare with; " +
			"make one, or give the change as text (--result FILE)")
	}
	commit, err := r.Line(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if err != nil {
		return "", invalid("the base %.80q is not a commit of this repository. It may have been rebased away, "+
			"or never fetched. %s", ref, deepen)
	}
	shared, err := r.Line(ctx, "merge-base", commit, "HEAD")
	if err != nil {
		return "", invalid("the base %.80q shares no history with HEAD. %s", ref, deepen)
	}
	return shared, nil
}

// copyIndex makes later commands use a copy of the index, which it puts in a folder.
func (r *repository) copyIndex(ctx context.Context, folder string) error {
	original, err := r.Line(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(original) {
		original = r.Dir + string(filepath.Separator) + original // Cleaning the path would misread a linked dir.
	}
	index := filepath.Join(folder, "index")
	r.Env = []string{"GIT_INDEX_FILE=" + index}
	info, err := os.Stat(original)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	content, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	if err := os.WriteFile(index, content, 0o600); err != nil {
		return err
	}
	// Git needs the index's own time to notice a file that was edited just after it was staged.
	return os.Chtimes(index, info.ModTime(), info.ModTime())
}

// track enters files in the copy of the index, so that a diff includes them. The entries match no file's size and
// time, which makes git read the work tree. Unlike git add, this stores no object in the repository.
func (r *repository) track(ctx context.Context, names []string) error {
	empty, err := r.Line(ctx, "hash-object", "--stdin")
	if err != nil {
		return err
	}
	var entries strings.Builder
	for _, name := range names {
		fmt.Fprintf(&entries, "100644 %s\t%s%s\x00", empty, r.prefix, name)
	}
	_, err = r.Run(ctx, entries.String(), "update-index", "-z", "--index-info")
	return err
}

// markedGenerated returns what .gitattributes says of the files of these sections, for those that it mentions.
func (r *repository) markedGenerated(ctx context.Context, sections []*section) (map[string]*bool, error) {
	var names strings.Builder
	for _, s := range sections {
		if s.path() != "" {
			names.WriteString(s.path() + "\x00")
		}
	}
	output, err := r.Run(ctx, names.String(), "check-attr", "-z", "--stdin", "linguist-vendored", "linguist-generated")
	marked := map[string]*bool{}
	for fields := strings.Split(output, "\x00"); len(fields) >= 3; fields = fields[3:] {
		switch name := fields[0]; fields[2] {
		case "set", "true":
			marked[name] = new(true)
		case "unset", "false":
			if marked[name] == nil {
				marked[name] = new(false)
			}
		}
	}
	return marked, err
}
