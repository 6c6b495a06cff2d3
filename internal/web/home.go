package web

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

const (
	pageSize = 50
	// waitingAmong is how many of the latest sessions are read for the list of what waits. The page reads them again
	// at each update, so it cannot be all of them.
	waitingAmong = 500
)

type homePage struct {
	frame
	sessions.Filter
	Repository          string
	Statuses, Protocols []string
	Waiting, Entries    []sessions.Entry
	Newer, Older        string
	// RequestID makes a second click on Start join the first one's run.
	RequestID string
}

func (s Site) home(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	number = min(max(number, 1), 10_000)
	page := homePage{
		frame: s.frame(r, "Ponder"),
		Filter: sessions.Filter{
			Search:   query.Get("q"),
			Status:   query.Get("status"),
			Protocol: query.Get("protocol"),
		},
		Repository: strings.TrimSpace(query.Get("repository")),
		Statuses:   append(run.Idle.Values(), "interrupted"),
		Protocols:  events.Think.Values(),
		RequestID:  rand.Text(),
	}
	parent := query.Get("parent")
	if page.Repository+parent == "" {
		page.Limit = number*pageSize + 1
	}
	entries, err := s.Service.Sessions(r.Context(), page.Filter)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e sessions.Entry) bool {
		inRepository := strings.Contains(strings.ToLower(e.Repository), strings.ToLower(page.Repository))
		return !inRepository || parent != "" && e.Parent != parent
	})
	link := func(number int) string {
		changed := maps.Clone(query)
		changed.Set("page", strconv.Itoa(number))
		return "/?" + changed.Encode()
	}
	if number > 1 {
		page.Newer = link(number - 1)
	}
	if len(entries) > number*pageSize {
		page.Older = link(number + 1)
	}
	page.Entries = entries[min(len(entries), (number-1)*pageSize):min(len(entries), number*pageSize)]
	if page.Search+page.Status+page.Protocol+page.Repository+parent == "" && number == 1 {
		if page.Waiting, err = s.Service.Waiting(r.Context(), waitingAmong); err != nil {
			return err
		}
	}
	return render(w, http.StatusOK, "home.html", page)
}

// A row is a session in a list, with the page's language.
type row struct {
	frame
	Entry sessions.Entry
}

// Row returns a session for the template "row".
func (p homePage) Row(e sessions.Entry) row { return row{p.frame, e} }

// State is the one word for where the session stands.
func (r row) State() string {
	if r.Entry.Interrupted {
		return "interrupted"
	}
	return cmp.Or(r.Entry.Outcome, string(r.Entry.Status))
}
