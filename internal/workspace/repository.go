package workspace

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
)

// Repository says which project the workspace is, and what is checked out there. It returns nil for the empty
// workspace. Root is the top of the git work tree, or the folder itself outside git. What git cannot tell is left out.
func (w Workspace) Repository(ctx context.Context) *events.Repository {
	if w == "" {
		return nil
	}
	tree := Around(string(w))
	// A home folder that is kept in git is not the project of every folder under it.
	if tree == "" || (tree != w && HoldsHome(string(tree))) {
		return &events.Repository{Root: string(w)}
	}
	ask := func(args ...string) string {
		answer, err := change.Git{Dir: string(tree)}.Line(ctx, args...)
		if err != nil {
			return ""
		}
		return answer
	}
	return &events.Repository{
		Root:   string(tree),
		Folder: w.folderIn(tree),
		Branch: strings.TrimPrefix(ask("symbolic-ref", "--quiet", "HEAD"), "refs/heads/"),
		Remote: hostAndPath(ask("remote", "get-url", "origin")),
		Commit: ask("rev-parse", "--quiet", "--verify", "HEAD^{commit}"),
	}
}

// folderIn returns the folder below the top of a work tree that the user is in, or "".
func (w Workspace) folderIn(tree Workspace) string {
	current, _ := os.Getwd() // Without it, only the workspace is known.
	for _, dir := range []string{string(w), current} {
		if folder, err := filepath.Rel(string(tree), dir); err == nil && filepath.IsLocal(folder) && folder != "." {
			return filepath.ToSlash(folder)
		}
	}
	return ""
}

// hostAndPath reduces a remote's address to what is the same in every clone, whether it was made with SSH or HTTPS.
// It returns "" for a folder on this machine, and for an address that it cannot read, which may hold a password.
func hostAndPath(remote string) string {
	if !strings.Contains(remote, "://") {
		// SSH's short form is [user@]host:path.
		remote = remote[strings.LastIndex(remote, "@")+1:]
		host, path, found := strings.Cut(remote, ":")
		if !found || strings.ContainsAny(host, `/\`) || filepath.VolumeName(remote) != "" {
			return ""
		}
		remote = "ssh://" + host + "/" + path
	}
	address, err := url.Parse(remote)
	// An @ after the host means that a password with a slash, ? or # in it was taken for the host.
	if err != nil || address.Hostname() == "" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return ""
	}
	path := strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
	return strings.ToLower(address.Hostname()) + "/" + path
}
