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
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

const (
	pageSize = 50
	// maxWaiting is how many of the sessions that wait are on top. A link leads to the rest.
	maxWaiting = 20
)

type homePage struct {
	frame
	sessions.Filter
	Repository          string
	Statuses, Protocols []string
	Entries             []sessions.Entry
	// Filtered says that the reader has searched, filtered or turned the page. The list then comes first.
	Filtered bool
	Waiting  []store.Ask
	// MoreWaiting says that Waiting is cut short, and Reading that the server has yet to read all of the log.
	MoreWaiting, Reading bool
	Newer, Older         string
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
		RequestID:  store.PageRequest + rand.Text(),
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
	page.Filtered = page.Search+page.Status+page.Protocol+page.Repository+parent != "" || number > 1
	if !page.Filtered {
		waiting, complete, err := s.Service.Waiting(r.Context(), maxWaiting+1)
		if err != nil {
			return err
		}
		page.Waiting = waiting[:min(len(waiting), maxWaiting)]
		page.MoreWaiting = len(waiting) > maxWaiting
		page.Reading = !complete
	}
	return render(w, http.StatusOK, "home.html", page)
}

// A row is a session in a list, with the page's language.
type row struct {
	frame
	Entry sessions.Entry
	// Asks says what the session wants of the user.
	Asks string
	// Match is the text that a search found, unless the title shows it already.
	Match string
}

// Row returns a session for the template "row".
func (p homePage) Row(e sessions.Entry) row {
	r := row{frame: p.frame, Entry: e}
	words := strings.Fields(strings.ToLower(p.Search))
	if len(words) > 0 && !strings.Contains(strings.ToLower(e.Title), words[0]) {
		r.Match = e.Match
	}
	return r
}

// AskRow returns a session that waits, for the template "row".
func (p homePage) AskRow(ask store.Ask) row {
	r := p.Row(ask.Entry)
	switch {
	case len(ask.Questions) == 0:
		r.Asks = p.Say("needs a model", "모델 필요")
	case ask.Questions[0].Kind.Guards():
		r.Asks = p.Say("needs approval", "승인 필요")
	case len(ask.Questions) == 1:
		r.Asks = p.Say("1 question", "질문 1개")
	default:
		r.Asks = p.Say("%d questions", "질문 %d개", len(ask.Questions))
	}
	return r
}

// State is the one word for where the session stands.
func (r row) State() string {
	if r.Entry.Interrupted {
		return "interrupted"
	}
	return cmp.Or(r.Entry.Outcome, string(r.Entry.Status))
}
