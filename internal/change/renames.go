package change

import (
	"context"
	"slices"
	"strings"
)

// maxRenames bounds how many renames in a row are followed.
const maxRenames = 8

// FormerNames follows the files that commits have moved away from some paths. For each name that such a file has had
// since, it returns the names before that. It reads the history only if one of the paths is gone.
func (t *Tree) FormerNames(ctx context.Context, paths []string) map[string][]string {
	former := map[string][]string{}
	for range maxRenames {
		var gone []string
		for _, path := range paths {
			if path = strings.Trim(path, "/"); !isGlob(path) && !exists(t.Dir+"/"+path) {
				gone = append(gone, ":(literal)"+path)
			}
		}
		if len(gone) == 0 {
			break
		}
		// Where git fails, as in a repository with no commit, there is no rename to follow.
		commits, _ := t.Run(ctx, "HEAD\n--\n"+strings.Join(gone, "\n")+"\n",
			"log", "--stdin", "--no-show-signature", "--no-renames", "--diff-filter=D", "--format=%H")
		output, _ := t.Run(ctx, commits,
			"diff-tree", "--stdin", "--no-commit-id", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
		paths = nil
		for rename := range slices.Chunk(fields(output), 3) {
			from, to := rename[1], rename[2]
			if !slices.Contains(former[to], from) {
				former[to] = slices.Concat(former[to], former[from], []string{from})
				paths = append(paths, to)
			}
		}
	}
	return former
}
