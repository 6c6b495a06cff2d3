// Package skills holds the instructions that teach a coding agent each
// protocol. They are installed as skill files, and served as MCP prompts.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package skills

import (
	"embed"
	"strings"
)

//go:embed */SKILL.md
var files embed.FS

// A Skill is one SKILL.md.
type Skill struct {
	Name, Description string
	File              string // the whole file
	Body              string // what follows its front matter
}

// All returns every skill, in the order of their names.
func All() []Skill {
	var all []Skill
	folders, _ := files.ReadDir(".") // The files are embedded, so reading them cannot fail.
	for _, folder := range folders {
		name := folder.Name()
		file, _ := files.ReadFile(name + "/SKILL.md")
		front, body, _ := strings.Cut(string(file), "\n---\n")
		_, description, _ := strings.Cut(front, "\ndescription: ")
		all = append(all, Skill{
			Name:        name,
			Description: description,
			File:        string(file),
			Body:        strings.TrimSpace(body),
		})
	}
	return all
}
