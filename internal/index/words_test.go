package index_test

import (
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/internal/index"
)

func TestWords(t *testing.T) {
	for _, c := range []struct {
		query, text string
		want        bool
	}{
		{"주문을", "주문은 지우지 않는다", true},
		{"주문을", "오래된 주문", true},
		{"주문", "주문에서는", true},
		{"주문에서는", "주문들을 남긴다", true},
		{"삭제를", "삭제한다", true},
		{"키를", "API 키는 없다", true},
		{"Redis를", "use REDIS.", true},
		{"redis", "Redis로 한다", true},
		{"재시도", "재시도를 한다", true},
		{"재시도", "재시작", false},
		{"결과", "연결은 결정", false},
		{"주문을", "주민은", false},
		{"\ufeff“Cache”,\r\nTTL?", "the ttl of caches", true},
		{"why did we choose Postgres?", "postgres", true},
		{"cache ttl", "cache", false},
		{"c++", "c", false},
		{"café", "CAFÉ", true},
	} {
		for _, queryForm := range []norm.Form{norm.NFC, norm.NFD} {
			for _, textForm := range []norm.Form{norm.NFC, norm.NFD} {
				if index.ParseWords(queryForm.String(c.query)).Match(textForm.String(c.text)) != c.want {
					t.Errorf("%q in %q is not %v", c.query, c.text, c.want)
				}
			}
		}
	}
}
