package hook

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/text"
)

// maxTold is the most characters in which an agent is given clauses before one edit.
const maxTold = 600

// beforeEdit stops an edit of a protected path. For any other edit, it gives the agent the clauses that apply.
func (h Hook) beforeEdit(ctx context.Context, e event, settings settings) *Answer {
	lasting := h.lasting(e)
	if !settings.isOff(protectHook) {
		if answer := h.protect(ctx, e, lasting); answer != nil {
			return answer
		}
	}
	if h.Host.hearsLate {
		return nil
	}
	return h.giveClauses(ctx, e, settings, lasting)
}

// edited returns the files of the project that an event's tool writes, from the project's top.
func (e event) edited() (paths []string) {
	for _, file := range e.files {
		if !filepath.IsAbs(file) {
			file = filepath.Join(e.folder, file)
		}
		for _, folder := range []string{e.project(), e.unresolvedProject()} {
			if path, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(path) {
				paths = append(paths, filepath.ToSlash(path))
				break
			}
		}
	}
	return paths
}

// unresolvedProject returns the project's top as the host spells it, which may be through a link.
func (e event) unresolvedProject() string {
	resolved, _ := filepath.EvalSymlinks(e.folder)
	up, _ := filepath.Rel(resolved, e.project())
	return filepath.Join(e.folder, up)
}

// protect raises a Gate if a lasting clause, or the conversation's own contract, protects a file that is to be edited.
func (h Hook) protect(ctx context.Context, e event, lasting []events.Clause) *Answer {
	files := e.edited()
	var risks []events.Risk
	for _, clause := range slices.Concat(h.ownClauses(ctx, e, files), lasting) {
		if file := contract.Covering(clause.Paths, files); file != "" && len(risks) < maxRisks {
			reason := text.Voice(h.Language).Say("%s is protected by the clause %s: “%s”.",
				"%s 파일은 %s 조항이 보호합니다: “%s”.",
				text.Line(file), text.Line(clause.ID), text.Clip(clause.Text, 200))
			risks = append(risks, events.Risk{Rule: "protected-path", Command: "edit " + file, Reason: reason})
		}
	}
	if len(risks) == 0 {
		return nil
	}
	gate := service.Gate{
		Conversation: e.conversation,
		Command:      "edit " + strings.Join(files, " "),
		Language:     cmp.Or(h.Language, events.English),
		GuardSettings: events.GuardSettings{
			Host: h.Host.name, Folder: e.project(), HostAsks: h.Host.asks, Risks: risks,
		},
	}
	reason := "Ponder: " + risks[0].Reason + " The change will not fit unless the user amends that clause."
	return h.raise(ctx, e, gate, reason)
}

// ownClauses returns the clauses of the conversation's contract, if it may protect one of some files.
// Otherwise the log is not opened.
func (h Hook) ownClauses(ctx context.Context, e event, files []string) []events.Clause {
	var agreed []string
	for _, session := range h.readNotes(e).Sessions {
		var paths []string
		h.Spool.Read(session, store.Protected, &paths)
		agreed = append(agreed, paths...)
	}
	if contract.Covering(agreed, files) == "" {
		return nil
	}
	all, known := h.openWork(ctx, e)
	for _, w := range all {
		if w.standing != nil {
			return w.standing.Clauses
		}
		known = known && w.problem == nil
	}
	if known {
		return nil
	}
	// The contract cannot be read, so the paths are protected as they were first agreed.
	return []events.Clause{{ID: "boundary", Text: text.Join(agreed), Paths: agreed}}
}

// giveClauses tells the agent the lasting clauses that apply to the files of an edit, unless it has had them.
// Those that do not fit come with the next edit.
func (h Hook) giveClauses(ctx context.Context, e event, settings settings, lasting []events.Clause) *Answer {
	if len(lasting) == 0 || e.conversation == "" || settings.isOff(clausesHook) {
		return nil
	}
	const more = "\n(`ponder clauses` lists more.)"
	files := e.edited()
	had := h.readNotes(e).Told
	words := "Ponder: recorded decisions apply to this file. Keep to them, or ask the user to amend one."
	var told []string
	for _, clause := range lasting {
		key := digest(e.agent + clause.ID + clause.Text) // A sub-agent has a context of its own.
		if contract.Covering(clause.AppliesTo, files) == "" || slices.Contains(had, key) {
			continue
		}
		line := fmt.Sprintf("\n- %s: %s", text.Clip(clause.ID, 80), clause.Text)
		if utf8.RuneCountInString(words+line+more) > maxTold {
			words += more
			break
		}
		words += line
		told = append(told, key)
	}
	if len(told) == 0 {
		return nil
	}
	h.editNotes(ctx, e, func(n *notes) {
		n.Told = append(n.Told, told...)
		n.Began = cmp.Or(n.Began, time.Now())
	})
	return tell(e, words)
}
