package terminal

import (
	"bufio"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	goldmarktext "github.com/yuin/goldmark/text"

	"github.com/ponder/ponder/projections/text"
)

// This file lays out Markdown itself. The ready-made renderers load a syntax highlighter at start-up,
// which would slow the hook that runs before every shell command.

// maxReportColumns keeps lines readable in a very wide window.
const maxReportColumns = 108

// Markdown writes a report: rendered on a terminal, and as it is elsewhere.
func (s Screen) Markdown(markdown string) error {
	if s.file == nil {
		return s.writeLines(text.Plain(markdown))
	}
	rendered := render(markdown, min(s.width()-2, maxReportColumns))
	// This writer keeps to the colours that the terminal has.
	s.Writer = colorprofile.NewWriter(s.file, os.Environ())
	return s.writeLines("\n" + rendered + "\n")
}

// render returns Markdown as styled lines of at most width columns.
func render(markdown string, width int) string {
	source := document(text.Plain(markdown))
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
	return source.blocks(parser.Parse(goldmarktext.NewReader(source)), "\n\n", width)
}

// A document is the Markdown that the parsed nodes point into.
type document []byte

// blocks renders the children of a node, with a gap between each two.
func (d document) blocks(parent ast.Node, gap string, width int) string {
	var parts []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if part := d.block(node, width); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, gap)
}

func (d document) block(node ast.Node, width int) string {
	switch node := node.(type) {
	case *ast.Heading:
		return wrap(d.inlines(node, ansi.Style{}.Bold().ForegroundColor(ansi.Cyan)), width)
	case *ast.Paragraph, *ast.TextBlock:
		return wrap(d.inlines(node, nil), width)
	case *ast.List:
		return d.list(node, width)
	case *ast.Blockquote:
		return indent("│ ", "│ ", d.blocks(node, "\n\n", width-2))
	case *ast.ThematicBreak:
		return strings.Repeat("─", max(width, 0))
	case *extended.Table:
		return d.table(node, width)
	}
	// Code and HTML are shown as they were written.
	lines := string(node.Lines().Value(d))
	if markup, ok := node.(*ast.HTMLBlock); ok && markup.HasClosure() {
		lines += string(markup.ClosureLine.Value(d))
	}
	return indent("  ", "  ", wrap(strings.TrimRight(lines, "\n"), width-2))
}

func (d document) list(list *ast.List, width int) string {
	gap := "\n\n"
	if list.IsTight {
		gap = "\n"
	}
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", list.Start+len(items))
		}
		columns := ansi.StringWidth(marker)
		items = append(items, indent(marker, strings.Repeat(" ", columns), d.blocks(item, gap, width-columns)))
	}
	return strings.Join(items, gap)
}

func (d document) table(node *extended.Table, width int) string {
	var rows [][]string
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, d.inlines(cell, nil))
		}
		rows = append(rows, cells)
	}
	// The cells are wrapped here, because the table would narrow a short column too, and break its words.
	widths := columnWidths(rows, width)
	for _, cells := range rows {
		for i := range cells {
			cells[i] = wrap(cells[i], widths[i])
		}
	}
	// The header is passed as an ordinary row, because the table would cut a long one short.
	grid := table.New().Rows(rows...).StyleFunc(func(row, _ int) lipgloss.Style {
		return lipgloss.NewStyle().Padding(0, 1).Bold(row == 0)
	})
	return grid.String()
}

// columnWidths narrows the widest columns of a table until it fits. The first row is the header.
func columnWidths(rows [][]string, width int) []int {
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = min(max(widths[i], lipgloss.Width(cell)), width)
		}
	}
	total := 1 + 3*len(widths) // for the borders and the padding
	for _, columns := range widths {
		total += columns
	}
	for ; total > width && slices.Max(widths) > 2; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// inlines renders the text inside a node. The text has the given style, to which its own markup adds.
func (d document) inlines(parent ast.Node, style ansi.Style) string {
	var line strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		line.WriteString(d.inline(node, style))
	}
	return line.String()
}

func (d document) inline(node ast.Node, style ansi.Style) string {
	switch node := node.(type) {
	case *ast.Text:
		return d.text(node, style)
	case *ast.CodeSpan:
		return d.inlines(node, style.ForegroundColor(ansi.Yellow))
	case *ast.Emphasis:
		if node.Level == 1 {
			return d.inlines(node, style.Italic(true))
		}
		return d.inlines(node, style.Bold())
	case *extended.Strikethrough:
		return d.inlines(node, style.Strikethrough(true))
	case *ast.Link:
		return d.inlines(node, style) + paint(style, " ("+string(node.Destination)+")")
	case *ast.Image:
		return d.inlines(node, style) + paint(style, " ("+string(node.Destination)+")")
	case *ast.AutoLink:
		return paint(style, string(node.URL(d)))
	case *ast.RawHTML:
		markup := string(node.Segments.Value(d))
		if markup == "<br>" { // A cell of a table has no other way to break a line.
			return "\n"
		}
		return paint(style, markup)
	}
	return d.inlines(node, style)
}

func (d document) text(node *ast.Text, style ansi.Style) string {
	words := string(node.Segment.Value(d))
	if !node.IsRaw() {
		words = unescape(words)
	}
	words = paint(style, words)
	switch {
	case node.HardLineBreak():
		words += "\n"
	case node.SoftLineBreak():
		words += " "
	}
	return words
}

// unescape resolves backslashes and references in one pass, as the parser's own writer of HTML does.
// A reference such as "&#27;" can stand for a control character, so the result goes through text.Plain.
func unescape(words string) string {
	var markup strings.Builder
	writer := bufio.NewWriter(&markup)
	goldmarkhtml.DefaultWriter.Write(writer, []byte(words))
	_ = writer.Flush() // Writing to a string cannot fail.
	return text.Plain(html.UnescapeString(markup.String()))
}

// paint styles each word by itself, so that no style is left open where a line is broken at a space.
func paint(style ansi.Style, words string) string {
	if len(style) == 0 {
		return words
	}
	painted := strings.Split(words, " ")
	for i, word := range painted {
		if word != "" {
			painted[i] = style.Styled(word)
		}
	}
	return strings.Join(painted, " ")
}

// indent puts first in front of the first line, and rest in front of the others.
func indent(first, rest, lines string) string {
	return first + strings.ReplaceAll(lines, "\n", "\n"+rest)
}
