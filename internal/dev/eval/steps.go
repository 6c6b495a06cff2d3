package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ponder/ponder/internal/atomicfile"
)

// stepFile is where a step is written. Its name is from the session's random id, so it says nothing of the case.
func (p *play) stepFile(step openStep) string {
	folder := step.Role
	if p.batch != 0 {
		folder = fmt.Sprintf("%s-%d", step.Role, p.batch)
	}
	return filepath.Join(p.out, "steps", folder, p.Status.Session+"-"+step.ID+".md")
}

func (p *play) replyFile(step openStep) string {
	return strings.TrimSuffix(p.stepFile(step), ".md") + ".json"
}

func (p *play) stepText(step openStep) string {
	text := fmt.Sprintf("Task: %s\nWrite your reply to %s\n\n%s\n", step.Task, p.replyFile(step), step.Prompt)
	if reason, ok := p.Rejected[step.ID]; ok {
		text += "\nYour last reply was rejected. Write it again, corrected. The reason:\n\n" + reason + "\n"
	}
	return text
}

// writeSteps leaves a file for each open step and for no other. It prints and returns how many are open.
func writeSteps(out string, plays []*play, stdout io.Writer) (int, error) {
	open := map[string]bool{}
	inFolder := map[string]int{}
	rejected := 0
	for _, p := range plays {
		for _, step := range p.open() {
			path := p.stepFile(step)
			if err := replaceFile(path, []byte(p.stepText(step))); err != nil {
				return 0, err
			}
			open[path] = true
			inFolder[filepath.Dir(path)]++
		}
		rejected += len(p.Rejected)
	}
	written, err := filepath.Glob(filepath.Join(out, "steps", "*", "*-step_*.md"))
	if err != nil {
		return 0, err
	}
	for _, path := range where(written, func(path string) bool { return !open[path] }) {
		if err := os.Remove(path); err != nil {
			return 0, err
		}
	}
	fmt.Fprintf(stdout, "%d open, %d of them after a rejected reply\n", len(open), rejected)
	for _, folder := range slices.Sorted(maps.Keys(inFolder)) {
		fmt.Fprintf(stdout, "  %d in %s\n", inFolder[folder], folder)
	}
	return len(open), nil
}

// replaceFile writes a file so that a reader never sees half of it.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, atomicfile.Options{})
}
