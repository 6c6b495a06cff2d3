package contract

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/internal/lazy"
)

// wordPattern matches a word in one script, so "API를" is two words.
var wordPattern = lazy.Regexp(`\p{Hangul}+|[^\P{L}\p{Hangul}](?:[^\P{L}\p{Hangul}]|\d)*`)

// everyday holds the stems of words that say nothing of a request's subject. Stop words are in the stemmer's list.
var everyday = lazyStems(`add allow also always another anything become best better build call cannot change check
	code could create current delete didn doesn done don either else ensure even every everything exist file first fix
	get give go good got help implement improve instead isn keep kept know leave less let like long look made make many
	may might move much must need never new next nothing old one please put remove replace run see set shall show since
	something start stay still stop support sure take thing think try two update use using want way well whether within
	without won work would write yes yet
	추가 변경 수정 삭제 제거 사용 구현 적용 개선 지원 확인 유지 작업 필요 진행 생성 작성 코드 파일 기능 경우 기존 현재
	그리고 그러나 하지만 또는 그대로 모든 모두 어떤 어떻게 무엇 어느 얼마나 어디 언제 이것 그것 우리 위해 위한 대한 대해 통해
	주세요 해줘 해주세요 합니다 한다 하는 하고 하지 해야 할까요 있다 있는 있습니다 없다 없는 없이 않는다 않고 않음 않습니다
	된다 되는 됩니다 만들어 만들어줘 만든다 바꿔 바꿔줘 바꾸지 바꾼다 고쳐 고쳐줘 넣어 넣어줘 새로 새로운 다시 같은 먼저
	것 수 등 및 더 좀 안 때 그 이 저 새 줘 하 있 없 않 되`)

// endings are the particles, and the endings of 하다 and 되다, that Korean attaches to a noun.
var endings = strings.Fields(`은 는 이 가 을 를 의 에 도 만 와 과 로 들 나 랑 으로 에서 에게 부터 까지 보다 처럼 마다 이나 이랑
	이다 입니다 인가요 하다 한다 하는 하고 하지 하기 하면 하게 하여 하도록 하자 한 할 함 해 해서 해야 해줘 해주세요 했다
	합니다 하세요 할까요 하나요 되다 된다 되는 되지 되면 되어 되도록 된 될 됨 됩니다 시`)

// clearEndings hardly ever end a noun, so they may leave a single syllable: 키를 is 키, but 경로 is not 경.
var clearEndings = strings.Fields("은 는 을 를 에 에서 으로")

func lazyStems(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[english.Stem(word, true)] = true
		}
		return set
	})
}

// A vocabulary maps each form of the real words of a text to the shortest form of that word.
type vocabulary map[string]string

func newVocabulary(text string) vocabulary {
	v := vocabulary{}
	for _, forms := range realWords(text) {
		for _, form := range forms {
			v[form] = forms[len(forms)-1]
		}
	}
	return v
}

// sharedWith returns the words of the vocabulary that a text has too, each once.
func (v vocabulary) sharedWith(text string) []string {
	var shared []string
	for _, forms := range realWords(text) {
		for _, form := range forms {
			if word, found := v[form]; found && !slices.Contains(shared, word) {
				shared = append(shared, word)
			}
		}
	}
	return shared
}

// realWords returns the forms of each word that may say what a text is about.
func realWords(text string) [][]string {
	var words [][]string
	for _, word := range wordPattern().FindAllString(strings.ToLower(norm.NFC.String(text)), -1) {
		var forms []string
		first, size := utf8.DecodeRuneInString(word)
		switch {
		case slices.Contains(endings, word):
		case unicode.Is(unicode.Hangul, first):
			forms = koreanForms(word)
		case len(word) > size && !english.IsStopWord(word):
			forms = []string{english.Stem(word, true)}
		}
		if len(forms) > 0 && !slices.ContainsFunc(forms, func(form string) bool { return everyday()[form] }) {
			words = append(words, forms)
		}
	}
	return words
}

// koreanForms returns a word, and what is left of it without up to two endings. Without a dictionary there is no
// telling whether the 도 of 재시도 is a particle, so every form is kept.
func koreanForms(word string) []string {
	forms := []string{word}
	for range 2 {
		for _, form := range forms {
			for _, ending := range endings {
				stem, found := strings.CutSuffix(form, ending)
				syllables := utf8.RuneCountInString(stem)
				longEnough := syllables > 1 || (syllables == 1 && slices.Contains(clearEndings, ending))
				if found && longEnough && !slices.Contains(forms, stem) {
					forms = append(forms, stem)
				}
			}
		}
	}
	return forms
}
