package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// trouble is a call that failed, after the SDK's own retries.
type trouble struct {
	status     int // 0 if no answer came
	complaint  string
	retryAfter string
	aborted    bool // the caller gave up first
}

// A witness keeps what the server last said to one call. The SDKs' errors leave its words out, expect a
// shape that compatible servers do not all use, or say only that time ran out while they waited to retry.
type witness struct{ last *trouble }

// watch is a middleware for either SDK.
func (w *witness) watch(request *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	response, err := next(request)
	if request.Context().Err() == nil { // a try that the caller cut short says nothing new
		w.last = nil
	}
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // as much as came will do
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	w.last = &trouble{status: response.StatusCode, complaint: string(body), retryAfter: response.Header.Get("Retry-After")}
	for _, message := range gjson.GetManyBytes(body, "error.message", "0.error.message", "message", "error") {
		if message.Type == gjson.String {
			w.last.complaint = strings.TrimSpace(message.Str + " " + gjson.GetBytes(body, "error.param").Str)
			break
		}
	}
	return response, nil
}

// trouble returns what lies behind the call's error, or nil for no error.
func (w *witness) trouble(ctx context.Context, err error) *trouble {
	if err == nil {
		return nil
	}
	if request, ok := errors.AsType[*url.Error](err); ok { // its text has the whole URL, which may hold a secret
		err = request.Err
	}
	return cmp.Or(w.last, &trouble{complaint: err.Error(), aborted: ctx.Err() != nil})
}

func (t *trouble) badRequest() bool {
	return t.status == http.StatusBadRequest || t.status == http.StatusUnprocessableEntity
}

// keyLike matches a key that a provider repeats with its middle starred out.
var keyLike = regexp.MustCompile(`\bsk-[\w*.-]+|[\w-]+\*{3,}[\w-]+`)

// failure gives the provider's reason and the setting to change, and never the key.
func (e endpoint) failure(t *trouble) error {
	if t.aborted {
		return context.Canceled
	}
	complaint := t.complaint
	if e.key != "" {
		complaint = strings.ReplaceAll(complaint, e.key, "[key]")
	}
	complaint = strings.TrimSuffix(text.Clip(keyLike.ReplaceAllString(complaint, "[key]"), 400), ".")
	what := fmt.Sprintf("answered %d %s", t.status, http.StatusText(t.status))
	advice := "Try another " + e.flag
	switch {
	case t.status == 0:
		address, _ := url.Parse(e.url) // locate has checked it
		what, advice = "gave no usable answer at "+address.Host, "Check that the server is up, and "+e.urlVar
	case t.status == http.StatusUnauthorized || t.status == http.StatusForbidden:
		advice = "Check " + e.keyVar
	case t.status == http.StatusPaymentRequired:
		advice = "Add credit to the account of " + e.keyVar + ", or use another " + e.flag
	case t.status == http.StatusNotFound:
		advice = "The model may be misspelt or retired: check " + e.flag + " and " + e.urlVar
	case t.status == http.StatusTooManyRequests:
		advice = "Wait or raise the account's limits, or use another " + e.flag
		if t.retryAfter != "" {
			what += " (Retry-After: " + text.Clip(t.retryAfter, 40) + ")"
		}
	case t.status >= http.StatusInternalServerError:
		advice = "Try again later, or use another " + e.flag
	}
	return &events.Failure{Kind: events.FailureProvider, Reason: fmt.Sprintf("%s %s: %s. %s", e.Name(), what, complaint, advice)}
}

func (e endpoint) truncated() error {
	return &events.Failure{Kind: events.FailureTruncated, Reason: e.Name() +
		" was cut off at its length limit before it finished the reply; give it a larger context or a shorter input, or use another " + e.flag}
}

func (e endpoint) refused(why string) error {
	return &events.Failure{Kind: events.FailureRefused, Reason: strings.TrimSuffix(e.Name()+" refused to reply: "+text.Clip(why, 400), ": ")}
}
