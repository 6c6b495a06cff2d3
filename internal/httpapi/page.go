package httpapi

import (
	"net/http"
	"strings"

	"github.com/ponder/ponder/internal/web"
)

// signIn turns a token into a cookie, and so takes it out of the address bar.
func (a *api) signIn(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimSpace(r.FormValue("token"))
	if a.rightOf(token) == none {
		web.SignIn(w, r, web.WrongToken)
		return
	}
	// The new cookie replaces the browser's old one, which could then never be signed out.
	if err := a.endSignIn(r); err != nil {
		a.Logger.Warn("an earlier sign-in could not be ended", "error", err)
	}
	http.SetCookie(w, newCookie(r, token))
	back := r.URL.EscapedPath()
	query := r.URL.Query()
	query.Del("token")
	if len(query) > 0 {
		back += "?" + query.Encode()
	}
	http.Redirect(w, r, back, http.StatusSeeOther)
}

// endSignIn makes a request's cookie worthless, and every copy of it.
func (a *api) endSignIn(r *http.Request) error {
	if s, has := a.readCookie(r); has != none {
		return a.Service.SignOut(r.Context(), s.id)
	}
	return nil
}

func (a *api) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := a.endSignIn(r); err != nil {
		return err
	}
	http.SetCookie(w, &http.Cookie{Name: cookieName(r), Path: "/", MaxAge: -1})
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func (a *api) addPage(mux *http.ServeMux) {
	site := web.Site{Service: a.Service, NoModel: a.NoModel, Explain: a.explain}
	site.MayWrite = func(r *http.Request) bool {
		has, _ := a.cookieRight(r) // With an error, the page has no forms.
		return has == write
	}
	mux.Handle("POST /sign-out", site.Handle(a.signOut))
	for pattern, handler := range web.Static() {
		mux.Handle(pattern, handler)
	}
	for pattern, handler := range site.Views() {
		mux.Handle(pattern, site.Handle(a.view(handler)))
		// The form that asks for the token posts to its own page.
		mux.HandleFunc(strings.Replace(pattern, http.MethodGet, http.MethodPost, 1), a.signIn)
	}
	for pattern, handler := range site.Actions() {
		mux.Handle(pattern, site.Handle(a.action(handler)))
	}
}

// view wraps a page so that a visitor who is not signed in is asked for the token.
func (a *api) view(next web.Handler) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.Query().Has("token") {
			a.signIn(w, r)
			return nil
		}
		has, err := a.rightOfRequest(r)
		switch {
		case err != nil:
			return err
		case has != none:
			return next(w, r)
		case len(r.CookiesNamed(cookieName(r))) > 0:
			web.SignIn(w, r, web.OldCookie)
		default:
			web.SignIn(w, r, web.NoToken)
		}
		return nil
	}
}

// action wraps a form's handler. An answer given there counts as a person's, so it takes the browser's cookie and
// origin, and not a bearer token.
func (a *api) action(next web.Handler) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		has, err := a.cookieRight(r)
		if err != nil {
			return err
		}
		if has != write || r.Header.Get("Origin") == "" {
			refuse(w, http.StatusForbidden,
				"only the page, signed in with the write token, posts here; the API is under /v1")
			return nil
		}
		return next(w, r)
	}
}
