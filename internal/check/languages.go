package check

import (
	"path"
	"strings"

	"github.com/ponder/ponder/internal/lazy"
)

// These patterns say how tests look in Go, Python and JavaScript. Other languages get the same ones, which find less.
var (
	testFile = lazy.Regexp(`(_test\.(go|py|rb|exs)|(^|/)test[^/]*\.py|[._-](test|spec)\.[cm]?[jt]sx?|_spec\.rb|` +
		`Tests?\.(java|kt|cs|php|swift)|(^|/)(tests?|__tests__|spec)/.*\.([cm]?[jt]sx?|py|rs|rb|sh|bats))$`)
	// testData matches the files that hold what a test expects.
	testData = lazy.Regexp(`(^|/)(testdata|__snapshots__|fixtures?)/|\.(golden|snap)$`)

	// definition matches the first line of a test. One of its groups is the test's name.
	definition = lazy.Regexp(`^func (?:\(.*?\) )?((?:Test|Fuzz|Example)\w*)\(|^(?:async )?def (test\w*)\(|` +
		`^(?:[xf]?it|x?test|[xf]?describe|t\.Run)(?:\.\w+)*\(\s*["'` + "`" + `](.*?)["'` + "`" + `]`)
	assertion = lazy.Regexp(`(?i)assert|expect|require\.|should|\.(error|fatal|fail)|raises|\b(want|got)\b|[!=]=|` +
		`^// (unordered )?output:`)
	literal = lazy.Regexp(`["'` + "`" + `]|\b(\d+|true|false|True|False|nil|None|null)\b`)
	// noCode matches a comment or an import.
	noCode = lazy.Regexp(`^(//|#|/\*|\* |\*/|\*$|import\b|from \S+ import|\} from |package |([\w.]+ )?"[\w./~-]+"$)|` +
		`= require\(`)
	skip = lazy.Regexp(`\.Skip(f|Now)?\(|^// ?(go:build|\+build) |\b(skip(if|If|Unless|Test)?|xfail|importorskip)\(|` +
		`mark\.(skip|xfail)|expectedFailure|SkipTest|__test__ = False|\.(skip|only|todo|failing)\b|` +
		`^[xf](it|describe)\(|^xtest\(|\b(skip|only|todo): *true|` +
		`^#\[ignore|^@(Disabled|Ignore)|\b(os\.Exit|sys\.exit|process\.exit)\(0\)`)
	buildConstraint = lazy.Regexp(`^// ?(go:build|\+build) `)
	// harmlessSetting matches a line of a project's manifest that is about its packages, and not about its tests.
	harmlessSetting = lazy.Regexp(`^"[@\w./-]+": *"[~^<>=]*\d[\w.+-]*",?$|^"?[\w.\[\]-]+ *[~<>=]=.*$|^version *=`)
)

// languageOf returns the key of a file's language in [runners], or "" if it has none.
func languageOf(file string) string {
	switch extension := strings.TrimPrefix(path.Ext(file), "."); extension {
	case "go", "py":
		return extension
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return "js"
	}
	switch path.Base(file) {
	case "package.json":
		return "js"
	case "pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini":
		return "py"
	}
	return ""
}

// nameOfTest returns the name of the test that a line begins, or "" if it begins none.
func nameOfTest(line string) string {
	match := definition().FindStringSubmatch(line)
	if match == nil || match[1] == "TestMain" { // That is no test, and it can keep all the others from running.
		return ""
	}
	return match[1] + match[2] + match[3]
}
