package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ponder/ponder/internal/decode"
)

// Every file is tried against each combination of a glob's alternatives, so their number is limited.
const (
	maxGlobBytes    = 1024
	maxCombinations = 256
)

// within lists the files that a glob matches, or that are in a folder.
func (w Workspace) within(ctx context.Context, root *os.Root, pattern string) (*listing, error) {
	switch pattern = path.Clean(decode.Clean(pattern)); {
	case path.IsAbs(pattern) || pattern == ".." || strings.HasPrefix(pattern, "../"):
		return nil, whyNot(root, pattern)
	case len(pattern) > maxGlobBytes || combinations(pattern) > maxCombinations:
		return nil, fmt.Errorf("the glob is over %d bytes, or its braces make over %d combinations; give a simpler one",
			maxGlobBytes, maxCombinations)
	case !doublestar.ValidatePattern(pattern):
		return nil, errors.New("the pattern is no glob")
	}
	l, err := w.list(ctx, "")
	if err != nil || pattern == "." {
		return l, err
	}
	outside := func(file string) bool {
		file = decode.Clean(file)
		return ctx.Err() != nil ||
			file != pattern && !strings.HasPrefix(file, pattern+"/") && !doublestar.MatchUnvalidated(pattern, file)
	}
	l.files = slices.DeleteFunc(l.files, outside)
	// Nothing is known of the files in a repository that could not be listed, so any of them might have matched.
	maps.DeleteFunc(l.leftOut, func(file string, why error) bool {
		return !errors.Is(why, errRepository) && outside(file)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(l.files) == 0 && !strings.ContainsAny(pattern, "*?[{") {
		if info, err := root.Lstat(pattern); err != nil || !info.IsDir() {
			return nil, whyNot(root, pattern)
		}
	}
	return l, nil
}

// combinations returns at least the number of patterns that a glob's braces stand for. It stops counting at the limit.
func combinations(pattern string) int {
	total := 1
	// Each group is counted from its opening brace to the next one, which can only make the result too high.
	for _, group := range strings.Split(pattern, "{")[1:] {
		total = min(total*(strings.Count(group, ",")+1), maxCombinations+1)
	}
	return total
}
