package events

import (
	"slices"
)

// A Repository is the project that a run was started in.
type Repository struct {
	Root   string `json:"root" jsonschema_description:"Its folder on the machine that started the run."`
	Remote string `json:"remote,omitempty" jsonschema_description:"The host and path of its origin, with no credentials."`
	Commit string `json:"commit,omitempty" jsonschema_description:"What was checked out. Absent outside git, and before the first commit."`
	Branch string `json:"branch,omitempty"`
	Folder string `json:"folder,omitempty" jsonschema_description:"The folder below the root in which the run was started."`
}

// A Clause is one thing that was agreed, and that a finished change is checked against.
type Clause struct {
	ID   string `json:"id" jsonschema_description:"D1, D2 and so on for decisions, or the name of a dimension of the goal."`
	Text string `json:"text"`
	// Boundary says that the clause is about what must stay as it is, so a change can meet it by leaving something out.
	Boundary bool     `json:"boundary,omitempty"`
	Paths    []string `json:"paths,omitempty" jsonschema_description:"Files, folders or globs that must not change."`

	Check string `json:"check,omitempty" jsonschema_description:"A command, run at the repository's root, whose exit code 0 means that the clause holds."`

	// The rest is set only on a decision.
	Question   string   `json:"question,omitempty"`
	Chosen     *Choice  `json:"chosen,omitempty"`
	TurnedDown []Choice `json:"turned_down,omitempty"`
	By         string   `json:"by,omitempty"`
	Channel    Channel  `json:"channel,omitempty"`
}

// ChecksOf returns the checks of some clauses, each once.
func ChecksOf(clauses []Clause) (commands []string) {
	for _, clause := range clauses {
		if clause.Check != "" && !slices.Contains(commands, clause.Check) {
			commands = append(commands, clause.Check)
		}
	}
	return commands
}

// A RecordedClause is a clause of a decision record in the workspace, as a scan is shown it.
type RecordedClause struct {
	Ref  string `json:"ref" jsonschema_description:"The record's number and the clause's id, such as 0003/D1."`
	Path string `json:"path"`
	Text string `json:"text"`
}
