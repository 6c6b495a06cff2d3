package hook

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// maxSessions is how many of a conversation's sessions are remembered.
const maxSessions = 8

// sessionName finds the session in a tool's result, which may be JSON inside JSON, and in the command's narration.
const sessionName = `(?:"session\\*": ?\\*"|· (?:session|세션) )([a-z0-9_-]{1,64})`

// movesRun matches the tools and commands that start or move a run. One that only reads may name anybody's session.
const movesRun = `ponder\w*(?:start|submit) |\bponder(?: +--\S+(?: +[^-\s]\S*)?)* +(?:think|answer|submit|resume)\b`

// noteSession remembers the session that one of Ponder's own tools, or its command, has just named.
func (h Hook) noteSession(ctx context.Context, e event) {
	if !strings.Contains(e.tool+e.command, "ponder") ||
		!regexp.MustCompile(movesRun).MatchString(e.tool+" "+e.command) {
		return
	}
	match := regexp.MustCompile(sessionName).FindStringSubmatch(e.response)
	if match == nil || slices.Contains(h.readNotes(e).Sessions, match[1]) {
		return
	}
	err := h.changeNotes(ctx, e, func(n *notes) {
		n.Sessions = append(n.Sessions[max(0, len(n.Sessions)-maxSessions+1):], match[1])
	})
	if err != nil {
		h.Warn(err)
	}
}

// A work is what one of a conversation's sessions has left to do.
type work struct {
	session   string
	questions []*run.Question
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

// remindToVerify sends the agent back if it stops with work that has no current verdict. It does so once for each
// state of the work, and not at all unless it can note that it has.
func (h Hook) remindToVerify(ctx context.Context, e event) *Answer {
	if e.sentBack {
		return nil
	}
	all, _ := h.openWork(ctx, e)
	for _, w := range all {
		state, reason := w.unverified()
		if state == "" || slices.Contains(h.readNotes(e).Reminded, state) {
			continue
		}
		if err := h.changeNotes(ctx, e, func(n *notes) { n.Reminded = append(n.Reminded, state) }); err != nil {
			h.Warn(err)
			return nil
		}
		return &Answer{
			Decision: "block",
			Reason:   "Ponder: " + reason + " " + w.verifyCall() + " If the work is not finished yet, say so and stop.",
		}
	}
	return nil
}

// unverified names the state of the work, and says why it needs verifying. The state is "" if it does not.
// An error is never read as "nothing has changed".
func (w work) unverified() (state, reason string) {
	problem := w.problem
	if w.standing != nil && w.standing.Commit != "" {
		problem = w.standing.Problem
	}
	switch {
	case len(w.questions) > 0:
	case problem != nil:
		return digest(w.session + problem.Error()), "it cannot tell whether your work has been verified: " +
			text.Clip(problem.Error(), 300) + "."
	case w.standing == nil || w.standing.Change == nil || w.standing.Change.IsEmpty() || w.standing.HasVerdict():
	default:
		return digest(w.session + w.standing.Change.Digest + verify.Digest(w.standing.Clauses)),
			"files have changed, and this state of them has not been checked against what the user agreed."
	}
	return "", ""
}

func (w work) verifyCall() string {
	arguments := fmt.Sprintf(`"protocol":"verify","session":%q`, w.session)
	if w.standing != nil && w.standing.OtherWorktree() != "" {
		arguments += fmt.Sprintf(`,"workspace":%q`, w.standing.OtherWorktree())
	}
	return "When the change is made, call Ponder's tool start with {" + arguments + "}."
}

// lines returns what the agent must still know of the work.
func (w work) lines() (lines []string) {
	if len(w.questions) > 0 {
		lines = append(lines, fmt.Sprintf("Ponder's session %s awaits the user's answers, not yours. "+
			"Its tool status gives the options.", w.session))
	}
	for _, q := range w.questions {
		lines = append(lines, "- "+q.ID+": "+text.Clip(q.Text, 200))
	}
	if w.standing == nil || w.standing.HasVerdict() && w.standing.Verified.Result.Verify.Fits {
		return lines
	}
	lines = append(lines, "The user agreed these terms for “"+text.Clip(w.standing.Request, 120)+"”. "+w.verifyCall())
	for _, clause := range w.standing.Clauses {
		line := "- " + text.Clip(clause.ID+": "+clause.Text, 240)
		if len(clause.Paths) > 0 {
			line += " (do not change " + text.Clip(text.Join(clause.Paths), 120) + ")"
		}
		lines = append(lines, line)
	}
	if len(events.Weakening(w.standing.Edits)) > 0 && w.standing.EditsAcceptedVia == "" {
		lines = append(lines, "These terms have been edited in the record, and the user has yet to accept that.")
	}
	return lines
}

// maxContext is the most characters that are given back after a compaction.
const maxContext = 1500

// restoreContext gives back the open contract and the open questions, after a compaction or a resume.
func (h Hook) restoreContext(ctx context.Context, e event) *Answer {
	if e.source != "compact" && e.source != "resume" {
		return nil
	}
	var lines []string
	all, _ := h.openWork(ctx, e)
	for _, w := range all {
		lines = append(lines, w.lines()...)
	}
	if len(lines) == 0 {
		return nil
	}
	const more = "(There is more: `ponder show SESSION` has it all.)"
	for cut := false; utf8.RuneCountInString(strings.Join(lines, "\n")) > maxContext; cut = true {
		if cut {
			lines = lines[:len(lines)-1]
		}
		lines[len(lines)-1] = more
	}
	return tell(e, strings.Join(lines, "\n"))
}
