package web

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
)

// maxListed is how many clauses the page of what is in force lists. A search by path finds the rest.
const maxListed = 300

type inForcePage struct {
	frame
	// Folder is the server's own, and is empty if it has none.
	Folder string
	// Path is what the reader has searched for.
	Path string
	// Open is the contract of the task under way. Problem says why that cannot be read.
	Open        contract.Record
	OpenClauses []clauseView
	Problem     string
	Groups      []pathGroup
	// Hidden counts the entries that did not fit.
	Hidden    int
	Withdrawn []recordedClause
	Skipped   []events.SkippedFile
}

// A pathGroup is the lasting clauses that name one path. For those that name none, Path is empty and Note says so.
type pathGroup struct {
	Path, Note string
	Clauses    []recordedClause
}

// A recordedClause is a clause with the record that has it.
type recordedClause struct {
	clauseView
	Record contract.Record
	// Session is the one that made the record, if this log has it.
	Session string
	// Protects says that the clause forbids any change to its group's path.
	Protects bool
}

func (s Site) inForce(w http.ResponseWriter, r *http.Request) error {
	page := inForcePage{frame: s.frame(r, ""), Path: strings.TrimSpace(r.URL.Query().Get("path"))}
	page.Title = page.Say("What is in force", "적용 중인 조항")
	folder, err := s.Service.Here()
	if err != nil {
		return err
	}
	page.Folder = string(folder)
	if folder == "" {
		return render(w, http.StatusOK, "inforce.html", page)
	}
	open, shelf, err := s.Service.InForce(r.Context(), folder)
	if err != nil {
		page.Problem = err.Error()
	}
	page.Open = open
	for _, clause := range open.Clauses {
		page.OpenClauses = append(page.OpenClauses, viewClause(clause, page.Voice))
	}
	s.Service.Mask(&shelf.Records)
	page.Skipped = shelf.Skipped(page.Voice)
	page.group(shelf)
	page.cut()
	s.linkSessions(r.Context(), page.Groups)
	return render(w, http.StatusOK, "inforce.html", page)
}

// group lists each lasting clause under every path that it names, if that is one which the reader wants.
func (p *inForcePage) group(shelf contract.Shelf) {
	records := map[string]contract.Record{}
	for _, record := range shelf.Records {
		records[record.Path] = record
		for _, clause := range record.Gone {
			clause.ID = shelf.Ref(record.Path, clause.ID)
			p.Withdrawn = append(p.Withdrawn, recordedClause{clauseView: viewClause(clause, p.Voice), Record: record})
		}
	}
	byPath := map[string][]recordedClause{}
	checked := pathGroup{Note: p.Say("Every change, by a check", "모든 변경(검사로 확인)")}
	idle := pathGroup{Note: p.Say("No path yet, so no change is held to these", "적용 경로가 없어 아직 어떤 변경에도 적용되지 않음")}
	for _, clause := range shelf.Lasting() {
		entry := recordedClause{clauseView: viewClause(clause, p.Voice), Record: records[clause.From.Record]}
		paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(clause.Paths, clause.AppliesTo))))
		if clause.Check != "" && len(clause.AppliesTo) == 0 {
			checked.Clauses = append(checked.Clauses, entry)
		} else if len(paths) == 0 && p.Path == "" {
			idle.Clauses = append(idle.Clauses, entry)
		}
		for _, path := range paths {
			entry.Protects = slices.Contains(clause.Paths, path)
			if strings.Contains(path, p.Path) || contract.Covering([]string{path}, []string{p.Path}) != "" {
				byPath[path] = append(byPath[path], entry)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		p.Groups = append(p.Groups, pathGroup{Path: path, Clauses: byPath[path]})
	}
	p.Groups = append(p.Groups, checked, idle)
}

// cut leaves out the entries that do not fit, and the groups that have none.
func (p *inForcePage) cut() {
	room := maxListed
	for i, group := range p.Groups {
		kept := min(len(group.Clauses), room)
		p.Groups[i].Clauses = group.Clauses[:kept]
		p.Hidden += len(group.Clauses) - kept
		room -= kept
	}
	p.Groups = slices.DeleteFunc(p.Groups, func(group pathGroup) bool { return len(group.Clauses) == 0 })
}

// linkSessions sets Session on each clause whose record was made in this log. Another clone's log has none of them.
func (s Site) linkSessions(ctx context.Context, groups []pathGroup) {
	for _, group := range groups {
		for i, clause := range group.Clauses {
			if id := clause.Record.Session; events.ValidName(id) {
				if has, _ := s.Service.Has(ctx, id); has { // With an error there is only no link.
					group.Clauses[i].Session = id
				}
			}
		}
	}
}
