package httpapi_test

import (
	"strings"
	"testing"
)

func TestTheFirstPageFiltersAndTurnsPages(t *testing.T) {
	c := serve(t)
	c.do(`POST /v1/sessions?wait=25 {"protocol":"socratic","input":"Why bananas?"}`)
	for range 52 {
		c.do(`POST /v1/sessions?wait=25 {"protocol":"think","input":"Do S1b"}`)
	}
	for query, want := range map[string]struct {
		rows  int
		words string
	}{
		"":                       {20 + 50, "More are waiting"},
		"?page=2":                {3, "Why bananas?"},
		"?status=waiting":        {50, "page=2&amp;status=waiting"},
		"?status=waiting&page=2": {2, "Newer"},
		"?protocol=socratic":     {1, "Why bananas?"},
		"?q=bananas":             {1, "Why bananas?"},
		"?repository=elsewhere":  {0, "No session matches"},
	} {
		_, _, page := c.do("GET /" + query)
		if rows := strings.Count(page, "<li data-key="); rows != want.rows || !strings.Contains(page, want.words) {
			t.Errorf("%q has %d rows, want %d and %q", query, rows, want.rows, want.words)
		}
	}
}
