package text_test

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections/text"
)

var tags = regexp.MustCompile(`</?(\w+)[^>]*>`)

// A real Markdown parser must find no structure in the text, and lose none of it.
func TestTextStaysText(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	pieces := strings.Split("*,**,_,__,~,~~,`,``,\\,|,#,>,<,<b>,</b>,[,],(,),![,](,]:,"+
		"&amp;,&#27;,-,---,=,+,1.,:, ,\n,\r\n,\x1b,a,가,é,1,.", ",")
	testkit.Check(t, func(t *rapid.T) {
		s := "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 10).Draw(t, "pieces"), "")
		r := &text.Report{}
		r.Add(text.Inline(s[1:]))
		r.Table("h", [][]string{{s}})
		var out bytes.Buffer
		if err := markdown.Convert([]byte(r.String()), &out); err != nil {
			t.Fatal(err)
		}
		for _, tag := range tags.FindAllStringSubmatch(out.String(), -1) {
			if !strings.Contains(" p code table thead tbody tr th td ", " "+tag[1]+" ") {
				t.Fatalf("%q became markup:\n%s", s, out.String())
			}
		}
		bare := strings.NewReplacer("`", "", " ", "", "\n", "")
		got := html.UnescapeString(tags.ReplaceAllString(out.String(), ""))
		want := text.Line(s[1:]) + "h" + text.Line(s)
		if bare.Replace(got) != bare.Replace(want) {
			t.Fatalf("%q reads as %q", s, got)
		}
	})
}
