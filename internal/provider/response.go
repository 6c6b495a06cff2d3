package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/lazy"
)

const (
	// maxResponseBytes leaves room for the longest reply, and for reasoning many times as long.
	maxResponseBytes = 8 << 20
	maxMessageBytes  = 16 << 10
)

// A responseRecorder keeps the server's last error response to one call. The SDKs' errors are not enough:
// they leave out the server's message, expect a shape that not all compatible servers use, or
// say only that time ran out while they waited to retry.
type responseRecorder struct{ last *callError }

// middleware limits the size of a response and records any error in it. It fits both SDKs. They decide on a retry
// by the status and the headers alone, so it copies there what a server has said only in the body.
func (r *responseRecorder) middleware(
	request *http.Request, next func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	response, err := next(request)
	if request.Context().Err() == nil { // a try that the caller cut short says nothing new
		r.last = nil
	}
	if err != nil {
		return response, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	_ = response.Body.Close()
	failed := response.StatusCode >= http.StatusBadRequest
	if err != nil && !failed { // Part of an error's body is good enough.
		return nil, err
	}
	var callErr *callError
	switch {
	case len(body) > maxResponseBytes:
		body = nil
		callErr = &callError{message: fmt.Sprintf("the response is over the limit of %d MiB", maxResponseBytes>>20)}
	case failed:
		callErr = &callError{status: response.StatusCode, message: messageIn(body)}
	default:
		callErr = errorInSuccess(body)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	if callErr == nil {
		return response, nil
	}
	r.last = callErr
	response.StatusCode = max(callErr.status, http.StatusBadRequest)
	if delay := delayIn(body); delay != "" && response.Header.Get("Retry-After") == "" {
		response.Header.Set("Retry-After", delay)
	}
	callErr.retryAfter = response.Header.Get("Retry-After")
	if bytes.Contains(body, []byte(`"insufficient_quota"`)) { // It comes as a 429, but waiting does not help.
		callErr.message += " (insufficient_quota)"
		response.Header.Set("X-Should-Retry", "false")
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

// errorIn returns the error object or error text in a body, wherever the server has put it.
func errorIn(body []byte) gjson.Result {
	for _, field := range gjson.GetManyBytes(body, "error", "0.error", "choices.0.error") {
		if field.Str != "" || field.Get("message").Str != "" || field.Get("code").Int() != 0 {
			return field
		}
	}
	return gjson.Result{}
}

// messageIn returns the server's own words for an error.
func messageIn(body []byte) string {
	problem := errorIn(body)
	message := cmp.Or(problem.Get("message").Str, gjson.GetBytes(body, "message").Str, problem.Str, string(body))
	// A router's message says only that a provider failed. That provider's reason is in the metadata.
	message = strings.Join(strings.Fields(
		message[:min(len(message), maxMessageBytes)]+" "+problem.Get("param").Str+" "+problem.Get("metadata.raw").Str,
	), " ")
	return strings.ToValidUTF8(message, "")
}

// errorInSuccess returns the error that a response with the status 200 holds, or nil if it has none.
func errorInSuccess(body []byte) *callError {
	problem := errorIn(body)
	if !problem.Exists() {
		return nil
	}
	callErr := &callError{status: http.StatusOK, message: messageIn(body)}
	code := int(cmp.Or(problem.Get("code").Int(), problem.Get("status").Int()))
	kind := problem.Get("type").Str + " " + problem.Get("code").Str
	switch {
	case code >= 400 && code < 600:
		callErr.status = code
	case strings.Contains(kind, "rate_limit"):
		callErr.status = http.StatusTooManyRequests
	case strings.Contains(kind, "overloaded") || strings.Contains(kind, "server_error"):
		callErr.status = http.StatusServiceUnavailable
	}
	return callErr
}

// delays match the ways in which a body says how long to wait, the most exact first.
var delays = []func() *regexp.Regexp{
	lazy.Regexp(`retryDelay\\?"\s*:\s*\\?"([\d.]+s)`),
	lazy.Regexp(`(?:[Rr]etry|[Tt]ry again) in ((?:[\d.]+(?:ms|s|m|h))+)\b`),
}

// delayIn returns the wait that a body asks for, in whole seconds as Retry-After has it, or "" if there is none.
func delayIn(body []byte) string {
	for _, pattern := range delays {
		if match := pattern().FindSubmatch(body[:min(len(body), maxMessageBytes)]); match != nil {
			if delay, err := time.ParseDuration(string(match[1])); err == nil {
				return strconv.Itoa(int(math.Ceil(delay.Seconds())))
			}
		}
	}
	return ""
}
