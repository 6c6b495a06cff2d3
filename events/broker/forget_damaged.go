package broker

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// eraseSetAside takes some sessions out of the folder of damaged files. An export there loses their lines.
// All else is deleted: whatever could be read in it is in the log, and a fragment may be part of a forgotten event.
func (d *directory) eraseSetAside(sessions []string) (err error) {
	entries, _ := os.ReadDir(d.file(damagedFolder)) // Usually there is no such folder.
	for _, entry := range entries {
		path := filepath.Join(d.file(damagedFolder), entry.Name())
		if strings.HasSuffix(entry.Name(), ".jsonl") {
			err = errors.Join(err, eraseLines(path, sessions))
		} else if entry.Name() != lossFile {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// eraseLines looks for each session as the subject of a CloudEvent. It does not parse, since the JSON may be damaged.
func eraseLines(path string, sessions []string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(data) {
		isOf := func(session string) bool { // An imported event may have a space after the colon.
			return bytes.Contains(line, []byte(`"subject":"`+session+`"`)) ||
				bytes.Contains(line, []byte(`"subject": "`+session+`"`))
		}
		if !slices.ContainsFunc(sessions, isOf) {
			kept = append(kept, line...)
		}
	}
	return replaceSynced(path, kept)
}
