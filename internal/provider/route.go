package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"
)

const (
	maxTries     = 3
	maxRedirects = 10
	// firstWait is the wait after the first try, unless the server names one. It doubles after each try.
	firstWait = 500 * time.Millisecond
	// maxResponseBytes leaves room for the longest reply, and for reasoning many times as long.
	maxResponseBytes = 8 << 20
)

// client has no timeout, because the step's timeout ends every call through its context.
var client = &http.Client{CheckRedirect: stayAtOrigin}

// stayAtOrigin keeps the prompt and the key from going to an address that the user has not named.
func stayAtOrigin(next *http.Request, earlier []*http.Request) error {
	first := earlier[0].URL
	if next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// A route is one URL of a provider's API, with what every request to it needs.
type route struct {
	url    string
	header http.Header
	// maxWait is the longest wait before another try. If the server asks for more, the call fails at once.
	maxWait time.Duration
}

// route returns the route to a path under the endpoint's address.
func (e endpoint) route(path string) route {
	address, _ := url.JoinPath(e.url, path) // locate has checked the address.
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	if e.key != "" {
		header.Set("Authorization", "Bearer "+e.key)
	}
	return route{url: address, header: header, maxWait: 2 * time.Minute}
}

// post sends a payload as JSON, and passes the whole body of a successful response to read. It tries again after a
// temporary error, whether that comes from the connection, the server or read.
func (r route) post(ctx context.Context, payload any, read func(body []byte) *callError) *callError {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return &callError{message: "the request cannot be written: " + err.Error()}
	}
	var last *callError
	for tries := 1; ; tries++ {
		callErr := r.try(ctx, encoded, read)
		if callErr != nil && callErr.aborted { // The try before this one may say why the time ran out.
			return cmp.Or(last, callErr)
		}
		if callErr == nil || !callErr.temporary || tries == maxTries {
			return callErr
		}
		wait := waitAfter(callErr, tries)
		if wait > r.maxWait {
			return callErr
		}
		last = callErr
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return last
		}
	}
}

// try makes one request.
func (r route) try(ctx context.Context, payload []byte, read func(body []byte) *callError) *callError {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(payload))
	if err != nil {
		return connectionError(ctx, err)
	}
	request.Header = r.header.Clone()
	response, err := client.Do(request)
	if err != nil {
		return connectionError(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	var callErr *callError
	switch {
	case len(body) > maxResponseBytes:
		return &callError{message: fmt.Sprintf("the response is over the limit of %d MiB", maxResponseBytes>>20)}
	case response.StatusCode >= http.StatusMultipleChoices: // Part of an error's body is good enough.
		callErr = serverError(response.StatusCode, body)
	case err != nil:
		callErr = connectionError(ctx, err)
	case errorIn(body).Exists():
		callErr = serverError(statusIn(body), body)
	default:
		callErr = read(body)
	}
	if callErr != nil {
		callErr.applyHeaders(response.Header)
	}
	return callErr
}

// connectionError describes a request that brought back no whole response.
func connectionError(ctx context.Context, err error) *callError {
	if request, ok := errors.AsType[*url.Error](err); ok { // Its text has the whole URL, which may hold a secret.
		err = request.Err
	}
	return &callError{message: err.Error(), temporary: true, aborted: ctx.Err() != nil}
}

// waitAfter returns how long to wait after a number of tries, of which the last ended in callErr.
func waitAfter(callErr *callError, tries int) time.Duration {
	if wait, ok := callErr.requestedWait(); ok {
		return wait
	}
	wait := firstWait << (tries - 1)
	// The random part keeps steps that failed together from trying again together.
	return wait - rand.N(wait/4)
}
