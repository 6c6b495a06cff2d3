package hook

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// maxSessions is how many of a conversation's sessions are remembered.
const maxSessions = 8

// sessionName finds the session in a tool's result, which may be JSON inside JSON, and in the command's narration.
const sessionName = `(?:"session\\*": ?\\*"|· (?:session|세션) )([a-z0-9_-]{1,64})`

// movesRun matches the tools and commands that start or move a run. One that only reads may name anybody's session.
const movesRun = `ponder\w*(?:start|submit) |\bponder(?: +--\S+(?: +[^-\s]\S*)?)* +(?:think|answer|submit|resume)\b`

// noteSession remembers the session that one of Ponder's own tools, or its command, has just named.
func (h Hook) noteSession(ctx context.Context, e event) {
	call := e.tool + " " + e.command
	if !strings.Contains(call, "ponder") || !regexp.MustCompile(movesRun).MatchString(call) {
		return
	}
	match := regexp.MustCompile(sessionName).FindStringSubmatch(e.response)
	if match == nil || slices.Contains(h.readNotes(e).Sessions, match[1]) {
		return
	}
	h.addSession(ctx, e, match[1])
}

func (h Hook) addSession(ctx context.Context, e event, session string) {
	h.editNotes(ctx, e, func(n *notes) {
		n.Sessions = appendUpTo(n.Sessions, session, maxSessions)
		n.Folder = digest(e.project())
		n.Named = time.Now()
	})
}

// A work is what one of a conversation's sessions has left to do.
type work struct {
	session   string
	questions []*run.Question
	// needsClauses says that the session has an approved plan, whose clauses the agent has yet to list.
	needsClauses bool
	// standing is the session's contract. It is nil if there is none, or if problem says why it cannot be read.
	standing *contract.Standing
	problem  error
}

// openWork returns the work of a conversation's sessions, the latest first. Only the latest contract is looked at,
// since a new task ends the one before. With no session it opens no store. ok is false if the store could not be read.
func (h Hook) openWork(ctx context.Context, e event) (all []work, ok bool) {
	sessions := h.readNotes(e).Sessions
	if len(sessions) == 0 {
		return nil, true
	}
	return fromStore(ctx, h, func(s *service.Service) (all []work, err error) {
		hasContract := false
		for _, session := range slices.Backward(sessions) {
			state, err := s.At(ctx, session, 0)
			if errors.Is(err, actors.ErrRefused) { // It was forgotten, or is in another store.
				continue
			} else if err != nil {
				return nil, err
			}
			w := work{session: state.ID}
			if r := state.Last(); r != nil {
				w.questions = r.OpenQuestions()
				w.needsClauses = r.Started.Adopt != nil && r.Started.Adopt.Plan && len(r.Open()) > 0
				hasContract = hasContract || w.needsClauses
			}
			if run := service.ContractRun(state); run != 0 && !hasContract {
				hasContract = true
				w.standing, w.problem = s.Standing(ctx, state, run, workspace.Workspace(e.folder))
			}
			all = append(all, w)
		}
		return all, nil
	})
}

// verifyCall tells the agent how to verify. ponder is the command line that reaches the same store.
func (w work) verifyCall(ponder string) string {
	if w.needsClauses {
		return listClausesCall(w.session)
	}
	arguments := `"protocol":"verify"`
	if w.session != "" {
		arguments += fmt.Sprintf(`,"session":%q`, w.session)
	}
	if w.session != "" && w.standing != nil && w.standing.OtherWorktree() != "" {
		arguments += fmt.Sprintf(`,"workspace":%q`, w.standing.OtherWorktree())
	}
	call := "When the change is made, "
	if w.standing != nil {
		for _, command := range events.ChecksOf(slices.Concat(w.standing.Clauses, w.standing.Others)) {
			call += "run " + text.Span(check.WitnessLine(ponder, command)) + " at the repository's root, then "
		}
	}
	return call + "call Ponder's tool start with {" + arguments + "}."
}

// workUnderRecords returns the work of a conversation that has no contract, if it has edited something that the
// project's records bear on. In a project with no lasting clause it opens no store.
func (h Hook) workUnderRecords(ctx context.Context, e event) []work {
	began := h.readNotes(e).Began
	if began.IsZero() {
		return nil
	}
	standing, known := fromStore(ctx, h, func(s *service.Service) (*contract.Standing, error) {
		return s.StandingOfRecords(ctx, workspace.Workspace(e.folder))
	})
	switch {
	case !known:
		return []work{{problem: errors.New("the project's records or Ponder's store cannot be read")}}
	case standing.Change == nil:
		return []work{{problem: standing.Problem}}
	case len(standing.Others) == 0 || !standing.Change.EditedSince(began.Add(-time.Second)): // A file's time is coarse.
		return nil
	}
	return []work{{standing: standing}}
}
