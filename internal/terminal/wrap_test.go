package terminal

import "testing"

func TestWrapBreaksAtSpaces(t *testing.T) {
	for _, test := range []struct{ words, want string }{
		{"use --dry-run a.yaml", "use\n--dry-run\na.yaml"},
		{"12345 7890 x", "12345 7890\nx"},
		{"주문을 모두 지웁니다", "주문을\n모두\n지웁니다"},
		{"a 가나다라마바사 b", "a\n가나다라마\n바사 b"},
		{"one\n\n  two", "one\n\n  two"},
	} {
		if got := wrap(test.words, 10); got != test.want {
			t.Errorf("wrap(%q) = %q, want %q", test.words, got, test.want)
		}
	}
}
