package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ponder/ponder/projections/text"
)

// report gives two tables, each with a column for each set that has results.
func report(sets []string, results []result) string {
	var loops, scans []column
	for _, set := range sets {
		switch rows := where(results, func(done result) bool { return done.Set == set }); {
		case len(rows) == 0:
		case rows[0].Socratic != attempt{}:
			loops = append(loops, loopColumn(set, rows))
		default:
			scans = append(scans, scanColumn(set, rows))
		}
	}
	r := &text.Report{}
	table(r, loops)
	table(r, scans)
	return r.String()
}

// A column is the figures of one set. Its first cell is its heading.
type column []cell

type cell struct{ measure, figure string }

func table(r *text.Report, columns []column) {
	if len(columns) == 0 {
		return
	}
	rows := make([][]string, len(columns[0]))
	for i := range rows {
		rows[i] = []string{columns[0][i].measure}
		for _, c := range columns {
			rows[i] = append(rows[i], c[i].figure)
		}
	}
	r.Table(strings.Join(rows[0], " | "), rows[1:])
}

func loopColumn(set string, rows []result) column {
	plain := func(r result) attempt { return r.Plain }
	vote := func(r result) attempt { return r.Vote }
	loop := func(r result) attempt { return r.Socratic }
	accuracy := func(rows []result, way func(result) attempt) string {
		return share(rows, func(r result) bool { return way(r).Right })
	}
	tokens := func(way func(result) attempt) (sum int) {
		for _, r := range rows {
			sum += way(r).Tokens
		}
		return sum / len(rows)
	}
	scored := where(rows, func(r result) bool { return len(r.Rounds) > 0 })
	var firsts []round
	for _, r := range scored {
		firsts = append(firsts, r.Rounds[0])
	}
	began := func(right bool) []result {
		return where(scored, func(r result) bool { return r.Rounds[0].Right == right })
	}
	unusable := where(rows, func(r result) bool { return r.Plain.Answer == "" })
	return column{
		{"Socratic", set},
		{"Right: one plain call", accuracy(rows, plain)},
		{"Right: majority vote", accuracy(rows, vote)},
		{"Right: the loop", accuracy(rows, loop)},
		{"The loop less one call, in points", gain(rows, plain)},
		{"The loop less the vote, in points", gain(rows, vote)},
		{"Mean tokens: call, vote, loop", fmt.Sprintf("%d, %d, %d", tokens(plain), tokens(vote), tokens(loop))},
		{"Refined at least once", share(scored, func(r result) bool { return len(r.Rounds) > 1 })},
		{"Right to wrong", share(began(true), func(r result) bool { return !r.Socratic.Right })},
		{"Wrong to right", accuracy(began(false), loop)},
		{"The judge's AUC", separation(firsts)},
		failures(rows),
		{"Plain calls with no usable reply", strconv.Itoa(len(unusable))},
	}
}

func scanColumn(set string, rows []result) column {
	correct := func(r result) bool { return !r.Failed && r.Flagged == r.Positive }
	positive := where(rows, func(r result) bool { return r.Positive })
	negative := where(rows, func(r result) bool { return !r.Positive })
	var mean, below, above float64 // the two classes' margins add in quadrature
	for _, class := range [][]result{positive, negative} {
		hits := len(where(class, correct))
		p := float64(hits) / float64(len(class))
		low, high := wilson(hits, len(class))
		mean += 50 * p
		below = math.Hypot(below, 50*(p-low))
		above = math.Hypot(above, 50*(high-p))
	}
	balanced := fmt.Sprintf("%.0f%% (%.0f–%.0f%%)", mean, mean-below, mean+above)
	if math.IsNaN(mean) {
		balanced = "one class only"
	}
	return column{
		{"Think's scan", set},
		{"Flagged, of those that should be", share(positive, correct)},
		{"Passed, of the rest", share(negative, correct)},
		{"Balanced accuracy", balanced},
		failures(rows),
	}
}

func failures(rows []result) cell {
	return cell{"Runs with no usable reply", strconv.Itoa(len(where(rows, func(r result) bool { return r.Failed })))}
}
