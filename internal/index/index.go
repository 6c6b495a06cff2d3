// Package index finds sessions, decisions and conclusions by their words.
//
// The index is a projection of the log that is kept in a file. Nothing writes to it when an event is appended:
// each search locks it, adds what the log has gained, reads it and lets it go. A file that cannot be trusted is
// deleted and built again, and a search that cannot have the file reads the log instead.
package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
)

// An Index searches one log. It is safe for concurrent use, by any number of processes.
type Index struct {
	conn   *broker.Conn
	log    *eventlog.Log
	logger *slog.Logger
	dir    string // empty if there is nowhere to keep a file
	remote bool   // The log is a server's, and dir holds a file for each such log.
	// busyTimeout is how long a search waits for the lock.
	busyTimeout time.Duration
}

// dropTimeout is how long Drop and Rebuild wait for the lock. Its holder may be building a large index.
const dropTimeout = 2 * time.Minute

// New returns the index of the log that conn was opened on with these options. It touches no file.
func New(conn *broker.Conn, options broker.Options, logger *slog.Logger) *Index {
	x := &Index{conn: conn, log: eventlog.New(conn), logger: logger, busyTimeout: 2 * time.Second}
	x.remote = options.URL != ""
	if !x.remote {
		x.dir = filepath.Join(options.DataDir, "index")
	} else if cache, err := os.UserCacheDir(); err == nil {
		x.dir = filepath.Join(cache, "ponder", "index")
	}
	return x
}

// A visitor is shown each row. The row's memory is valid only during the call.
type visitor interface {
	// reset forgets the rows so far, because they came from a file that turned out to be damaged.
	reset()
	visit(*row) error
}

// Sessions returns the sessions that have all the words of a search among their thoughts, in any case,
// and those that are damaged. The last written comes first.
func (x *Index) Sessions(ctx context.Context, search string) ([]string, error) {
	s := sessionSearch{words: bytes.Fields([]byte(strings.ToLower(search)))}
	err := x.search(ctx, &s)
	return s.found, err
}

type sessionSearch struct {
	words [][]byte
	found []string
}

func (s *sessionSearch) reset() { s.found = nil }

func (s *sessionSearch) visit(r *row) error {
	missing := func(word []byte) bool { return !bytes.Contains(r.thoughts, word) }
	if len(r.thoughts) == 0 || !slices.ContainsFunc(s.words, missing) {
		s.found = append(s.found, string(r.session))
	}
	return nil
}

// Recall returns the best findings that match the words, or all for a limit of 0. here may be nil.
func (x *Index) Recall(ctx context.Context, words Words, here *events.Repository, limit int) ([]Finding, error) {
	r := ranking{words: words, here: here, limit: limit}
	err := x.search(ctx, &r)
	return r.findings(), err
}

func (r *ranking) reset() { r.best = nil }

func (r *ranking) visit(session *row) error {
	if len(session.recallable) == 0 || !r.words.in(session.recallable) {
		return nil
	}
	var candidates []candidate
	err := json.Unmarshal(session.candidates, &candidates)
	r.add(candidates)
	return err
}

// search shows a visitor the row of every session, the last written first.
func (x *Index) search(ctx context.Context, v visitor) error {
	err := x.locked(ctx, x.busyTimeout, func() error { return x.update(ctx, v) })
	if _, fromLog := errors.AsType[logError](err); err == nil || fromLog {
		return err
	}
	x.logger.Warn("the index cannot be used, so the search reads the whole log", "cause", err)
	v.reset()
	return x.searchLog(ctx, v)
}

// update brings the file up to date, replacing it if need be, and shows its rows to a visitor unless that is nil.
func (x *Index) update(ctx context.Context, v visitor) error {
	log, err := x.inspect(ctx)
	if err != nil {
		return logError{err}
	}
	path := x.path(log)
	err = x.useFile(ctx, path, log, v)
	if _, fromLog := errors.AsType[logError](err); err == nil || fromLog {
		return err
	}
	x.logger.Info("building the index again", "cause", err)
	if err := os.Remove(path); err != nil {
		return err
	}
	if v != nil {
		v.reset()
	}
	return x.useFile(ctx, path, log, v)
}

// path names a server's file after its log and not after its address, of which a cluster has many.
func (x *Index) path(log *jetstream.StreamInfo) string {
	if x.remote {
		return filepath.Join(x.dir, fmt.Sprintf("%d.db", log.Created.UnixNano()))
	}
	return filepath.Join(x.dir, "search.db")
}

// searchLog is search with no file.
func (x *Index) searchLog(ctx context.Context, v visitor) error {
	head, err := x.log.Head(ctx)
	if err != nil {
		return err
	}
	latest := map[string]change{}
	for m := (mark{}); m.Position < head; {
		changes, err := x.next(ctx, &m)
		if err != nil {
			return err
		}
		if len(changes) == 0 {
			break
		}
		for _, c := range changes {
			latest[string(c.session)] = c
		}
	}
	newestFirst := func(a, b change) int { return cmp.Compare(b.position, a.position) }
	for _, c := range slices.SortedFunc(maps.Values(latest), newestFirst) {
		if err := v.visit(&c.row); err != nil {
			return err
		}
	}
	return nil
}

// Drop deletes the index's files, and so all the text in them. For a server's log it deletes this user's indexes of
// every server. It waits for a search that is under way, so nothing that was read before the call is written after it.
func (x *Index) Drop(ctx context.Context) error {
	if _, err := os.Stat(x.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return x.locked(ctx, dropTimeout, func() error {
		entries, err := os.ReadDir(x.dir)
		for _, entry := range entries {
			if entry.Name() != lockName {
				err = errors.Join(err, os.RemoveAll(filepath.Join(x.dir, entry.Name())))
			}
		}
		return err
	})
}

// Rebuild drops the index, and builds it again from the whole log.
// If there is nowhere to write one it only logs that, since searches work without it.
func (x *Index) Rebuild(ctx context.Context) error {
	if err := x.Drop(ctx); err != nil {
		return fmt.Errorf("drop the index: %w", err)
	}
	err := x.locked(ctx, dropTimeout, func() error { return x.update(ctx, nil) })
	if _, fromLog := errors.AsType[logError](err); err == nil || fromLog {
		return err
	}
	x.logger.Error("the index cannot be written, so each search will read the whole log", "cause", err)
	return nil
}

// lockName is the file that is locked while the index is in use. It stays empty, and is never deleted.
const lockName = "lock"

// locked runs work while no other goroutine or process uses the index.
func (x *Index) locked(ctx context.Context, timeout time.Duration, work func() error) error {
	if x.dir == "" {
		return errors.New("this user has no cache folder")
	}
	if err := os.MkdirAll(x.dir, 0o700); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	lock := flock.New(filepath.Join(x.dir, lockName))
	defer lock.Close()
	if _, err := lock.TryLockContext(waiting, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return work()
}
