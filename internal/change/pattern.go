package change

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ponder/ponder/internal/decode"
)

// A Pattern names files as a person would: by a path, a folder or a glob. Letter case makes no difference.
// As in .gitignore, one with no slash matches at any depth.
type Pattern struct {
	Text string
	// globs match from the top of the repository, and anywhere matches below any folder. It may be empty.
	globs    []string
	anywhere string
}

// NewPattern reads a pattern. folder is where the person was who wrote it, and they may have meant it from there.
func NewPattern(text, folder string) Pattern {
	glob := strings.TrimRight(fold(strings.ReplaceAll(strings.TrimSpace(text), `\`, "/")), "/")
	p := Pattern{Text: text}
	if !strings.Contains(glob, "/") {
		p.anywhere = glob
		return p
	}
	for _, meaning := range Meanings(glob, fold(folder)) {
		p.globs = append(p.globs, strings.TrimPrefix(path.Clean(meaning), "/"))
	}
	return p
}

// Meanings returns a pattern as it stands, and as it may be meant from a folder. One that begins with a slash is meant
// only from the top.
func Meanings(text, folder string) []string {
	if folder == "" || strings.HasPrefix(text, "/") {
		return []string{text}
	}
	return []string{text, path.Join(folder, text)}
}

// atAnyDepth returns the pattern so that it matches below any folder, unless it begins with a slash.
func (p Pattern) atAnyDepth() Pattern {
	if len(p.globs) > 0 && !strings.HasPrefix(strings.TrimSpace(p.Text), "/") {
		p.anywhere = p.globs[0]
	}
	return p
}

// Covers reports whether the pattern matches a file, or a folder that the file is in.
func (p Pattern) Covers(file string) bool { return p.covers(fold(file)) }

func (p Pattern) covers(folded string) bool {
	for _, glob := range p.globs {
		// A name may look like a glob, as pages/[id].tsx does. So it is tried as it stands first.
		if strings.HasPrefix(folded+"/", glob+"/") || isGlob(glob) && matches(glob, folded) {
			return true
		}
	}
	switch p.anywhere {
	case "":
		return false
	case ".":
		return true
	}
	return strings.Contains("/"+folded+"/", "/"+p.anywhere+"/") ||
		isGlob(p.anywhere) && matches("**/"+p.anywhere, folded)
}

// leadsInto reports whether the pattern names something below a folder.
func (p Pattern) leadsInto(folder string) bool {
	return slices.ContainsFunc(p.globs, func(glob string) bool { return strings.HasPrefix(glob, fold(folder)+"/") })
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

func matches(glob, file string) bool {
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}

// fold returns a path in the form in which paths are compared.
func fold(path string) string { return strings.ToLower(decode.Clean(path)) }
