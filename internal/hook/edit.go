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

// beforeEdit stops an edit of a protected path. Before any other, it gives the agent the clauses that apply to the
// file.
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

// pageSize is how many clauses share a file of the cache.
const pageSize = 100

// A clauseIndex says which pages of a project's cache an edit needs. To decode them all would take as long as the rest
// of the hook.
type clauseIndex struct {
	Stamp string `json:"stamp"`
	// Paths has, for each page, the paths that its clauses protect or apply to.
	Paths [][]string `json:"paths"`
}

// A clausePage has its own stamp, since another hook may replace it after the index has been read.
type clausePage struct {
	Stamp   string          `json:"stamp"`
	Clauses []events.Clause `json:"clauses"`
}

func indexName(p contract.Project) string { return digest(p.Root) + "-index" }

func pageName(p contract.Project, page int) string { return fmt.Sprint(digest(p.Root), "-", page) }

// lasting returns the lasting clauses of the event's project. For an edit, it may leave out those that name none of the
// edited files. It reads the records only if one of them has changed.
func (h Hook) lasting(e event) []events.Clause {
	p := contract.Project{Root: e.project(), Folder: h.Decisions}
	stamps := make(chan string, 1)
	go func() { stamps <- p.Stamp() }() // This asks for the time of every record, so the cache is read meanwhile.
	clauses, cached := h.readLasting(p, e)
	switch stamp := <-stamps; stamp {
	case "":
		return nil
	case cached:
		return clauses
	default:
		return h.cacheLasting(p, stamp)
	}
}

// readLasting returns the cached clauses that an event needs, and their stamp. That is "" if the cache is not whole.
func (h Hook) readLasting(p contract.Project, e event) (clauses []events.Clause, stamp string) {
	var index clauseIndex
	if !h.Spool.Read(indexName(p), store.Lasting, &index) {
		return nil, ""
	}
	files := e.edited()
	for i, paths := range index.Paths {
		if len(e.files) > 0 && contract.Covering(paths, files) == "" {
			continue
		}
		var page clausePage
		if !h.Spool.Read(pageName(p, i), store.Lasting, &page) || page.Stamp != index.Stamp {
			return nil, ""
		}
		clauses = append(clauses, page.Clauses...)
	}
	return clauses, index.Stamp
}

// cacheLasting reads a project's records, and caches and returns their lasting clauses.
func (h Hook) cacheLasting(p contract.Project, stamp string) (clauses []events.Clause) {
	for _, c := range p.Shelf().Lasting() {
		if len(c.Paths)+len(c.AppliesTo)+len(c.Check) > 0 {
			clauses = append(clauses,
				events.Clause{ID: c.ID, Text: text.Clip(c.Text, 300), Paths: c.Paths, AppliesTo: c.AppliesTo})
		}
	}
	index := clauseIndex{Stamp: stamp}
	for page := range slices.Chunk(clauses, pageSize) {
		if err := h.Spool.Write(pageName(p, len(index.Paths)), store.Lasting, clausePage{stamp, page}); err != nil {
			h.Warn(err)
			return clauses
		}
		var paths []string
		for _, clause := range page {
			paths = slices.Concat(paths, clause.Paths, clause.AppliesTo)
		}
		index.Paths = append(index.Paths, paths)
	}
	if err := h.Spool.Write(indexName(p), store.Lasting, index); err != nil {
		h.Warn(err)
	}
	return clauses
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
		GuardSettings: events.GuardSettings{Host: h.Host.name, Folder: e.project(), HostAsks: h.Host.asks,
			Risks: risks},
	}
	return h.raise(ctx, e, gate,
		"Ponder: "+risks[0].Reason+" The change will not fit unless the user amends that clause.")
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
	return []events.Clause{{ID: "boundary", Text: text.Join(agreed), Paths: agreed}} // It may have been amended since.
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
