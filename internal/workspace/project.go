package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Current returns the git work tree that the process runs in, or "" if there is none.
// Some people keep their home folder in git. That does not make it a project.
func Current() Workspace {
	tree := Around(".")
	if tree == "" || HoldsHome(string(tree)) {
		return ""
	}
	return tree
}

// Named returns the project among the folders that a host names, or "" if none of them can be one.
// A folder in a git work tree stands for that tree. Of several, the one that the process runs in wins, else the first.
func Named(dirs ...string) Workspace {
	var projects []Workspace
	for _, dir := range dirs {
		dir, err := Expand(strings.TrimSpace(dir))
		if err != nil || !filepath.IsAbs(dir) || HoldsHome(dir) {
			continue
		}
		project, err := Open(dir)
		if err != nil {
			continue
		}
		if tree := Around(dir); tree != "" && !HoldsHome(string(tree)) {
			project = tree
		}
		projects = append(projects, project)
	}
	if current := Current(); slices.Contains(projects, current) {
		return current
	}
	if len(projects) == 0 {
		return ""
	}
	return projects[0]
}

// HoldsHome reports whether a folder is the user's home folder or one above it, under any name.
func HoldsHome(dir string) bool {
	folder, err := os.Stat(dir)
	if err != nil {
		return false
	}
	home, err := homeFolder()
	if err != nil {
		return false
	}
	resolved, _ := filepath.EvalSymlinks(home)
	for _, path := range []string{home, resolved} {
		for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
			if above, err := os.Stat(path); err == nil && os.SameFile(folder, above) {
				return true
			}
		}
	}
	return false
}
