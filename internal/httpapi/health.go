package httpapi

import (
	"io"
	"net/http"
)

func (a *api) health(w http.ResponseWriter, r *http.Request) error {
	if err := a.Service.Healthy(r.Context()); err != nil {
		a.Logger.Warn("unhealthy", "error", err)
		// The cause is not sent, because it names addresses and this route needs no token.
		refuse(w, http.StatusServiceUnavailable, "NATS does not answer")
		return nil
	}
	_, _ = io.WriteString(w, "ok\n")
	return nil
}

func (a *api) metrics(w http.ResponseWriter, r *http.Request) error {
	a.Service.Metrics().ServeHTTP(w, r)
	return nil
}
