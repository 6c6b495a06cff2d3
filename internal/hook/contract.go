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
	"github.com/ponder/ponder/internal/service"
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

// openWork returns what is unfinished in a conversation's sessions, the latest first. With none it opens no store.
func (h Hook) openWork(
	ctx context.Context, e event, look func(*service.Service, *service.OpenWork),
) []service.OpenWork {
	sessions := h.readNotes(e).Sessions
	if len(sessions) == 0 {
		return nil
	}
	all, _ := fromStore(ctx, h, func(s *service.Service) (all []service.OpenWork, err error) {
		for _, session := range slices.Backward(sessions) {
			work, err := s.OpenWork(ctx, session)
			if errors.Is(err, actors.ErrRefused) { // It was forgotten, or is in another store.
				continue
			} else if err != nil {
				return nil, err
			}
			look(s, &work)
			all = append(all, work)
		}
		return all, nil
	})
	return all
}

// remindToVerify sends the agent back if it has changed files under a contract that it has not verified.
// It does so once for each contract, and not at all unless it can note that it has.
func (h Hook) remindToVerify(ctx context.Context, e event) *Answer {
	if e.sentBack {
		return nil
	}
	reminded := h.readNotes(e).Reminded
	name := func(work service.OpenWork) string { return fmt.Sprint(work.Session, "/", work.Run) }
	all := h.openWork(ctx, e, func(s *service.Service, work *service.OpenWork) {
		if slices.Contains(reminded, name(*work)) || work.Run != 0 && !s.HasChanges(ctx, *work) {
			work.Run = 0
		}
	})
	for _, work := range all {
		if work.Run == 0 || len(work.Questions) > 0 {
			continue
		}
		if err := h.changeNotes(ctx, e, func(n *notes) { n.Reminded = append(n.Reminded, name(work)) }); err != nil {
			h.Warn(err)
			return nil
		}
		return &Answer{Decision: "block", Reason: "Ponder: files have changed, and they have not been found to fit " +
			"what the user agreed. " + verifyCall(work) + " If the work is not finished yet, say so and stop."}
	}
	return nil
}

func verifyCall(work service.OpenWork) string {
	return fmt.Sprintf(`When the change is made, call Ponder's tool start with {"protocol":"verify","session":%q}.`,
		work.Session)
}

// maxContext is the most characters that are given back after a compaction.
const maxContext = 1500

// restoreContext gives back the open contract and the open questions, after a compaction or a resume.
func (h Hook) restoreContext(ctx context.Context, e event) *Answer {
	if e.source != "compact" && e.source != "resume" {
		return nil
	}
	var lines []string
	for _, work := range h.openWork(ctx, e, func(*service.Service, *service.OpenWork) {}) {
		if len(work.Questions) > 0 {
			lines = append(lines, fmt.Sprintf("Ponder's session %s awaits the user's answers, not yours. "+
				"Its tool status gives the options.", work.Session))
		}
		for _, q := range work.Questions {
			lines = append(lines, "- "+q.ID+": "+text.Clip(q.Text, 200))
		}
		if work.Run != 0 {
			request := text.Clip(work.Request, 120)
			lines = append(lines, "The user agreed these terms for “"+request+"”. "+verifyCall(work))
		}
		for _, clause := range work.Clauses {
			lines = append(lines, "- "+text.Clip(clause.ID+": "+clause.Text, 240))
		}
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
