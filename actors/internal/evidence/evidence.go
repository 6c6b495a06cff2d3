// Package evidence compares what a model quotes with the text that it was given.
package evidence

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Normalise returns text in the form in which quotations are compared. Letter case, spacing and the quotation marks
// around it make no difference there.
func Normalise(text string) string {
	text = strings.Join(strings.Fields(text), "")
	text = strings.ToLower(norm.NFC.String(text))
	return strings.Trim(text, "\"'“”‘’`")
}

// Sources are the texts that a model may quote, normalised.
type Sources []string

// In prepares some texts to be searched.
func In(texts ...string) Sources {
	sources := make(Sources, len(texts))
	for i, text := range texts {
		sources[i] = Normalise(text)
	}
	return sources
}

// Has reports whether a quotation is in one of the sources. An empty quotation is in none.
func (s Sources) Has(quotation string) bool {
	quotation = Normalise(quotation)
	return quotation != "" && slices.ContainsFunc(s, func(source string) bool {
		return strings.Contains(source, quotation)
	})
}
