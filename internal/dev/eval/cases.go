package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

var halves = []string{"tune", "test"}

// readCases returns the sampled BBEH questions, and then the think cases and the verify cases.
func readCases(o hostOptions) (cases []hostCase, err error) {
	if o.bbeh != "" {
		if cases, err = readBBEH(o); err != nil {
			return nil, err
		}
	}
	if o.think != "" {
		more, err := readThinkCases(o.think, o.half)
		if err != nil {
			return nil, err
		}
		cases = append(cases, more...)
	}
	if o.verify != "" {
		more, err := readVerifyCases(o.verify)
		if err != nil {
			return nil, err
		}
		cases = append(cases, more...)
	}
	if len(cases) == 0 {
		return nil, errors.New("there are no cases: give -bbeh, -think or -verify; check -rows, -max-length and -half")
	}
	seen := map[string]bool{}
	for _, c := range cases {
		if c.id == "" || seen[c.id] {
			return nil, fmt.Errorf("each row needs an id of its own, but one has %q", c.id)
		}
		seen[c.id] = true
	}
	return cases, nil
}

type bbehRow struct {
	ID     string `json:"id"`
	Input  string `json:"input"`
	Target string `json:"target"`
}

// readBBEH samples the questions. With the same seed, a larger sample begins with the smaller one.
func readBBEH(o hostOptions) (cases []hostCase, _ error) {
	rows, err := readLines[bbehRow](o.bbeh)
	if err != nil {
		return nil, err
	}
	for _, i := range rand.New(rand.NewPCG(o.seed, 0)).Perm(len(rows)) {
		r := rows[i]
		if r.Input == "" || r.Target == "" {
			return nil, fmt.Errorf("%s, row %d: it needs an input and a target", o.bbeh, i+1)
		}
		if len(cases) >= o.rows || o.maxLength > 0 && utf8.RuneCountInString(r.Input) >= o.maxLength {
			continue
		}
		args := []string{"socratic", "--max-rounds", strconv.Itoa(o.rounds), "--", r.Input + answerFormat}
		cases = append(cases, hostCase{id: r.ID, args: args, target: r.Target})
	}
	return cases, nil
}

type thinkRow struct {
	ID      string `json:"id"`
	Request string `json:"request"`
	Context string `json:"context"`
	Gap     *bool  `json:"gap"`
	Settled bool   `json:"settled"`
	Half    string `json:"half"`
	Batch   int    `json:"batch"`
}

// readThinkCases returns the cases of one half, or all of them if half is empty.
func readThinkCases(path, half string) (cases []hostCase, _ error) {
	rows, err := readLines[thinkRow](path)
	if err != nil {
		return nil, err
	}
	for i, r := range rows {
		r.Half = strings.ToLower(r.Half)
		if r.Request == "" || r.Gap == nil || !slices.Contains(halves, r.Half) {
			return nil, fmt.Errorf("%s, row %d: it needs a request, a gap (true or false) and a half (tune or test)",
				path, i+1)
		}
		if *r.Gap && r.Settled {
			return nil, fmt.Errorf("%s, row %d: a case that an example settles has no gap", path, i+1)
		}
		args := []string{"think", "--", r.Request}
		if strings.TrimSpace(r.Context) != "" {
			args = slices.Insert(args, 1, "--context", "-")
		}
		if half == "" || strings.EqualFold(half, r.Half) {
			cases = append(cases, hostCase{
				id: r.ID, args: args, context: r.Context, batch: r.Batch,
				gap: *r.Gap, settled: r.Settled, half: r.Half,
			})
		}
	}
	return cases, nil
}
