package events

// A Change is what a task has done to a project.
type Change struct {
	Base string `json:"base,omitempty" jsonschema_description:"The commit that it is compared with. Absent if no work tree was read."`
	Ref  string `json:"ref,omitempty" jsonschema_description:"The base that the user named: a branch, or else a commit."`
	// Tree says that a work tree was read, and Supplied that the caller gave the text. Both may hold.
	Tree     bool   `json:"tree,omitempty"`
	Supplied bool   `json:"supplied,omitempty"`
	Agreed   string `json:"agreed,omitempty" jsonschema_description:"The commit at which the task was agreed, if the work since then is known."`
	Digest   string `json:"digest,omitempty" jsonschema_description:"A hash of each changed file, before and after. Absent unless the text is the work tree's change."`

	Paths   []string  `json:"paths,omitempty" jsonschema_description:"Every path that changed, also those that are left out."`
	Parts   []string  `json:"parts" jsonschema_description:"Its text. Each part is checked in a step of its own."`
	LeftOut []LeftOut `json:"left_out,omitempty" jsonschema_description:"Files that nobody writes by hand, and credentials."`
	Unread  []LeftOut `json:"unread,omitempty" jsonschema_description:"Files that should have been read, and could not be. With any, the change is not proven."`
	// ReplacedBytes counts the bytes that were not UTF-8. Parts has U+FFFD in place of each.
	ReplacedBytes int `json:"replaced_bytes,omitempty"`

	Touched   []Touch  `json:"touched,omitempty" jsonschema_description:"The protected files that have changed."`
	Unmatched []string `json:"unmatched,omitempty" jsonschema_description:"Protected paths that match no file."`

	Upstream          int      `json:"upstream,omitempty" jsonschema_description:"How many commits came from upstream, and are no part of the change."`
	UpstreamProtected []string `json:"upstream_protected,omitempty" jsonschema_description:"The protected files that those commits changed."`
}

// LeftOut is a changed file whose text no model is shown.
type LeftOut struct {
	Path   string `json:"path"`
	Reason string `json:"reason" jsonschema:"enum=lock,enum=generated,enum=binary,enum=secret,enum=record,enum=not_text,enum=not_in_diff,enum=broken_record,enum=index,enum=commit"`
}

// The reasons of a [LeftOut]. A file is also unread if it has changed only [InIndex] or [InCommit].
const (
	LeftOutLock      = "lock"
	LeftOutGenerated = "generated"
	LeftOutBinary    = "binary"
	LeftOutSecret    = "secret"
	LeftOutRecord    = "record" // Only version 1 of the rules gives this one.

	UnreadNotText   = "not_text"      // It should be text, and is not.
	UnreadRecord    = "broken_record" // It is among the project's records, and its clauses cannot be read.
	UnreadNotInDiff = "not_in_diff"   // The diff that the caller gave lacks some of its changes.
)

// A Place is where a file has changed.
type Place string

// The places.
const (
	InWorkTree  Place = "work_tree"
	InIndex     Place = "index"
	InCommit    Place = "commit"
	InIgnored   Place = "ignored"
	InSubmodule Place = "submodule"
	InDiff      Place = "diff"
)

// A Touch is a change to a protected file.
type Touch struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	Where   Place  `json:"where"`
	// Unsure says that there is nothing to compare the file with, so the task may not have changed it.
	Unsure bool `json:"unsure,omitempty"`
	// Committed says that a commit made the change, so Ponder had to decide whose commit it is.
	Committed bool `json:"committed,omitempty"`
}

// A FileState is a hash of a file. It holds none of the file's text.
type FileState struct {
	Path    string `json:"path"`
	Version string `json:"version,omitempty" jsonschema_description:"Absent if there is no such file."`
	Staged  string `json:"staged,omitempty" jsonschema_description:"Its version in git's index."`
}

// TreeNoted is the state of the protected files that git does not watch, just after they were agreed.
type TreeNoted struct {
	Run       int         `json:"run"`
	Patterns  []string    `json:"patterns,omitempty" jsonschema_description:"The protected paths that files has all the matches of."`
	Files     []FileState `json:"files,omitempty"`
	Unmatched []string    `json:"unmatched,omitempty" jsonschema_description:"Protected paths that match no file."`
}

func (*TreeNoted) EventType() string { return "ponder.tree.noted.v1" }
