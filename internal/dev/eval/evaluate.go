package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/service"
)

// evaluate works on all the sets at the same time, so that each gets an equal share of the time.
// At the time limit it starts no more rows, but it finishes those in progress.
// Dropping them would bias the results against slow rows.
func evaluate(ctx context.Context, o options, models worker.Models) (string, error) {
	sets := strings.Split(o.sets, ",")
	s, err := service.Open(ctx, service.Config{
		Broker: broker.Options{DataDir: filepath.Join(o.out, "sessions")}, Calls: o.atOnce * len(sets),
		Models: func(events.Models) (worker.Models, error) { return models, nil },
	})
	if err != nil {
		return "", err
	}
	defer s.Close()
	saved, err := openResults(filepath.Join(o.out, "results.jsonl"), models.Deep.Name(), o.rounds)
	if err != nil {
		return "", err
	}
	defer saved.file.Close()
	var queues []chan row
	for _, set := range sets {
		rows, err := readSet(o.data, set)
		if err != nil {
			return "", err
		}
		queues = append(queues, saved.pending(rows[:min(len(rows), o.rows)]))
	}

	group, working := errgroup.WithContext(ctx)
	t := trial{s, models.Deep, o.rounds}
	deadline := time.Now().Add(o.limit)
	for _, queue := range slices.Repeat(queues, o.atOnce) {
		group.Go(func() error {
			for r := range queue {
				if !time.Now().Before(deadline) {
					break
				}
				done, err := t.run(working, r)
				if err == nil {
					err = saved.add(done)
				}
				if err != nil {
					return fmt.Errorf("row %s: %w", r.ID, err)
				}
			}
			return nil
		})
	}
	if err = group.Wait(); ctx.Err() != nil {
		err = nil // Ctrl-C is one way to stop
	}
	return report(sets, saved.results), err
}

// A resultsFile holds the results so far, so that a later evaluation can continue from them.
type resultsFile struct {
	mu      sync.Mutex
	file    *os.File
	results []result
}

// openResults opens or creates the file. It refuses one that was written with another model or round limit.
func openResults(path, model string, rounds int) (*resultsFile, error) {
	results, err := readLines[result](path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(results) > 0 && (results[0].Model != model || results[0].MaxRounds != rounds) {
		return nil, fmt.Errorf("%s has the results of %s with -max-rounds %d; give another -out",
			path, results[0].Model, results[0].MaxRounds)
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	return &resultsFile{file: file, results: results}, err
}

// pending queues the rows that have no result yet.
func (f *resultsFile) pending(rows []row) chan row {
	queue := make(chan row, len(rows))
	defer close(queue)
	for _, r := range rows {
		if !slices.ContainsFunc(f.results, func(done result) bool { return done.Set == r.Set && done.ID == r.ID }) {
			queue <- r
		}
	}
	return queue
}

func (f *resultsFile) add(done result) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := json.NewEncoder(f.file).Encode(done); err != nil {
		return err
	}
	f.results = append(f.results, done)
	fmt.Fprintln(os.Stderr, len(f.results), done.ID)
	return nil
}
