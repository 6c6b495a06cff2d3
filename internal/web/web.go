// Package web is the page that `ponder serve` shows. The server renders all of
// it, from the same projections as the command line. Its script only fetches
// the page again when an event arrives, and changes what differs.
package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/web/picture"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

//go:embed static templates
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"plain": text.Plain, "clip": text.Clip, "gate": viewGate, "number": events.ThoughtNumber}
	return template.Must(template.New("").Funcs(funcs).ParseFS(files, "templates/*.html"))
})

// policy is the Content-Security-Policy of every page.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Site serves the page. Its caller decides who may reach each handler.
type Site struct {
	Service *service.Service
	// MayWrite says whether to offer a visitor the forms.
	MayWrite func(*http.Request) bool
	// NoModel says that the server has no model of its own.
	NoModel bool
	// Explain returns the HTTP status and the message for an error.
	Explain func(http.ResponseWriter, *http.Request, error) (status int, message string)
}

// A Handler answers a request, or returns an error for [Site.Handle] to show.
type Handler func(http.ResponseWriter, *http.Request) error

// Static returns the handlers that need no token, by pattern.
func Static() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET /static/{file}": func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, files, r.URL.Path)
		},
		"GET /static/picture.css": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/css; charset=utf-8")
			_, _ = io.WriteString(w, picture.Style) // it fails only if the client has gone
		},
	}
}

// Views returns the handlers that only read, by pattern.
func (s Site) Views() map[string]Handler {
	return map[string]Handler{"GET /{$}": s.home, "GET /sessions/{id}": s.session, "GET /clauses": s.inForce}
}

// A frame is what every page has.
type frame struct {
	text.Voice
	Title    string
	MayWrite bool
	SignedIn bool
	NoModel  bool
}

// frame returns the common part of a page, in the browser's language. A report stays in the language of its run.
func (s Site) frame(r *http.Request, title string) frame {
	f := frame{Voice: text.Voice(events.English), Title: title, MayWrite: s.MayWrite != nil && s.MayWrite(r)}
	f.SignedIn = s.Service != nil
	f.NoModel = s.NoModel
	tags, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language"))
	if len(tags) > 0 && strings.HasPrefix(tags[0].String(), "ko") {
		f.Voice = text.Voice(events.Korean)
	}
	return f
}

// words has the English and the Korean for each state that is not a run's status.
var words = map[string][2]string{
	"idle":        {"graph", "그래프"},
	"interrupted": {"interrupted", "중단됨"},
	"halted":      {"halted", "승인 안 됨"},
	"expired":     {"expired", "만료됨"},

	verdictFits:     {"fits", "적합"},
	verdictEdited:   {"fits only as edited", "수정된 계약에만 적합"},
	verdictSupplied: {"only the supplied diff fits", "전달받은 diff만 적합"},
	verdictUnfit:    {"does not fit", "부적합"},
	verdictUnproven: {"not proven", "입증 안 됨"},
	verdictStale:    {"stale", "지난 판정"},
	verdictUnsure:   {"may be stale", "지난 판정일 수 있음"},

	string(events.VerdictMet):     {"met", "충족"},
	string(events.VerdictBroken):  {"broken", "위반"},
	string(events.VerdictUnknown): {"not proven", "입증 안 됨"},
}

// Word gives a state in the page's language.
func (f frame) Word(state any) string {
	name := fmt.Sprint(state)
	if word, found := words[name]; found {
		return f.Say(word[0], word[1])
	}
	return run.Status(name).Name(f.Voice)
}

func render(w http.ResponseWriter, status int, name string, data any) error {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // it fails only if the client has gone
	return nil
}

type notice struct {
	frame
	Message string
	SignIn  bool
}

// A Lack says why a visitor is not signed in.
type Lack int

// What a visitor may lack.
const (
	NoToken Lack = iota
	WrongToken
	OldCookie
)

// SignIn asks for a token, and says why.
func SignIn(w http.ResponseWriter, r *http.Request, why Lack) {
	page := notice{frame: Site{}.frame(r, "Ponder"), SignIn: true}
	renewed := page.Say("Unless PONDER_TOKEN is set, the server makes a new token each time it starts.",
		"PONDER_TOKEN을 설정하지 않으면 서버는 시작할 때마다 새 토큰을 만듭니다.")
	switch why {
	case WrongToken:
		page.Message = page.Say("That token is not this server's. %s", "이 서버의 토큰이 아닙니다. %s", renewed)
	case OldCookie:
		page.Message = page.Say("Your sign-in has ended. %s", "로그인이 끝났습니다. %s", renewed)
	}
	_ = render(w, http.StatusUnauthorized, "notice.html", page) // tests show that this template renders
}

// NotFound says that an address is no page.
func NotFound(w http.ResponseWriter, r *http.Request) {
	page := notice{frame: Site{}.frame(r, "Ponder")}
	page.Message = page.Say("There is no page at this address.", "이 주소에는 페이지가 없습니다.")
	_ = render(w, http.StatusNotFound, "notice.html", page) // tests show that this template renders
}

// Handle adapts a handler, and shows its error as a page.
func (s Site) Handle(page Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := page(w, r); err != nil {
			status, message := s.Explain(w, r, err)
			errorPage := notice{frame: s.frame(r, "Ponder"), Message: message}
			if status == http.StatusNotFound && r.Method == http.MethodGet {
				errorPage.Message = errorPage.Say("There is no such session. It may have been forgotten.",
					"그런 세션이 없습니다. 삭제되었을 수 있습니다.")
			}
			_ = render(w, status, "notice.html", errorPage) // tests show that this template renders
		}
	}
}
