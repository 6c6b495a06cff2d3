package store

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
)

const (
	// overviewBatch is the most events that one call reads, so that a long log does not hold up a page.
	overviewBatch = 10_000
	// latestSessions is how many sessions are looked at directly, until the overview has reached them.
	latestSessions = 500
)

// An overview remembers which sessions may wait for the user, and which are forks. It reads each event of the log
// once. It holds no text, so it keeps nothing of a forgotten session.
type overview struct {
	mu       sync.Mutex
	position uint64
	// batch and latest are 0, unless [Store.LimitOverview] has lowered them.
	batch, latest int
	// asked has the position of each session's latest question. A fork may inherit one, so it counts as asking.
	// So does a run that was started on the page, since no agent will give its replies.
	asked map[string]uint64
	forks map[string]events.SessionForked
}

// LimitOverview lowers the overview's limits, so that a test's short log counts as a long one.
func (s *Store) LimitOverview(batch, latest int) {
	s.overview.batch = batch
	s.overview.latest = latest
}

// catchUp reads a batch of new events, and reports whether that reached the end of the log. The caller holds mu.
func (o *overview) catchUp(ctx context.Context, log *eventlog.Log) (complete bool, err error) {
	if o.asked == nil {
		o.asked = map[string]uint64{}
		o.forks = map[string]events.SessionForked{}
	}
	count := 0
	for record, err := range log.After(ctx, "", o.position) {
		if err != nil && !eventlog.Damaged(err) {
			return false, err
		}
		o.position = max(o.position, record.Position)
		switch data := record.Data.(type) {
		case *events.QuestionAsked:
			o.asked[record.Session] = record.Position
		case *events.RunStarted:
			if isFromPage(data) {
				o.asked[record.Session] = record.Position
			}
		case *events.SessionForked:
			o.asked[record.Session] = record.Position
			o.forks[record.Session] = *data
		case *events.RunCompleted, *events.RunCancelled:
			delete(o.asked, record.Session)
		case *events.SessionForgotten:
			delete(o.asked, record.Session)
			delete(o.forks, record.Session)
		}
		if count++; count == cmp.Or(o.batch, overviewBatch) {
			return false, nil
		}
	}
	return true, nil
}

// candidates returns the sessions that may wait for the user, the last asked first.
func (o *overview) candidates(ctx context.Context, log *eventlog.Log) (ids []string, complete bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	complete, err = o.catchUp(ctx, log)
	lastFirst := func(a, b string) int { return cmp.Compare(o.asked[b], o.asked[a]) }
	return slices.SortedFunc(maps.Keys(o.asked), lastFirst), complete, err
}

// dismiss drops a session that will not wait for the user, unless a question has been asked since it was loaded.
func (o *overview) dismiss(session Loaded) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.asked[session.ID] <= session.LastPosition {
		delete(o.asked, session.ID)
	}
}

// PageRequest is how the request id of a run that was started on the page begins.
const PageRequest = "page-"

func isFromPage(started *events.RunStarted) bool {
	return strings.HasPrefix(started.RequestID, PageRequest)
}

// An Ask is a session that waits for the user, with its open questions. If it has none, it waits to be resumed with
// a model.
type Ask struct {
	sessions.Entry
	Questions []*run.Question
}

// Waiting lists up to limit sessions that wait for the user, the last asked first. The hooks' Gates are included.
// On a long log the first calls may miss old sessions, and report that the list is not complete. Each reads further.
func (s *Store) Waiting(ctx context.Context, limit int) (asks []Ask, complete bool, err error) {
	ids, complete, err := s.overview.candidates(ctx, s.Log)
	if err != nil {
		return nil, false, err
	}
	if !complete {
		if ids, err = s.withLatest(ctx, ids); err != nil {
			return nil, false, err
		}
	}
	each := func(context.Context) iter.Seq2[string, error] {
		return func(yield func(string, error) bool) {
			for _, id := range ids {
				if !yield(id, nil) {
					return
				}
			}
		}
	}
	for session, err := range s.Load(ctx, each) {
		if err = cmp.Or(err, session.Err); eventlog.Damaged(err) {
			continue
		} else if err != nil {
			return nil, false, err
		}
		state, err := projections.Fold(session.ID, session.Events)
		if err != nil || !mayWait(state.Last()) {
			s.overview.dismiss(session)
			continue
		}
		ask := Ask{sessions.Of(state), state.Last().OpenQuestions()}
		ask.Interrupted = ask.Status == run.Running && s.PoolIsDead(ctx, RunningIn(state))
		if ask.Status == run.Waiting || ask.Interrupted {
			asks = append(asks, ask)
		}
		if len(asks) == limit {
			break
		}
	}
	return asks, complete, nil
}

// mayWait reports whether a run waits for the user, or would if its process died. r may be nil.
func mayWait(r *projections.Run) bool {
	if r == nil || r.Ended() {
		return false
	}
	return r.Asking() != nil || isFromPage(r.Started) || !r.Hosted() && len(r.Questions) > 0
}

// withLatest returns the latest sessions, followed by those of ids that are older.
func (s *Store) withLatest(ctx context.Context, ids []string) ([]string, error) {
	var latest []string
	for id, err := range s.Log.NewestSessions(ctx) {
		if err != nil {
			return nil, err
		}
		if latest = append(latest, id); len(latest) == cmp.Or(s.overview.latest, latestSessions) {
			break
		}
	}
	older := slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(latest, id) })
	return append(latest, older...), nil
}

// A ForkLink names a fork, and the last event that it shares with its parent.
type ForkLink struct {
	Session string
	At      int
}

// Forks lists the forks of the session with this whole id, in the order of their fork points.
// Like [Store.Waiting], the first calls on a long log may miss some.
func (s *Store) Forks(ctx context.Context, id string) ([]ForkLink, error) {
	s.overview.mu.Lock()
	defer s.overview.mu.Unlock()
	if _, err := s.overview.catchUp(ctx, s.Log); err != nil {
		return nil, err
	}
	var links []ForkLink
	for session, fork := range s.overview.forks {
		if fork.Parent == id {
			links = append(links, ForkLink{session, fork.At})
		}
	}
	slices.SortFunc(links, func(a, b ForkLink) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Session, b.Session))
	})
	return links, nil
}

// matchingExcerpt returns the line of a session's thoughts in which the first word of a search is, from a
// little before it.
func matchingExcerpt(state *projections.Session, search string) string {
	words := strings.Fields(strings.ToLower(search))
	if len(words) == 0 {
		return ""
	}
	for _, node := range state.Graph.Nodes {
		content := strings.Fields(node.Content)
		for i, word := range content {
			if strings.Contains(strings.ToLower(word), words[0]) {
				return text.Clip(strings.Join(content[max(0, i-6):], " "), 160)
			}
		}
	}
	return ""
}
