package httpapi

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ponder/ponder/internal/service"
)

// A signIn is what the page's cookie says: ID.ISSUED.PROOF. The token itself is not in it, because a browser also sends
// its cookies to the host's other ports.
type signIn struct {
	id string
	// issued is in seconds since 1970.
	issued int64
}

// proof returns what only a holder of the token can make of the sign-in.
func (s signIn) proof(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("ponder page " + s.id + " " + strconv.FormatInt(s.issued, 10)))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName returns a name that includes the port, because browsers share a host's cookies among its ports.
func cookieName(r *http.Request) string { return "ponder" + (&url.URL{Host: r.Host}).Port() }

// newCookie returns the cookie of a new sign-in with a token.
func newCookie(r *http.Request, token string) *http.Cookie {
	s := signIn{id: rand.Text(), issued: time.Now().Unix()}
	return &http.Cookie{
		Name:     cookieName(r),
		Value:    s.id + "." + strconv.FormatInt(s.issued, 10) + "." + s.proof(token),
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

// readCookie returns a request's sign-in, and the right of the token that it was made with.
// It does not look whether the sign-in has been ended.
func (a *api) readCookie(r *http.Request) (signIn, right) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return signIn{}, none
	}
	id, rest, _ := strings.Cut(cookie.Value, ".")
	seconds, proof, _ := strings.Cut(rest, ".")
	issued, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || time.Since(time.Unix(issued, 0)) > service.SignInLasts {
		return signIn{}, none
	}
	s := signIn{id, issued}
	return s, a.rightBy(s.proof, proof)
}

// cookieRight returns the right that a request's cookie gives. With an error, that is none.
func (a *api) cookieRight(r *http.Request) (right, error) {
	s, has := a.readCookie(r)
	if has == none {
		return none, nil
	}
	if ended, err := a.Service.HasSignedOut(r.Context(), s.id); ended || err != nil {
		return none, err
	}
	return has, nil
}
