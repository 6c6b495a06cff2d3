package provider

import (
	"bytes"
	"cmp"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/lazy"
)

const maxMessageBytes = 16 << 10

// serverError describes an error that a server has reported with a status and a body.
func serverError(status int, body []byte) *callError {
	callErr := &callError{status: status, message: messageIn(body), retryAfter: delayIn(body)}
	callErr.temporary = status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	if bytes.Contains(body, []byte(`"insufficient_quota"`)) { // It comes as a 429, but waiting does not help.
		callErr.message += " (insufficient_quota)"
		callErr.temporary = false
	}
	return callErr
}

// applyHeaders adds what a response's headers say about trying again. They overrule the status and the body.
func (c *callError) applyHeaders(header http.Header) {
	c.retryAfter = cmp.Or(header.Get("Retry-After"), c.retryAfter)
	c.retryAfterMS = header.Get("Retry-After-Ms")
	switch header.Get("X-Should-Retry") {
	case "true":
		c.temporary = c.temporary || c.status >= http.StatusBadRequest && !c.noCredit()
	case "false":
		c.temporary = false
	}
}

// requestedWait returns how long the server has asked to be left alone, or false if it has not said.
func (c *callError) requestedWait() (time.Duration, bool) {
	if wait, ok := parseWait(c.retryAfterMS, time.Millisecond); ok {
		return wait, true
	}
	if date, err := http.ParseTime(c.retryAfter); err == nil {
		return time.Until(date), true
	}
	return parseWait(c.retryAfter, time.Second)
}

func parseWait(number string, unit time.Duration) (time.Duration, bool) {
	units, err := strconv.ParseFloat(number, 64)
	// The bound keeps a huge number from overflowing into a short wait.
	return time.Duration(min(units, math.MaxInt32) * float64(unit)), err == nil && units >= 0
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
	message = message[:min(len(message), maxMessageBytes)]
	// A router's message says only that a provider failed. That provider's reason is in the metadata.
	message += " " + problem.Get("param").Str + " " + problem.Get("metadata.raw").Str
	return strings.ToValidUTF8(strings.Join(strings.Fields(message), " "), "")
}

// statusIn returns the status that an error inside a successful response stands for, or 200 if it names none.
func statusIn(body []byte) int {
	problem := errorIn(body)
	code := int(cmp.Or(problem.Get("code").Int(), problem.Get("status").Int()))
	kind := problem.Get("type").Str + " " + problem.Get("code").Str
	switch {
	case code >= 400 && code < 600:
		return code
	case strings.Contains(kind, "rate_limit"):
		return http.StatusTooManyRequests
	case strings.Contains(kind, "overloaded") || strings.Contains(kind, "server_error"):
		return http.StatusServiceUnavailable
	case strings.Contains(kind, "api_error"):
		return http.StatusInternalServerError
	}
	return http.StatusOK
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
