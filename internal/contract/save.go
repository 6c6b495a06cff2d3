package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/atomicfile"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections/text"
)

// A Saved says what [Draft.Save] did with the file.
type Saved string

// What can become of the file.
const (
	Created   Saved = "created"
	Updated   Saved = "updated"
	Unchanged Saved = "unchanged"
	Kept      Saved = "kept" // someone has edited it, so it was left as it is
)

const maxSlugLength = 50

var (
	checksumLine = lazy.Regexp(`(?m)^checksum: (\S+)\n`)
	recordNumber = lazy.Regexp(`^(\d{1,6})(?:[-_ .]|$)`)
	datedName    = lazy.Regexp(`^\d{4}-\d\d-\d\d\b`)
	slugWord     = lazy.Regexp(`[\pL\pN][\pL\pN\pM]*`)
)

// Save writes the record into a project, and sets its Path. A run that already has a file keeps that file, wherever it
// is. If someone has edited it, only its verdict and the paths that its clauses apply to are brought up to date.
// Save follows no link out of the project.
func (d *Draft) Save(ctx context.Context, p Project) (Saved, error) {
	folders, err := p.folders()
	if err != nil {
		return "", err
	}
	if len(folders) == 0 {
		return "", invalid("--decisions-dir is none, so there is nowhere to save a record")
	}
	folder := folders[0]
	existing, err := p.RecordOf(ctx, d.Session, d.Run)
	if err != nil {
		return "", err
	}
	tree, err := os.OpenRoot(p.Root)
	if err != nil {
		return "", fmt.Errorf("save the record: %w", err)
	}
	defer tree.Close()
	saved := Created
	if existing == nil {
		err = d.create(tree, folder)
	} else {
		d.Path = existing.Path
		saved, err = d.update(tree)
	}
	if err != nil {
		return "", fmt.Errorf("save the record in %s: %w", folder, err)
	}
	return saved, nil
}

// update brings the file at the draft's path up to date.
func (d *Draft) update(tree *os.Root) (Saved, error) {
	existing, _ := readSmall(tree, d.Path)
	existing = normalise(existing)
	content := d.Markdown()
	same := Unchanged
	if isEdited(existing) {
		content = d.withVerdict(d.withAppliesTo(existing))
		same = Kept
	}
	if strings.TrimSpace(existing) == strings.TrimSpace(content) {
		return same, nil
	}
	return Updated, overwrite(tree.Name(), d.Path, content)
}

// overwrite replaces a record. The caller has read it through an os.Root, so no link leads it out of the project.
func overwrite(root, name, content string) error {
	return atomicfile.Write(filepath.Join(root, name), []byte(content), atomicfile.Options{Mode: 0o644})
}

var (
	agreedLine = lazy.Regexp(`(?m)^agreed: .*\n`)
	sealLine   = lazy.Regexp(`(?m)^seal: .*\n`)
	// confirmationSection matches the section with the verdict, and the start of the next. Its own lines that begin
	// with "#" are indented.
	confirmationSection = lazy.Regexp(`(?ms)^#+ (?:Confirmation|검증)[ \t]*\n.*?(^#|\z)`)
	lastSection         = lazy.Regexp(`(?m)^#+ (?:More Information|참고)[ \t]*$|\z`)
)

// withAppliesTo returns an edited record in which each clause that applied to no path has those of the draft.
// A clause that is written in a form which cannot be replaced is left as it is.
func (d *Draft) withAppliesTo(content string) string {
	record, _ := Parse(content)
	for _, clause := range record.Clauses {
		i := slices.IndexFunc(d.Clauses, func(other events.Clause) bool { return other.ID == clause.ID })
		if i < 0 || len(clause.AppliesTo) > 0 || len(d.Clauses[i].AppliesTo) == 0 {
			continue
		}
		now := clause
		now.AppliesTo = d.Clauses[i].AppliesTo
		if edited, err := replaceItem(content, clause.ID, &now, clauseList([]events.Clause{now}, d.voice)); err == nil {
			content = edited
		}
	}
	return content
}

// withVerdict returns an edited record with the draft's verdict and seal. It changes nothing else.
func (d *Draft) withVerdict(content string) string {
	if d.confirmation == nil {
		return content
	}
	r := &text.Report{Voice: d.voice}
	addSection(r, confirmationHeading, d.confirmation.blocks()...)
	from := lastSection().FindStringIndex(content)[0]
	to := from
	if at := confirmationSection().FindStringSubmatchIndex(content); at != nil {
		from, to = at[0], at[2]
	}
	above := strings.TrimRight(content[:from], "\n")
	rest := strings.TrimSuffix(r.String()+"\n"+content[to:], "\n")
	front, body := splitFrontMatter(above + "\n\n" + rest + "\n")
	if d.editsAccepted {
		front = agreedLine().ReplaceAllLiteralString(front, fingerprintLine(d.Clauses))
	}
	front = sealLine().ReplaceAllString(front, "") + d.confirmation.sealLine()
	if front == "" {
		return body
	}
	return "---\n" + front + "---\n" + body
}

// isEdited reports whether a file differs from what Ponder wrote. The checksum covers every line but its own.
func isEdited(content string) bool {
	at := checksumLine().FindStringSubmatchIndex(content)
	return at == nil || content[at[2]:at[3]] != checksum(content[:at[0]]+content[at[1]:])
}

// create writes a new file, numbered after the highest in the folder and with as many digits.
// It never replaces a file.
func (d *Draft) create(tree *os.Root, folder string) error {
	if err := tree.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	highest, width := 0, 4
	eachMarkdownFile(tree, folder, func(name string, _ fs.DirEntry) {
		match := recordNumber().FindStringSubmatch(path.Base(name))
		if match == nil || datedName().MatchString(path.Base(name)) {
			return
		}
		if number, _ := strconv.Atoi(match[1]); number >= highest {
			highest, width = number, len(match[1])
		}
	})
	d.Path = path.Join(folder, fmt.Sprintf("%0*d-%s.md", width, highest+1, slug(d.Title)))
	file, err := tree.OpenFile(d.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(d.Markdown())
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, tree.Remove(d.Path))
	}
	return nil
}

// slug returns the first words of a title in lower case, with hyphens between them. Letters of any script stay.
func slug(title string) string {
	title = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(norm.NFC.String(title)))
	slug := strings.Join(slugWord().FindAllString(title, -1), "-")
	if runes := []rune(slug); len(runes) > maxSlugLength {
		slug = string(runes[:maxSlugLength+1])
		if hyphen := strings.LastIndex(slug, "-"); hyphen > 0 {
			slug = slug[:hyphen]
		}
	}
	return cmp.Or(slug, "decision")
}
