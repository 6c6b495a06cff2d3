package secret

import "strings"

// findURLPasswords finds the password in each URL, whatever its scheme, and a token that stands in place of the user.
func findURLPasswords(text string) (spans []span) {
	for scheme := range occurrences(text, "://") {
		start := scheme + len("://")
		end := start
		// It stops at the next URL too, so no byte is read twice.
		for end < len(text) && !isOneOf(text[end], " \t\r\n\"`<>\\") && !strings.HasPrefix(text[end:], "://") {
			end++
		}
		if s, found := credentialsOf(text[start:end]); found {
			spans = append(spans, span{start: start + s.start, end: start + s.end, kind: s.kind})
		}
	}
	return spans
}

// credentialsOf finds the secret in what follows the "://" of a URL.
func credentialsOf(address string) (_ span, found bool) {
	authority := address[:authorityEnd(address)]
	// A password may have an @ of its own, so the last one before the path ends it.
	at := strings.LastIndexByte(authority, '@')
	colon := strings.IndexByte(authority, ':')
	if colon < 0 || 0 <= at && at < colon { // There is no password.
		isToken := at >= 20 && looksRandom(address[:at]) && runEnd(address, 0, "_-") == at
		return span{end: at, kind: "token"}, isToken
	}
	if strings.ContainsAny(authority[:colon], "[',") { // It is an IPv6 address, or the URL has ended.
		return span{}, false
	}
	// Nobody has encoded a password that has a /, ? or #. A port before a path looks the same, and is more likely.
	port := authority[colon+1:]
	port = port[:runEnd(port, 0, "")]
	after := byteAt(address, colon+1+len(port))
	if consistsOf(port, "0123456789") && port != "" && isOneOf(after, "/?#,;')\n") {
		return span{}, false
	}
	if at < 0 {
		at = strings.IndexByte(address, '@')
		if at < 0 || isPlaceholder(authority[colon+1:]) && len(authority) > colon+1 || colon == 1 {
			return span{}, false
		}
		at += strings.LastIndexByte(address[at:at+authorityEnd(address[at:])], '@')
	}
	host := address[at+1:]
	isDigest := strings.HasPrefix(host, "sha256:") || strings.HasPrefix(host, "sha512:")
	isPassword := host != "" && !isDigest && !isPlaceholder(address[colon+1:at])
	return span{start: colon + 1, end: at, kind: "password"}, isPassword
}

func authorityEnd(address string) int {
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		return end
	}
	return len(address)
}
