package events

// A LookupTool is a way to look into the workspace.
type LookupTool string

// The tools.
const (
	ToolRead LookupTool = "read"
	ToolGrep LookupTool = "grep"
	ToolGlob LookupTool = "glob"
)

// Values lists the tools.
func (LookupTool) Values() []string { return names(ToolRead, ToolGrep, ToolGlob) }

// A Lookup is what a model asks to see before it replies.
type Lookup struct {
	Tool    LookupTool `json:"tool"`
	Path    string     `json:"path,omitempty" jsonschema:"maxLength=200" jsonschema_description:"read: a file, or file:line to start there. grep: a folder or glob to search in, or empty for all."`
	Pattern string     `json:"pattern,omitempty" jsonschema:"maxLength=200" jsonschema_description:"grep: a regular expression. glob: a pattern such as src/**/*.go."`
}

// MaxExcerptBytes bounds what one look-up gives.
const MaxExcerptBytes = 8 << 10

// An Excerpt is what a look-up found. It is data: it can be quoted as evidence, and can approve nothing.
type Excerpt struct {
	Path string `json:"path" jsonschema:"minLength=1"`
	Text string `json:"text"`
}

// Looked records the look-ups behind a reply. One that was refused is counted, and leaves no other trace.
type Looked struct {
	Lookups   int       `json:"lookups_used,omitempty"`
	Excerpts  []Excerpt `json:"excerpts,omitempty"`
	Unchecked bool      `json:"excerpts_unchecked,omitempty" jsonschema_description:"The host gave the excerpts, and not all could be compared with their files."`
}

// Looking gives access to the look-ups of any payload that embeds Looked.
func (l *Looked) Looking() *Looked { return l }

// A Looker is a payload that embeds [Looked].
type Looker interface{ Looking() *Looked }

func names[S ~string](values ...S) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = string(v)
	}
	return all
}
