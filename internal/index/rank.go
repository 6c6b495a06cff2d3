package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
)

// A candidate is a finding, with what is needed to match and rank it.
type candidate struct {
	Finding Finding
	Place   events.Repository
	// Own is the normalised text of the finding and its alternatives. Request is that of its request.
	Own, Request string
}

func newCandidate(f Finding) candidate {
	own := []string{f.Text}
	if f.Chosen != nil {
		own = append(own, f.Chosen.Consequence)
	}
	for _, alternative := range f.Alternatives {
		own = append(own, alternative.Label, alternative.Consequence)
	}
	c := candidate{Finding: f, Place: f.place, Own: normalise(strings.Join(own, "\n"))}
	// The dimensions of a goal are left out of a search by request, where they would crowd out the decisions.
	if f.Clause == "" || f.Kind == Decision {
		c.Request = normalise(f.Request)
	}
	return c
}

// A ranking keeps the best of the findings that match some words.
type ranking struct {
	words Words
	here  *events.Repository
	limit int // 0 keeps them all
	best  []ranked
}

type ranked struct {
	Finding
	rank int // The lowest is the best.
}

// What counts against a finding. Each outweighs all those before it together.
const (
	notAChoice = 1 << iota
	onlyItsRequestMatches
	elsewhere
)

// add considers the findings of one session, which are given oldest first.
// Of two findings that rank the same and have the same date, the one from the earlier call wins.
func (r *ranking) add(candidates []candidate) {
	for _, c := range slices.Backward(candidates) {
		f := ranked{Finding: c.Finding}
		if !r.words.in([]byte(c.Own)) {
			if !r.words.in([]byte(c.Own + "\n" + c.Request)) {
				continue
			}
			f.rank += onlyItsRequestMatches
		}
		if f.Chosen == nil {
			f.rank += notAChoice
		}
		f.Here = sameRepository(r.here, c.Place)
		if !f.Here {
			f.rank += elsewhere
		}
		r.best = append(r.best, f)
	}
	if r.limit > 0 && len(r.best) > 2*r.limit {
		r.trim()
	}
}

func (r *ranking) trim() {
	slices.SortStableFunc(r.best, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.Date, a.Date))
	})
	if r.limit > 0 {
		r.best = r.best[:min(len(r.best), r.limit)]
	}
}

// findings returns the best findings, the very best first.
func (r *ranking) findings() []Finding {
	r.trim()
	all := make([]Finding, len(r.best))
	for i, f := range r.best {
		all[i] = f.Finding
	}
	return all
}

// sameRepository compares remotes if both have one, so that clones are the same. Otherwise it compares folders.
func sameRepository(here *events.Repository, other events.Repository) bool {
	switch {
	case here == nil:
		return false
	case here.Remote != "" && other.Remote != "":
		return strings.EqualFold(here.Remote, other.Remote)
	}
	return here.Root == other.Root
}

// Best returns the one of some findings that matches the words best, or nil if none matches.
func Best(findings []Finding, words Words) *Finding {
	candidates := make([]candidate, len(findings))
	for i, f := range findings {
		candidates[i] = newCandidate(f)
	}
	r := ranking{words: words, limit: 1}
	r.add(candidates)
	if best := r.findings(); len(best) > 0 {
		return &best[0]
	}
	return nil
}
