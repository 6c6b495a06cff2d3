package testkit

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
)

// FilesWith searches the bytes of every file under a folder, and returns the paths of those that hold a text.
// A file that is removed during the search does not count.
func FilesWith(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
