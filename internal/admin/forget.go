package admin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/sessions"
)

// A Forget asks for a session to be erased. Only the command line offers it.
type Forget struct {
	Session   string
	WithForks bool
	// Confirm, if set, is shown the sessions before anything changes. An error from it stops the request.
	Confirm func([]sessions.Entry) error
}

// Forgotten says what was erased, and where copies may remain.
type Forgotten struct {
	Sessions   []string `json:"sessions"`
	NotReached []string `json:"not_reached"`
}

var notReached = []string{
	"exports, backups and snapshots of the disk",
	"what subscribers, editors and agents have already read",
	"what was sent to a model's provider",
	"reports and decision records saved elsewhere, and text quoted in other sessions",
}

// Forget erases a session for good. First it marks the session, which stops every process from showing it or adding
// to it, and then it erases the text. If it is interrupted, the same request finishes the work.
func (a Admin) Forget(ctx context.Context, request Forget) (Forgotten, error) {
	id, err := a.resolveToForget(ctx, request.Session)
	if err != nil {
		return Forgotten{}, err
	}
	family, _, err := a.family(ctx, id, request.WithForks)
	if err == nil && request.Confirm != nil {
		err = request.Confirm(a.entries(ctx, family))
	}
	if err != nil {
		return Forgotten{}, err
	}
	// A fork can be made until its parent is marked, so the log is surveyed again until it shows no new one.
	var marked, unerased []string
	for len(family) > len(marked) {
		for _, session := range family {
			if err := a.Log.MarkForgotten(ctx, session); err != nil {
				return Forgotten{}, unfinishedForget(id, err)
			}
		}
		marked = family
		if family, unerased, err = a.family(ctx, id, request.WithForks); err != nil {
			return Forgotten{}, unfinishedForget(id, err)
		}
	}
	// Sessions that an interrupted request has marked are erased too.
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(marked, unerased))))
	if err := a.erase(ctx, all); err != nil {
		return Forgotten{}, unfinishedForget(id, err)
	}
	return Forgotten{Sessions: all, NotReached: notReached}, nil
}

// resolveToForget refuses "last" just after a session was forgotten. Otherwise, repeating an interrupted command would
// erase the session before that one.
func (a Admin) resolveToForget(ctx context.Context, name string) (string, error) {
	if !strings.EqualFold(strings.TrimSpace(name), "last") {
		id, err := a.ResolveAny(ctx, name)
		whole := strings.ToLower(strings.TrimSpace(name))
		if errors.Is(err, actors.ErrNotFound) && a.isSetAside(whole) {
			return whole, nil
		}
		return id, err
	}
	for id, err := range a.Log.NewestSessions(ctx) {
		if err != nil {
			return "", err
		}
		if forgotten, err := a.Log.Forgotten(ctx, id); err != nil || !forgotten {
			return id, err
		}
		return "", actors.Refuse(actors.ErrConflict,
			"the last session, %s, is already forgotten; give its id to finish erasing it, or another session's id", id)
	}
	return a.ResolveAny(ctx, name)
}

// isSetAside reports whether the data directory's damaged files may hold some of a session.
// They may hold all that is left of it.
func (a Admin) isSetAside(id string) bool {
	if a.Options.URL != "" || !events.ValidName(id) {
		return false
	}
	if slices.ContainsFunc(a.Conn.KnownGaps(), func(gap broker.Gap) bool { return gap.Session == id }) {
		return true
	}
	subject := regexp.MustCompile(`"subject"\s*:\s*"` + regexp.QuoteMeta(id) + `"`)
	entries, _ := os.ReadDir(a.damagedFolder()) // Usually there is no such folder.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		data, _ := os.ReadFile(filepath.Join(a.damagedFolder(), entry.Name()))
		return subject.Match(data)
	})
}

// erase takes the text of marked sessions out of the log, and out of the files that are derived from it.
func (a Admin) erase(ctx context.Context, sessions []string) error {
	// Once the log is clean, nothing shows that work is left. So the derived files go first, in case of a crash.
	if err := a.removeDerivedFiles(ctx, sessions); err != nil {
		return err
	}
	if err := a.Conn.Erase(ctx, sessions); err != nil {
		return err
	}
	return a.removeDerivedFiles(ctx, sessions) // A search may have read the text meanwhile.
}

// removeDerivedFiles removes the files that are computed from the log, and so may hold a forgotten session's text.
// The copies that killed readers left are the broker's, and its Erase removes them.
func (a Admin) removeDerivedFiles(ctx context.Context, sessions []string) error {
	if a.Options.DataDir != "" {
		if err := store.SpoolIn(a.Options.DataDir).Forget(sessions); err != nil {
			return err
		}
	}
	return a.Index.Drop(ctx)
}

func unfinishedForget(id string, cause error) error {
	return fmt.Errorf("the text of session %s is not erased yet: %w; then run `ponder forget %s` again", id, cause, id)
}

// family returns a session and all its forks, and apart from them every session that is marked but not erased.
// Unless withForks is set, it refuses if there is a fork that has not been forgotten.
func (a Admin) family(ctx context.Context, id string, withForks bool) (family, unerased []string, err error) {
	survey, err := a.Log.Survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	family = []string{id}
	var forks []string
	for i := 0; i < len(family); i++ {
		for _, fork := range survey.Forks[family[i]] {
			if slices.Contains(family, fork) {
				continue
			}
			family = append(family, fork)
			if survey.Forgotten[fork] == nil {
				forks = append(forks, fork)
			}
		}
	}
	if len(forks) > 0 && !withForks {
		return nil, nil, actors.Refuse(actors.ErrConflict,
			"session %s has forks, which are made of its events: %s; pass --with-forks to forget them too",
			id, strings.Join(forks, ", "))
	}
	return family, survey.Unerased, nil
}

// entries describes sessions as far as they can be read.
func (a Admin) entries(ctx context.Context, ids []string) (entries []sessions.Entry) {
	for _, id := range ids {
		entry := sessions.Entry{Session: id}
		if state, err := projections.Fold(id, a.Read(ctx, id).Events); err == nil && len(state.Events) > 0 {
			entry = sessions.Of(state)
		}
		entries = append(entries, entry)
	}
	return entries
}

// forgottenInImport returns the sessions of a file that must not be imported: those that the log has forgotten, and
// their forks. It lists in imported the ones whose text the file holds.
func (a Admin) forgottenInImport(
	ctx context.Context, file *archive.Archive, imported *Imported,
) (skip map[string]bool, err error) {
	skip = map[string]bool{}
	for _, id := range file.Sessions { // A parent comes before its forks.
		all, err := file.Events(id)
		if err != nil {
			return nil, err
		}
		forgotten, err := a.Log.Forgotten(ctx, id)
		if err != nil {
			return nil, err
		}
		skip[id] = forgotten || slices.ContainsFunc(all, func(e events.Event) bool { return skip[e.Session] })
		erasedInFile := len(all) > 0 && store.IsForgotten(all[0])
		switch {
		case skip[id] && erasedInFile:
			imported.Present += len(all)
		case skip[id]:
			imported.Forgotten = append(imported.Forgotten, id)
		case erasedInFile:
			if has, err := a.Log.Has(ctx, id); err != nil {
				return nil, err
			} else if has {
				return nil, actors.Refuse(actors.ErrConflict,
					"line %d: session %s is forgotten in the file but not in the log, so nothing was imported; "+
						"run `ponder forget %s` first", file.Line(id, 1), id, id)
			}
		}
	}
	return skip, nil
}
