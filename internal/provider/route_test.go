package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestHeadersThatDecideOnAnotherTry(t *testing.T) {
	for _, c := range []struct {
		header, value string
		status, tries int
	}{
		{"Retry-After", "0", 408, 3},
		{"Retry-After", "0", 409, 3},
		{"Retry-After", "121", 503, 1},
		{"Retry-After", "1e30", 503, 1},
		{"Retry-After", "Mon, 01 Jan 2001 00:00:00 GMT", 503, 3},
		{"Retry-After", "Fri, 01 Jan 2500 00:00:00 GMT", 503, 1},
		{"Retry-After-Ms", "121000", 503, 1},
		{"X-Should-Retry", "false", 503, 1},
		{"X-Should-Retry", "true", 404, 3},
	} {
		s := serve(t, "openai", func(h http.Header, _ string) (int, string) {
			h.Set(c.header, c.value)
			return c.status, "{}"
		})
		if _, err := call(t.Context(), s.Deep); err == nil || len(s.bodies) != c.tries {
			t.Errorf("%+v: %v, in %d tries", c, err, len(s.bodies))
		}
	}
}

func TestOnlyARedirectToTheSameServerIsFollowed(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	for name := range good {
		for location, want := range map[string]string{"/moved": "ok<nil>", other.URL: "that it redirects to"} {
			redirected := false
			s := serve(t, name, func(h http.Header, _ string) (int, string) {
				if redirected {
					return 200, good[name]
				}
				redirected = true
				h.Set("Location", location)
				return 307, ""
			})
			got, err := call(t.Context(), s.Deep)
			if !strings.Contains(fmt.Sprint(got.Text, err), want) || reached.Load() {
				t.Errorf("%s to %s: %+v, %v", name, location, got, err)
			}
		}
	}
}
