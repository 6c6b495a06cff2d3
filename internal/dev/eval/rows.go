package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ponder/ponder/internal/decode"
)

// A row is one of any of the sets.
type row struct {
	Set string `json:"-"`
	ID  string `json:"id"`

	Question    string `json:"question"` // gsm8k
	FinalAnswer string `json:"final_answer"`
	QuestionKo  string `json:"question_ko"` // dmath_ko
	AnswerKo    string `json:"answer_ko"`
	Task        string `json:"task"` // in3
	Vague       bool   `json:"label_vague"`
	Title       string `json:"title"` // mcp_risk
	Description string `json:"description"`
	Label       string `json:"label"`
}

// readSet returns a set's rows. It leaves out additive writes, which are neither destructive nor read-only.
func readSet(dir, set string) ([]row, error) {
	path := filepath.Join(dir, set+".jsonl")
	rows, err := readLines[row](path)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, r := range rows {
		if r.ID == "" || seen[r.ID] {
			return nil, fmt.Errorf("%s, row %d: each row needs an id of its own", path, i+1)
		}
		rows[i].Set = set
		seen[r.ID] = true
	}
	return slices.DeleteFunc(rows, func(r row) bool { return r.Label == "additive_write" }), nil
}

func readLines[T any](path string) (all []T, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(decode.Text(file)); decoder.More(); {
		var v T
		if err := decoder.Decode(&v); err != nil {
			return nil, fmt.Errorf("%s, row %d: %w", path, len(all)+1, err)
		}
		all = append(all, v)
	}
	return all, nil
}
