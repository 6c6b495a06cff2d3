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

// A callError describes a call that failed, after the SDK's own retries.
type callError struct {
	status     int // 0 if no answer came
	message    string
	retryAfter string
	aborted    bool // the caller gave up first
}

// A responseRecorder keeps the server's last error response to one call. The SDKs' errors are not enough:
// they leave out the server's message, expect a shape that not all compatible servers use, or
// say only that time ran out while they waited to retry.
type responseRecorder struct{ last *callError }

// middleware records error responses and passes them on. It fits both SDKs.
func (r *responseRecorder) middleware(
	request *http.Request, next func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	response, err := next(request)
	if request.Context().Err() == nil { // a try that the caller cut short says nothing new
		r.last = nil
	}
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // a partial body is good enough
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	r.last = &callError{
		status: response.StatusCode, message: string(body), retryAfter: response.Header.Get("Retry-After"),
	}
	for _, field := range gjson.GetManyBytes(body, "error.message", "0.error.message", "message", "error") {
		if field.Type == gjson.String {
			r.last.message = strings.TrimSpace(field.Str + " " + gjson.GetBytes(body, "error.param").Str)
			break
		}
	}
	return response, nil
}

// result returns the details of the call's error, or nil if err is nil.
func (r *responseRecorder) result(ctx context.Context, err error) *callError {
	if err == nil {
		return nil
	}
	if request, ok := errors.AsType[*url.Error](err); ok { // its text has the whole URL, which may hold a secret
		err = request.Err
	}
	return cmp.Or(r.last, &callError{message: err.Error(), aborted: ctx.Err() != nil})
}

func (c *callError) badRequest() bool {
	return c.status == http.StatusBadRequest || c.status == http.StatusUnprocessableEntity
}

// keyLike matches a key that a provider repeats with its middle starred out.
var keyLike = regexp.MustCompile(`\bsk-[\w*.-]+|[\w-]+\*{3,}[\w-]+`)

// failure returns an error with the provider's reason and the setting to change. It never contains the key.
func (e endpoint) failure(c *callError) error {
	if c.aborted {
		return context.Canceled
	}
	message := c.message
	if e.key != "" {
		message = strings.ReplaceAll(message, e.key, "[key]")
	}
	message = strings.TrimSuffix(text.Clip(keyLike.ReplaceAllString(message, "[key]"), 400), ".")
	what := fmt.Sprintf("answered %d %s", c.status, http.StatusText(c.status))
	advice := "Try another " + e.flag
	switch {
	case c.status == 0:
		address, _ := url.Parse(e.url) // locate has checked it
		what = "gave no usable answer at " + address.Host
		advice = "Check that the server is up, and " + e.urlVar
	case c.status == http.StatusUnauthorized || c.status == http.StatusForbidden:
		advice = "Check " + e.keyVar
	case c.status == http.StatusPaymentRequired:
		advice = "Add credit to the account of " + e.keyVar + ", or use another " + e.flag
	case c.status == http.StatusNotFound:
		advice = "The model may be misspelt or retired: check " + e.flag + " and " + e.urlVar
	case c.status == http.StatusTooManyRequests:
		advice = "Wait or raise the account's limits, or use another " + e.flag
		if c.retryAfter != "" {
			what += " (Retry-After: " + text.Clip(c.retryAfter, 40) + ")"
		}
	case c.status >= http.StatusInternalServerError:
		advice = "Try again later, or use another " + e.flag
	}
	reason := fmt.Sprintf("%s %s: %s. %s", e.Name(), what, message, advice)
	return &events.Failure{Kind: events.FailureProvider, Reason: reason}
}

func (e endpoint) truncated() error {
	reason := e.Name() + " was cut off at its length limit before it finished the reply; " +
		"give it a larger context or a shorter input, or use another " + e.flag
	return &events.Failure{Kind: events.FailureTruncated, Reason: reason}
}

func (e endpoint) refused(why string) error {
	reason := strings.TrimSuffix(e.Name()+" refused to reply: "+text.Clip(why, 400), ": ")
	return &events.Failure{Kind: events.FailureRefused, Reason: reason}
}
