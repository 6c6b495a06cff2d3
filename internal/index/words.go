package index

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Words are a query. A text matches if it has every word, in any case and any Unicode form, alone or inside a longer
// word. A Korean word also matches with another particle, or with none.
type Words []word

type word struct {
	whole []byte
	stems [][]byte // the word without each ending that it may have
}

// particles are what Korean attaches to a noun. Several can follow each other, as in 에서는.
var particles = strings.Fields(`은 는 이 가 을 를 의 에 에서 에게 께 한테 로 으로 로서 으로서 로써 으로써 와 과 랑 이랑 하고
	도 만 들 부터 까지 보다 처럼 마다 조차 밖에 나 이나 란 이란 라는 이라는 라고 이라고 다 이다 입니다 인가 인지`)

// fillers are the words of a question that say nothing about its subject.
var fillers = strings.Fields("why what did do does we is was the a an about decide decided choose chose 왜")

// normalise returns text in the form in which it is compared.
func normalise(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// ParseWords reads a query as a person types it. The result is empty if it has no word.
func ParseWords(query string) Words {
	var all, telling Words
	for typed := range strings.FieldsSeq(normalise(query)) {
		typed = strings.Trim(typed, "\ufeff\"'`“”‘’?!.,;:()[]")
		if typed == "" {
			continue
		}
		w := word{whole: []byte(typed)}
		for _, stem := range stems(typed) {
			w.stems = append(w.stems, []byte(stem))
		}
		all = append(all, w)
		if !slices.Contains(fillers, typed) {
			telling = append(telling, w)
		}
	}
	if len(telling) == 0 {
		return all
	}
	return telling
}

// stems returns what is left of a word without its last particle, or without its last two.
func stems(word string) []string {
	var found []string
	strip := func(word string) {
		for _, particle := range particles {
			if stem, ok := strings.CutSuffix(word, particle); ok && stem != "" && !slices.Contains(found, stem) {
				found = append(found, stem)
			}
		}
	}
	strip(word)
	for _, stem := range slices.Clone(found) {
		strip(stem)
	}
	return found
}

// Match reports whether a text has all the words.
func (words Words) Match(text string) bool { return words.in([]byte(normalise(text))) }

// in is Match for text that is normalised already.
func (words Words) in(text []byte) bool {
	for _, w := range words {
		found := bytes.Contains(text, w.whole) ||
			slices.ContainsFunc(w.stems, func(stem []byte) bool { return hasNoun(text, stem) })
		if !found {
			return false
		}
	}
	return true
}

// hasNoun reports whether a stem stands in a text as a noun. What looks like a particle may be part of the word,
// so it is not enough to find the stem: 재시도 must not find 재시작, nor 결과 find 연결.
func hasNoun(text, stem []byte) bool {
	short := utf8.RuneCount(stem) == 1
	for from := 0; ; {
		at := bytes.Index(text[from:], stem)
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRune(text[:from+at])
		from += at + len(stem)
		if (!short || !unicode.IsLetter(before)) && endsNoun(text[from:], 3) {
			return true
		}
	}
}

// endsNoun reports whether what follows a noun ends the word after at most so many particles, or makes a verb of it.
func endsNoun(rest []byte, most int) bool {
	next, _ := utf8.DecodeRune(rest)
	if !unicode.Is(unicode.Hangul, next) || strings.ContainsRune("하한할함합해했되된될됨됩돼됐", next) {
		return true
	}
	return most > 0 && slices.ContainsFunc(particles, func(particle string) bool {
		after, found := bytes.CutPrefix(rest, []byte(particle))
		return found && endsNoun(after, most-1)
	})
}
