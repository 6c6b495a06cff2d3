package httpapi

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/web"
)

// A right is what a token may do. Each includes those before it.
type right int

const (
	none right = iota
	read
	write
)

// guard refuses the requests that a hostile web page could make a browser send: those addressed
// to an unknown host name that resolves to this server, and those from another origin.
func (a *api) guard(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, service.MaxJSONBytes)
		origin, _ := url.Parse(r.Header.Get("Origin"))
		switch _, pattern := mux.Handler(r); {
		case !a.knownHost(r.Host) && r.URL.Path != "/healthz":
			refuse(w, http.StatusForbidden, "this server does not answer to that host name; see --allow-host")
		case r.Header.Get("Origin") != "" && (origin == nil || !strings.EqualFold(origin.Host, r.Host)):
			refuse(w, http.StatusForbidden, "requests from another origin are not taken")
		case pattern == "" && strings.Contains(r.Header.Get("Accept"), "text/html"):
			web.NotFound(w, r)
		case pattern == "":
			a.allow(read, func(w http.ResponseWriter, r *http.Request) { mux.ServeHTTP(problemWriter{w}, r) })(w, r)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// A problemWriter turns the mux's own 404 and 405 into problem documents.
type problemWriter struct{ http.ResponseWriter }

func (w problemWriter) WriteHeader(status int) {
	refuse(w.ResponseWriter, status, "there is no such route; /openapi.json lists them")
}

func (problemWriter) Write(b []byte) (int, error) { return len(b), nil }

func (a *api) knownHost(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "localhost" || net.ParseIP(name).IsLoopback() ||
		slices.ContainsFunc(a.Hosts, func(known string) bool { return known == "*" || strings.EqualFold(known, name) })
}

func (a *api) rightOf(token string) right {
	return a.rightBy(func(known string) string { return known }, token)
}

// rightBy returns the right of the token for which derive(token) equals proof, or none.
func (a *api) rightBy(derive func(string) string, proof string) right {
	is := func(known string) bool {
		return known != "" && subtle.ConstantTimeCompare([]byte(proof), []byte(derive(known))) == 1
	}
	switch {
	case is(a.Token):
		return write
	case is(a.ReadToken):
		return read
	}
	return none
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// rightOfRequest returns the right of the bearer token or, if that has none, of the page's cookie.
// Here the cookie gives at most the right to read, which the page's event stream needs.
func (a *api) rightOfRequest(r *http.Request) (right, error) {
	if has := a.rightOf(bearer(r)); has != none {
		return has, nil
	}
	has, err := a.cookieRight(r)
	return min(has, read), err
}

// allow wraps a handler so that it runs only for a request with at least the needed right.
func (a *api) allow(needs right, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch has, err := a.rightOfRequest(r); {
		case err != nil:
			status, detail := a.explain(w, r, err)
			refuse(w, status, detail)
		case has >= needs:
			next(w, r)
		case has == none:
			w.Header().Set("WWW-Authenticate", `Bearer realm="ponder"`)
			refuse(w, http.StatusUnauthorized,
				"give a token, as Authorization: Bearer TOKEN, or open the link that `ponder serve` printed")
		default:
			refuse(w, http.StatusForbidden, "this token can only read and subscribe")
		}
	}
}
