package events

// GuardSettings describe a shell command that a hook has stopped. The command is the run's input.
type GuardSettings struct {
	Host   string `json:"host"`
	Folder string `json:"folder"`
	Risks  []Risk `json:"risks"`
	// AnyFolder says that the host does not tell a hook in which folder a command runs. Folder is then the agent's own.
	AnyFolder bool `json:"any_folder,omitempty"`
	// HostAsks says that the host puts the question to the user itself, so Ponder never sees the answer.
	HostAsks bool `json:"host_asks,omitempty"`
}

// A Risk is a part of a command that cannot be undone.
type Risk struct {
	Rule    string `json:"rule"`
	Command string `json:"command"`
	Reason  string `json:"reason"`
}

// GuardResult says what became of the Gate.
type GuardResult struct {
	Outcome string  `json:"outcome" jsonschema:"enum=approved,enum=refused,enum=left_to_host"`
	Channel Channel `json:"channel,omitempty"`
}

// The outcomes of a [GuardResult].
const (
	GuardApproved   = "approved"
	GuardRefused    = "refused"
	GuardLeftToHost = "left_to_host"
)

// CommandReleased says that a guarded command went through. It uses up an approval. After a Gate that was left to the
// host, it says only that the host ran the command, and not that a person approved.
type CommandReleased struct{}

func (*CommandReleased) EventType() string { return "ponder.command.released.v1" }
