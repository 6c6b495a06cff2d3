package hook

import (
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/text"
)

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
	shelf := p.Shelf()
	for _, c := range shelf.Lasting() {
		if len(c.Paths)+len(c.AppliesTo)+len(c.Check) > 0 {
			short := events.Clause{ID: c.ID, Text: text.Clip(c.Text, 300), AppliesTo: c.AppliesTo}
			short.Paths = shelf.Protects(c)
			clauses = append(clauses, short)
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
