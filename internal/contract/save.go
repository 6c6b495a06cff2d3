package contract

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/internal/atomicfile"
	"github.com/ponder/ponder/internal/lazy"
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
	recordNumber = lazy.Regexp(`^(\d{4,6})(?:[-_ .]|$)`)
	datedName    = lazy.Regexp(`^\d{4}-\d\d-\d\d\b`)
	slugWord     = lazy.Regexp(`[\pL\pN][\pL\pN\pM]*`)
)

// Save writes the record into a folder of root, and sets its Path. A run that already has a file there keeps that
// file, which is brought up to date only if nobody has edited it. Save follows no link out of root.
func (d *Draft) Save(root, folder string) (Saved, error) {
	folder, err := folderIn(root, folder)
	if err != nil {
		return "", err
	}
	tree, err := os.OpenRoot(root)
	if err != nil {
		return "", fmt.Errorf("save the record: %w", err)
	}
	defer tree.Close()
	saved, err := d.saveIn(tree, folder)
	if err != nil {
		return "", fmt.Errorf("save the record in %s: %w", folder, err)
	}
	return saved, nil
}

func (d *Draft) saveIn(tree *os.Root, folder string) (Saved, error) {
	if err := tree.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	content := d.Markdown()
	name, existing := d.findFile(tree, folder)
	d.Path = name
	switch {
	case name == "":
		return Created, d.create(tree, folder, content)
	case isEdited(existing):
		return Kept, nil
	case strings.TrimSpace(existing) == strings.TrimSpace(content):
		return Unchanged, nil
	}
	// The file has been read through the tree, so no link on its path leads out of the root.
	return Updated, atomicfile.Write(filepath.Join(tree.Name(), name), []byte(content), atomicfile.Options{Mode: 0o644})
}

// findFile returns the path and the normalised content of the first file that records the same run, if there is one.
// A file whose front matter is gone is known by the command in its last section.
func (d *Draft) findFile(tree *os.Root, folder string) (name, content string) {
	for _, name := range markdownFiles(tree, folder) {
		content, _ := readSmall(tree, name)
		content = normalise(content)
		front, body := splitFrontMatter(content)
		record, _ := readFrontMatter(front)
		sameRun := record.Session == d.Session && record.Run == d.Run
		unnamed := record.Session == "" || record.Run == 0
		if sameRun || (unnamed && strings.Contains(body, d.command())) {
			return name, content
		}
	}
	return "", ""
}

// isEdited reports whether a file differs from what Ponder wrote. The checksum covers every line but its own.
func isEdited(content string) bool {
	at := checksumLine().FindStringSubmatchIndex(content)
	return at == nil || content[at[2]:at[3]] != checksum(content[:at[0]]+content[at[1]:])
}

// create writes a new file, numbered after the highest in the folder. It never replaces a file.
func (d *Draft) create(tree *os.Root, folder, content string) error {
	entries, err := fs.ReadDir(tree.FS(), folder)
	if err != nil {
		return err
	}
	highest := 0
	for _, entry := range entries {
		match := recordNumber().FindStringSubmatch(entry.Name())
		if match != nil && !datedName().MatchString(entry.Name()) {
			number, _ := strconv.Atoi(match[1])
			highest = max(highest, number)
		}
	}
	d.Path = path.Join(folder, fmt.Sprintf("%04d-%s.md", highest+1, slug(d.Title)))
	file, err := tree.OpenFile(d.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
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
