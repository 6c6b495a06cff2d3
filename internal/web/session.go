package web

import (
	"cmp"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// The most that one page shows of a long session.
const (
	maxThoughts  = 250
	maxNarration = 200
	maxRuns      = 20
	maxTitle     = 200 // in characters
)

type sessionPage struct {
	frame
	service.Status
	State    string // the one word for where the session stands
	Contract *contractView
	// Review is that of the verification which the reader has picked, or else of the latest. It may be nil.
	Review *reviewView
	// Fork is set if the session is a fork. Forks are those that were made from it.
	Fork  *forkView
	Forks []forkLink
	// Budget is the token budget to offer for resuming it.
	Budget int
	// Marks are the events at which a question was asked.
	Marks []int
	// Since is when the last event was stored, in RFC 3339.
	Since     string
	Limits    events.Assignment
	Last      int    // the session's last event; Sequence is the one shown
	EventName string // of the one shown
	Picture   template.HTML
	// From and To number the thoughts that are drawn, of Thoughts. Earlier and Later link to the rest.
	From, To, Thoughts int
	Earlier, Later     string
	Thought            *thoughtView
	// Newest and Close link to the last thought, and to this page with no thought open.
	Newest, Close string
	// Pinned is set while the graph follows the newest thought. It is the address of what is shown, without following.
	Pinned string
	Runs   []runView
	Stands []standingAnswer
}

// Past reports whether the slider is before the last event.
func (p sessionPage) Past() bool { return p.Sequence < p.Last }

// Resumable reports whether the server's own model could go on with the run.
func (p sessionPage) Resumable() bool {
	return p.State == "interrupted" || p.State == "failed" || len(p.Steps) > 0
}

// FormID is the id of the open questions' form. A form for other questions is another element, and gets no stray tap.
func (p sessionPage) FormID() string { return "form-" + p.Questions[len(p.Questions)-1].ID }

// Defaults returns the models to suggest for resuming a run in a terminal.
func (sessionPage) Defaults() []provider.Default { return provider.Defaults() }

// A standingAnswer is for a reader whose question has been answered elsewhere.
type standingAnswer struct{ Question, Text, Message string }

// ReviewShowsContract reports whether the review has the session's contract as it stands, so that need not be repeated.
func (p sessionPage) ReviewShowsContract() bool {
	return p.Review != nil && p.Contract != nil && p.Contract.Problem == "" && !p.Review.ClausesChanged &&
		p.Review.Settings.Session == "" && p.Review.Settings.Run == p.Contract.Run
}

// Related returns the ids of the sessions whose events change this page, separated by spaces.
func (p sessionPage) Related() string {
	ids := []string{p.Session}
	if p.Fork != nil {
		ids = append(ids, p.Fork.Parent)
	}
	for _, fork := range p.Forks {
		ids = append(ids, fork.Session)
	}
	return strings.Join(ids, " ")
}

// InTitle reports whether the page's title has all of a request, which then need not be shown again.
func (p sessionPage) InTitle(request string) bool { return strings.TrimSpace(request) == p.Title }

// Acts reports whether to offer the forms that move the run on.
func (p sessionPage) Acts() bool { return p.MayWrite && !p.Past() }

func (s Site) session(w http.ResponseWriter, r *http.Request) error {
	now, err := s.Service.Status(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	at, _ := strconv.Atoi(r.FormValue("at")) // 0 means the latest event
	state, err := s.Service.Current(r.Context(), now.Session, min(cmp.Or(max(at, 0), now.Sequence), now.Sequence))
	if err != nil {
		return err
	}
	page := sessionPage{
		frame:  s.frame(r, title(state)),
		Status: service.Whole(state, ""),
		State:  string(state.Status()),
		Since:  state.Event(len(state.Events)).Time.Format(time.RFC3339),
		Last:   now.Sequence,
	}
	page.Interrupted = now.Interrupted && !page.Past()
	if page.Interrupted {
		page.State = "interrupted"
	}
	page.Contract = s.viewContract(r.Context(), state, page.Voice)
	page.Error = inWords(page.Error, page.Voice)
	page.Fork = s.viewFork(r.Context(), state, page.Voice)
	if page.Forks, err = s.viewForks(r.Context(), state, page.Voice); err != nil {
		return err
	}
	page.EventName = events.ShortName(state.Event(page.Sequence).Data.EventType())
	page.Narration = page.Narration[max(0, len(page.Narration)-maxNarration):]
	page.draw(state, r.URL.Query())
	reviewed, _ := strconv.Atoi(r.FormValue("review")) // 0 means the latest verification
	page.addRuns(state, s.Service.Successors(r.Context(), state), reviewed)
	return render(w, http.StatusOK, "session.html", page)
}

// addRuns adds the latest runs, and the review of one verification: that with a number, or else the latest.
func (p *sessionPage) addRuns(state *projections.Session, successors map[int]service.Successor, reviewed int) {
	for _, run := range state.Runs[max(0, len(state.Runs)-maxRuns):] {
		view := viewRun(run, p.Voice)
		if verification, ok := run.Protocol.(*verify.State); ok && run.Result != nil {
			view.Verdict = p.viewVerdict(verification, successors[view.Number])
			view.State = view.Verdict.State
		}
		p.Runs = append(p.Runs, view)
		p.Limits = run.Assignment
		p.Budget = run.Assignment.MaxTokens
		if used := run.Usage.Tokens(); p.Budget > 0 && used >= p.Budget {
			p.Budget = 2 * used // With the budget that it has spent, the run would fail again at once.
		}
		for _, q := range run.Questions {
			p.Marks = append(p.Marks, q.AskedAt)
			if q.Answer != nil {
				p.Stands = append(p.Stands, standingAnswer{q.ID, q.Answer.Text, answeredElsewhere(q, p.Voice)})
			}
		}
	}
	if len(state.Runs) == 0 {
		p.Runs = []runView{{Summary: markdown(p.Report)}}
	} else if !p.Interrupted {
		p.State = p.Runs[len(p.Runs)-1].State
	}
	var picked *verify.State
	for _, verification := range state.Verifications() {
		if verification.Result != nil && (picked == nil || picked.Started.Run != reviewed) {
			picked = verification
		}
	}
	if picked != nil {
		p.Review = viewReview(state, picked, p.viewVerdict(picked, successors[picked.Started.Run]))
		if p.Runs[len(p.Runs)-1].Verdict != nil { // The heading must not give another verdict than the review below it.
			p.State = p.Review.State
		}
	}
}

// title returns the session's title. If that is the start of its first request, it gives more of it than a list does.
func title(state *projections.Session) string {
	short := sessions.Title(state)
	if len(state.Runs) > 0 {
		long := text.Clip(state.Runs[0].Started.Input, maxTitle)
		if long != "" && strings.HasPrefix(long, strings.TrimSuffix(short, "…")) {
			return long
		}
	}
	return cmp.Or(short, state.ID)
}

// inWords rewrites a failure's advice. That names the command line's flags, for which the page has fields.
func inWords(failure string, v text.Voice) string {
	return strings.NewReplacer(
		"--max-tokens", v.Say("token budget", "token budget (토큰 예산)"),
		"--step-timeout", v.Say("the time limit", "the time limit (제한 시간)"),
	).Replace(failure)
}
