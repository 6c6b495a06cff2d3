package graph

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A wording is a text in a form that is quick to compare.
//
// It compares trigrams (sequences of three letters) instead of words, because Korean attaches particles to its words.
// A Hangul syllable is split into its letters, or else a short sentence would have too few trigrams.
type wording struct {
	grams []uint64   // the distinct trigrams, sorted
	bands [12]uint64 // the keys under which an index stores it
	// claim holds the text's numbers and negations. A small change in those can reverse the meaning.
	claim string
	words []word // in order, without determiners
}

// A word is a word as it was written, and the stem that all its inflections share.
// In Korean, the first two syllables serve as the stem.
type word struct{ whole, stem string }

var (
	negatingWords = []string{"not", "no", "never", "cannot", "without", "unless", "except", "hardly", "안", "못"}
	negatingParts = []string{"않", "없", "아니", "아닙", "못하", "못한", "못합", "불가"}
)

// negates reports whether a lower-case word is a negation, in English or in Korean.
func negates(word string) bool {
	return slices.Contains(negatingWords, word) || strings.HasSuffix(word, "n't") || strings.HasSuffix(word, "n’t") ||
		slices.ContainsFunc(negatingParts, func(part string) bool { return strings.Contains(word, part) })
}

// determiners are the words that can be swapped with no change of meaning.
// "A" is not among them, because it can also be the name of an option.
var determiners = []string{"the", "this", "that", "an"}

// wordingOf prepares the first 2,000 bytes of a text for comparison.
func wordingOf(content string) wording {
	var w wording
	var trigram uint64 // the last three letters, in 21 bits each
	content = strings.ToLower(content[:min(len(content), 2000)])
	for whole := range strings.FieldsSeq(content) {
		whole = strings.Trim(whole, ".,;:!?()\"")
		stem := whole
		switch letters := []rune(whole); {
		case whole == "" || slices.Contains(determiners, whole):
			continue
		case negates(whole):
			w.claim += "¬"
		case strings.ContainsAny(whole, "0123456789"):
			w.claim += " " + strings.TrimFunc(whole, unicode.IsLetter)
		case isHangul(letters[0]):
			stem = string(letters[:min(len(letters), 2)])
		default:
			stem = strings.TrimSuffix(whole, "s")
		}
		w.words = append(w.words, word{whole, stem})
	}
	for _, r := range norm.NFD.String(content) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsSymbol(r) {
			trigram = (trigram<<21 | uint64(r)) & (1<<63 - 1)
			w.grams = append(w.grams, trigram)
		}
	}
	slices.Sort(w.grams)
	w.grams = slices.Compact(w.grams)
	// Each band is two MinHash values, so texts that share most grams almost surely share a band.
	for band := range w.bands {
		w.bands[band] = uint64(band) ^ minHash(w.grams, uint64(2*band)) ^ minHash(w.grams, uint64(2*band+1))>>7
	}
	return w
}

func isHangul(r rune) bool { return unicode.Is(unicode.Hangul, r) }

// minHash returns the lowest hash of any of the trigrams. Each seed selects another hash function.
func minHash(grams []uint64, seed uint64) uint64 {
	lowest := uint64(math.MaxUint64)
	for _, gram := range grams {
		h := (gram ^ (seed+1)*0x9e3779b97f4a7c15) * 0xff51afd7ed558ccd
		lowest = min(lowest, (h^h>>32)*0xc4ceb9fe1a85ec53)
	}
	return lowest
}

// similarity returns the fraction of all their trigrams that two wordings have in common (the Jaccard index).
func similarity(a, b wording) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a.grams) && j < len(b.grams); {
		switch {
		case a.grams[i] < b.grams[j]:
			i++
		case a.grams[i] > b.grams[j]:
			j++
		default:
			shared++
			i++
			j++
		}
	}
	return float64(shared) / float64(max(1, len(a.grams)+len(b.grams)-shared))
}

// restates reports whether one wording has all the other's words in the same order. At most one word may have
// another inflection. The test is strict because small changes can reverse the meaning: replacing a word
// ("on" with "off"), moving one ("from A to B"), or exchanging two Korean particles.
func restates(a, b wording) bool {
	short, long := a.words, b.words
	if len(short) > len(long) {
		short, long = long, short
	}
	inflected := 0
	for _, w := range long {
		if len(short) > 0 && short[0].stem == w.stem {
			if short[0].whole != w.whole {
				inflected++
			}
			short = short[1:]
		}
	}
	return len(short) == 0 && inflected <= 1
}

// An index finds similar wordings without comparing every pair.
type index[T any] map[uint64][]*entry[T]

type entry[T any] struct {
	wording
	item T
}

func (x index[T]) add(w wording, item T) {
	e := &entry[T]{w, item}
	for _, band := range w.bands {
		x[band] = append(x[band], e)
	}
}

// find returns an item whose similarity to w is at least minSimilarity, and for which accepts returns true.
// It tries only the latest four items of each band, which limits its cost.
func (x index[T]) find(w wording, minSimilarity float64, accepts func(T, wording) bool) (item T, found bool) {
	for _, band := range w.bands {
		for _, e := range x[band][max(0, len(x[band])-4):] {
			if similarity(w, e.wording) >= minSimilarity && accepts(e.item, e.wording) {
				return e.item, true
			}
		}
	}
	return item, false
}
