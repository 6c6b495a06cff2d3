package contract

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	markdown "github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
)

// A heading names a section in both languages.
type heading struct{ english, korean string }

var (
	contextHeading      = heading{"Context and Problem Statement", "배경과 문제"}
	optionsHeading      = heading{"Considered Options", "검토한 선택지"}
	outcomeHeading      = heading{"Decision Outcome", "결정"}
	clausesHeading      = heading{"Clauses", "조항"}
	risksHeading        = heading{"Risks", "위험"}
	assumptionsHeading  = heading{"Assumptions", "가정"}
	openHeading         = heading{"Open Points", "미결 사항"}
	confirmationHeading = heading{"Confirmation", "검증"}
	moreHeading         = heading{"More Information", "참고"}
	statusHeading       = heading{"Status", "상태"}

	headings = []heading{
		contextHeading, optionsHeading, outcomeHeading, clausesHeading, risksHeading,
		assumptionsHeading, openHeading, confirmationHeading, moreHeading, statusHeading,
	}
)

// bullets are what word processors put before a list item. Markdown does not know them.
const bullets = "•◦‣▪●"

var (
	frontMatter  = lazy.Regexp(`(?s)\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	pastedBullet = lazy.Regexp(`(?m)^([ \t]*)[` + bullets + `][ \t]*`)
	colourCode   = lazy.Regexp(`\x1b\[[\d;]*m`)
	codeOrJamo   = lazy.Regexp("`[^`\n]*`|" + `[\x{1100}-\x{1112}][\x{1161}-\x{1175}][\x{11A8}-\x{11C2}]?`)
	headingWords = lazy.Regexp(`\pL+(?: \pL+)*`)
	gitRevision  = lazy.Regexp(`^\w[\w./~^@+-]*$`)
)

// Parse reads a record, or an agreement in a format of another tool's. It returns an error that matches
// actors.ErrInvalid and names the cause if there are no clauses, two have one id, or the front matter cannot be read.
// If the error matches [ErrProse], the record still has its title and its status.
func Parse(text string) (Record, error) {
	whole := cleanPasted(normalise(text))
	front, body := splitFrontMatter(whole)
	record, err := readFrontMatter(front)
	if err != nil {
		return Record{}, err
	}
	d := document{source: []byte(pastedBullet().ReplaceAllString(body, "$1- "))}
	d.firstLine = strings.Count(whole[:len(whole)-len(body)], "\n") + 1
	d.split()
	if record.Session == "" {
		record.Session, record.Run = runNamedIn(body)
	}
	record.Title = d.title
	record.Request = cmp.Or(d.request(), d.title)
	record.Status = plainStatus(cmp.Or(record.Status, d.status()))
	record.Language = d.language
	if _, found := d.sections[clausesHeading]; !found {
		return d.readForeign(record)
	}
	if record.Clauses, record.Gone, err = d.clauses(); err != nil {
		return Record{}, err
	}
	return record, nil
}

// normalise removes what an editor may change without being asked: the byte order mark and the kind of line ending.
func normalise(text string) string {
	text, _, _ = transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// cleanPasted removes what would hide a label in pasted text: no-break spaces and a terminal's colours.
// Ponder writes both as entities, so its own words are safe.
func cleanPasted(text string) string {
	// Korean labels do not match once they are decomposed. Code is kept, since a path's bytes count.
	text = codeOrJamo().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return norm.NFC.String(match)
	})
	return strings.ReplaceAll(colourCode().ReplaceAllString(text, ""), "\u00a0", " ")
}

func splitFrontMatter(text string) (front, body string) {
	match := frontMatter().FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1], text[len(match[0]):]
}

// readFrontMatter returns a record with the fields that the front matter gives.
func readFrontMatter(front string) (Record, error) {
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(front), &nodes); err != nil {
		return Record{}, invalid("the record's front matter cannot be read: %v", err)
	}
	fields := map[string]string{}
	for name, node := range nodes {
		if node.Tag != "!!null" {
			fields[strings.ToLower(name)] = strings.TrimSpace(node.Value)
		}
	}
	record := Record{Status: fields["status"], Commit: fields["commit"], Session: fields["session"]}
	record.Folder = fields["folder"]
	record.Date = fields["date"]
	record.Fingerprint = slices.Collect(strings.FieldsSeq(fields["agreed"]))
	record.Seal = parseSeal(fields["seal"])
	if record.Commit != "" && !gitRevision().MatchString(record.Commit) {
		return Record{}, invalid("the record's commit, %.60q, is not the name of a commit", record.Commit)
	}
	var err error
	if record.Run, err = strconv.Atoi(cmp.Or(fields["run"], "0")); err != nil || record.Run < 0 {
		return Record{}, invalid("the record's run, %.60q, is not the number of a run", fields["run"])
	}
	return record, nil
}

// A document is the body of a record, split into the sections that Ponder knows.
type document struct {
	source    []byte
	root      ast.Node
	firstLine int // the number of the source's first line in the file
	title     string
	language  events.Language // that of the heading over the clauses
	lead      []ast.Node      // the blocks between the title and the next heading
	sections  map[heading][]ast.Node
	// after has the blocks that follow the clauses, in sections that people may have put a clause in by mistake.
	after []ast.Node
}

// split finds the title and the sections. A section ends at the next heading that is known, or is not below its own.
// The clauses end only at one that is not below their own, unless theirs is at the level of a title.
func (d *document) split() {
	d.sections = map[heading][]ast.Node{}
	d.root = goldmark.DefaultParser().Parse(markdown.NewReader(d.source))
	blocks := children(d.root)
	var current heading
	level := 0
	for i, block := range blocks {
		node, isHeading := block.(*ast.Heading)
		if !isHeading {
			if level == 0 {
				d.lead = append(d.lead, block)
			}
			d.sections[current] = append(d.sections[current], block)
			if d.sections[clausesHeading] != nil && current != clausesHeading && current != confirmationHeading {
				d.after = append(d.after, block)
			}
			continue
		}
		known, language := d.identify(node)
		switch {
		case level == 0 && d.title == "" && (known == heading{} || d.isTitle(node, blocks[i+1:])):
			d.title = decode(d.text(node))
		case current == clausesHeading && node.Level > level && (level > 1 || known == heading{}):
			d.sections[current] = append(d.sections[current], node)
		case known != heading{} || level == 0 || node.Level <= level:
			current = known
			level = node.Level
			d.sections[current] = append(d.sections[current], node)
			if known == clausesHeading {
				d.language = language
			}
		}
	}
}

// isTitle reports whether a first heading that reads like a section's is the title all the same.
func (d *document) isTitle(first *ast.Heading, rest []ast.Node) bool {
	return first.Level == 1 && slices.ContainsFunc(rest, func(block ast.Node) bool {
		node, isHeading := block.(*ast.Heading)
		if !isHeading {
			return false
		}
		known, _ := d.identify(node)
		return known == contextHeading
	})
}

// identify returns the known heading that a node stands for, whatever its case, number or emphasis.
func (d *document) identify(node *ast.Heading) (heading, events.Language) {
	words := headingWords().FindString(norm.NFC.String(strings.Join(strings.Fields(d.text(node)), " ")))
	for _, known := range headings {
		if strings.EqualFold(words, known.english) {
			return known, events.English
		}
		if words == known.korean {
			return known, events.Korean
		}
	}
	return heading{}, ""
}

// lines returns the source lines of a block and of the blocks inside it, trimmed. It leaves out comments.
func (d *document) lines(block ast.Node) []string {
	if html, ok := block.(*ast.HTMLBlock); ok && html.HTMLBlockType == ast.HTMLBlockType2 {
		return nil
	}
	var lines []string
	for i := range block.Lines().Len() {
		segment := block.Lines().At(i)
		lines = append(lines, strings.TrimSpace(string(segment.Value(d.source))))
	}
	for child := block.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		lines = append(lines, d.lines(child)...)
	}
	return lines
}

// lineOf returns the number of a block's first line in the file.
func (d *document) lineOf(block ast.Node) int {
	for block.Lines().Len() == 0 && block.FirstChild() != nil {
		block = block.FirstChild()
	}
	if block.Lines().Len() == 0 {
		return d.firstLine
	}
	return d.firstLine + bytes.Count(d.source[:block.Lines().At(0).Start], []byte("\n"))
}

// text returns a block's Markdown on one line.
func (d *document) text(block ast.Node) string { return strings.Join(d.lines(block), " ") }

// request returns the first quotation of the context or, if there is none, its first paragraph.
func (d *document) request() string {
	for _, kind := range []ast.NodeKind{ast.KindBlockquote, ast.KindParagraph} {
		for _, block := range d.sections[contextHeading] {
			if block.Kind() == kind {
				return decode(d.text(block))
			}
		}
	}
	return ""
}
