package provider

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// A callError describes a request that failed.
type callError struct {
	status       int // 0 if no answer came
	message      string
	retryAfter   string // seconds or a date, as the header Retry-After has it
	retryAfterMS string
	temporary    bool // the same request may succeed later
	aborted      bool // the caller gave up first
	noReply      bool // the call succeeded without a usable reply, which another output format may cure
}

func (c *callError) badRequest() bool {
	return c.status == http.StatusBadRequest || c.status == http.StatusUnprocessableEntity
}

// aboutFeature reports whether the server may have refused only the way in which it was asked.
func (c *callError) aboutFeature() bool {
	return c.badRequest() && !c.badKey() && !c.noCredit()
}

// Providers do not agree on a status for these causes, so the message decides.
var (
	aboutKey    = lazy.Regexp(`(?i)api.?key|authenticat`)
	aboutCredit = lazy.Regexp(
		`(?i)credit|insufficient.(quota|balance|funds)|arrearage|good standing|usage limits|billing.(hard|is|has)`)
	aboutOverflow = lazy.Regexp(`(?i)context.(length|limit|size|window)|too long|input (length|token count)`)
)

func (c *callError) badKey() bool {
	return c.status == http.StatusUnauthorized || c.badRequest() && aboutKey().MatchString(c.message)
}

func (c *callError) noCredit() bool {
	return c.status == http.StatusPaymentRequired || c.status != 0 && aboutCredit().MatchString(c.message)
}

func (c *callError) overflow() bool {
	return c.status == http.StatusRequestEntityTooLarge || c.status != 0 && aboutOverflow().MatchString(c.message)
}

// keyLike matches a key that a provider repeats with its middle starred out.
var keyLike = lazy.Regexp(`\bsk-[\w*.-]+|[\w-]+\*{3,}[\w-]+`)

// quote makes a server's words fit for a message. They are masked before they are cut, so no part of a key is left.
func (e endpoint) quote(words string, length int) string {
	if e.key != "" {
		words = strings.ReplaceAll(words, e.key, "[key]")
	}
	return strings.TrimSuffix(text.Clip(keyLike().ReplaceAllString(words, "[key]"), length), ".")
}

// failure returns an error with the provider's reason and the setting to change. It never contains the key.
func (e endpoint) failure(c *callError) error {
	if c.aborted {
		return context.Canceled
	}
	what := strings.TrimSpace(fmt.Sprintf("answered %d %s", c.status, http.StatusText(c.status)))
	switch {
	case c.status == 0:
		address, _ := url.Parse(e.url) // locate has checked it
		what = "gave no usable answer at " + address.Host
	case c.status == http.StatusOK:
		what = "gave no reply"
	case c.status == http.StatusTooManyRequests && c.retryAfter != "":
		what += " (Retry-After: " + e.quote(c.retryAfter, 40) + ")"
	}
	reason := fmt.Sprintf("%s %s: %s. %s", e.Name(), what, e.quote(c.message, 400), e.advice(c))
	return &events.Failure{Kind: events.FailureProvider, Reason: reason}
}

func (e endpoint) advice(c *callError) string {
	switch {
	case c.status == 0:
		return "Check that the server is up, and " + e.urlVar
	case c.status >= http.StatusMultipleChoices && c.status < http.StatusBadRequest:
		return "Set " + e.urlVar + " to the address that it redirects to"
	case c.badKey():
		return "Check " + e.keyVar
	case c.noCredit():
		return "Add credit to the account of " + e.keyVar + ", or raise its spending limit"
	case c.status == http.StatusForbidden:
		return "Check " + e.keyVar + ", and that its account may use this model"
	case c.status == http.StatusNotFound:
		return "The model may be misspelt or retired: check " + e.flag + " and " + e.urlVar
	case c.status == http.StatusTooManyRequests:
		return "Wait or raise the account's limits, or use another " + e.flag
	case c.overflow():
		return "Give it a shorter input or a larger context, or use another " + e.flag
	case c.status == http.StatusOK || c.status >= http.StatusInternalServerError:
		return "Try again later, or use another " + e.flag
	}
	return "Try another " + e.flag
}

func (e endpoint) truncated() error {
	reason := e.Name() + " was cut off at its length limit before it finished the reply; " +
		"give it a larger context or a shorter input, or use another " + e.flag
	return &events.Failure{Kind: events.FailureTruncated, Reason: reason}
}

// refused returns the failure for a refusal. The provider may give a category, an explanation, both or neither.
func (e endpoint) refused(category, why string) error {
	reason := e.Name() + " refused to reply"
	if category != "" {
		reason += " (category: " + e.quote(category, 40) + ")"
	}
	if why != "" {
		reason += ": " + e.quote(why, 400)
	}
	reason += ". Reword the request, or use another " + e.flag
	return &events.Failure{Kind: events.FailureRefused, Reason: reason}
}
