package httpapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"github.com/ponder/ponder/internal/web"
)

// cookieName returns a name that includes the port, because browsers share a host's cookies among its ports.
func cookieName(r *http.Request) string { return "ponder" + (&url.URL{Host: r.Host}).Port() }

func (a *api) cookieRight(r *http.Request) right {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return none
	}
	return a.rightBy(cookieFor, cookie.Value)
}

// cookieFor derives the cookie's value from a token. The token itself is not used,
// because a browser also sends its cookies to the host's other ports.
func cookieFor(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("ponder page"))
	return hex.EncodeToString(mac.Sum(nil))
}

// signIn turns a token into a cookie, and so takes it out of the address bar.
func (a *api) signIn(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimSpace(r.FormValue("token"))
	if a.rightOf(token) == none {
		web.SignIn(w, r, true)
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: cookieFor(token), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
	back := "/"
	if id := r.PathValue("id"); id != "" {
		back = "/sessions/" + url.PathEscape(id)
	}
	query := r.URL.Query()
	query.Del("token")
	if len(query) > 0 {
		back += "?" + query.Encode()
	}
	http.Redirect(w, r, back, http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: cookieName(r), Path: "/", MaxAge: -1})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (a *api) addPage(mux *http.ServeMux) {
	site := web.Site{
		Service:  a.Service,
		NoModel:  a.NoModel,
		Explain:  a.explain,
		MayWrite: func(r *http.Request) bool { return a.cookieRight(r) == write },
	}
	mux.HandleFunc("POST /{$}", a.signIn) // the form that asks for the token posts to its own page
	mux.HandleFunc("POST /sessions/{id}", a.signIn)
	mux.HandleFunc("POST /sign-out", signOut)
	for pattern, handler := range web.Static() {
		mux.Handle(pattern, handler)
	}
	for pattern, handler := range site.Views() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Query().Has("token"):
				a.signIn(w, r)
			case a.rightOfRequest(r) == none:
				web.SignIn(w, r, len(r.CookiesNamed(cookieName(r))) > 0)
			default:
				handler(w, r)
			}
		})
	}
	// An answer given here counts as a person's, so it takes the browser's cookie and origin, and not a bearer token.
	for pattern, handler := range site.Actions() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if a.cookieRight(r) != write || r.Header.Get("Origin") == "" {
				refuse(w, http.StatusForbidden,
					"only the page, signed in with the write token, posts here; the API is under /v1")
				return
			}
			handler(w, r)
		})
	}
}
