package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
)

// DefaultStepTimeout is how long a model may take over one step, repairs included.
const DefaultStepTimeout = 5 * time.Minute

// A Start asks for a run.
type Start struct {
	Protocol events.Protocol
	Input    string
	Session  string // empty for Preferred, or else a new one
	// Preferred is the id of a session, perhaps still empty, to use unless it has another run open.
	Preferred string
	RequestID string
	Language  events.Language // empty for the service's, or else the input's
	Context   []events.Document
	Limits
	NoLookups bool

	Phases                           []string
	Full, DryRun, Quiet, StrictGates bool
	OneByOne                         bool
	Result                           *events.Document
	MaxQuestions                     *int

	MaxRounds *int
	Threshold *float64
	OnStall   string

	Approach string
	Attempts []string
	Solo     bool // implied by Persona
	Persona  string
	IfStuck  bool

	// Run is the think run that a result or a change is checked against. 0 is the latest.
	Run int
	// Base is a commit to compare the work tree with, besides the contract's.
	Base string
	// Record is a decision record. If it has no text, its name is a path in the workspace.
	Record *events.Document
	// AcceptEditsVia, if set, accepts the edits to the contract. Otherwise MayAsk puts them to the user.
	AcceptEditsVia events.Channel
	MayAsk         bool
	// NoModel leaves a verification to code and the checks. RunChecks may be nil.
	NoModel   bool
	RunChecks CheckRunner

	// Clause is the id or the ref of the clause to amend, and Why is the reason. Input, Protect and CheckWith are what
	// the clause is to demand. With no Input it is withdrawn. AcceptEditsVia, if set, says that this is the user's
	// word.
	Clause, Why, CheckWith string
	Protect                []string
	// Worktree is the work tree that a remote caller is in, if it is not the server's own. If it is empty,
	// FindsWorktree lets a verification look for the one that has been worked in.
	Worktree      string
	FindsWorktree bool

	// In is the folder to work in, if it is not the service's own. A remote caller never sets it.
	In workspace.Workspace

	restarts  *restart
	finished  string   // the session of the last contract, if it was passed over because its task is done
	masked    []string // the kinds of secret that were masked while the run was prepared
	tookStall bool     // the run has what a hook left in the spool for its session
}

// lookups is how often a persona, or a whole think run, may look into the workspace.
const lookups = 5

// Limits bound a run. A nil field leaves the limit as it is.
type Limits struct {
	MaxTokens   *int // 0 is no limit
	StepTimeout *time.Duration
}

func (l Limits) apply(a *events.Assignment) error {
	if l.MaxTokens != nil {
		if a.MaxTokens = *l.MaxTokens; a.MaxTokens < 0 {
			return invalid("max-tokens must be 0 (no limit) or more, not %d", a.MaxTokens)
		}
	}
	if l.StepTimeout != nil {
		if a.StepTimeoutSeconds = int(math.Ceil(l.StepTimeout.Seconds())); a.StepTimeoutSeconds < 1 {
			return invalid("step-timeout must be above 0, not %s", l.StepTimeout)
		}
	}
	return nil
}

// Start opens a run and returns at once; [Service.Wait] follows it.
func (s *Service) Start(ctx context.Context, request Start) (Checkpoint, error) {
	started, err := request.event(cmp.Or(request.Language, s.config.Language))
	if err != nil {
		return Checkpoint{}, err
	}
	done, err := s.admit()
	if err != nil {
		return Checkpoint{}, err
	}
	defer done()
	if err := s.prepare(ctx, &request, &started); err != nil {
		return Checkpoint{}, err
	}
	session, err := s.sessionFor(ctx, request)
	if err != nil {
		return Checkpoint{}, err
	}
	if request.restarts != nil {
		session = request.restarts.session
		started.Assignment = request.restarts.assignment
	}
	if needsNoModel(started) {
		started.Models = events.Models{Deep: events.Host, Standard: events.Host}
	} else if started.Assignment, err = s.assign(started.Assignment); err != nil {
		return Checkpoint{}, err
	}
	if request.Worktree != "" && started.Pool != "" && !change.IsAmong(request.Worktree, []string{started.Workspace}) {
		started.Lookups = 0 // The pool's workers would read the wrong tree.
	}
	masked := secret.Merge(request.masked, s.Mask(&started))
	var checkpoint Checkpoint
	if started.Verify != nil {
		checkpoint, err = s.startVerification(ctx, session, started)
		checkpoint.ReplacedBytes = started.Verify.ReplacedBytes
	} else {
		if started.Amend != nil {
			s.cancelVerification(ctx, session)
		}
		checkpoint, err = s.execute(ctx, session, rules.Start{RunStarted: started})
	}
	if errors.Is(err, rules.ErrRunOpen) && request.Session == "" && started.Amend == nil {
		checkpoint, err = s.execute(ctx, request.newSession(), rules.Start{RunStarted: started})
	}
	if err == nil && request.tookStall {
		_ = s.spool().Remove(session, store.Attempts) // If it stays, it is soon out of date.
	}
	checkpoint.Masked = masked
	checkpoint.Protocol = started.Protocol
	return checkpoint, err
}

// needsNoModel reports whether a run has no step, or only steps that the host must do.
func needsNoModel(started events.RunStarted) bool {
	return started.Amend != nil || started.Verify != nil && started.Verify.NoModel ||
		started.Adopt != nil && started.Adopt.Plan
}

// prepare adds the repository to a run's first event, and whatever else its protocol reads before it starts.
func (s *Service) prepare(ctx context.Context, request *Start, started *events.RunStarted) (err error) {
	folder := request.In
	if folder == "" && request.restarts == nil && !request.NoLookups {
		folder, err = s.Here()
	}
	if err == nil && request.Worktree != "" {
		folder, err = worktreeAt(ctx, folder, request.Worktree)
		request.Worktree = string(folder)
	}
	if err != nil {
		return err
	}
	started.Repository = folder.Repository(ctx)
	if prepare := protocols[request.Protocol].prepare; prepare != nil {
		return prepare(s, ctx, request, folder, started)
	}
	return nil
}

// sessionFor returns the id of the session that a new run goes into.
func (s *Service) sessionFor(ctx context.Context, r Start) (string, error) {
	switch {
	case r.Session == "" && r.Preferred == "":
		return r.newSession(), nil
	case r.Session == r.Preferred: // It may still be empty, and then it cannot be resolved.
		return r.Session, nil
	case r.Session != "":
		return s.Resolve(ctx, r.Session)
	case r.RequestID == "":
		return r.Preferred, nil
	}
	return s.sessionForRetry(ctx, r)
}

// sessionForRetry chooses the session of a request that may be sent again. A preferred session that is still empty is
// not used. A retry then finds its run even after the caller's server has restarted, and so prefers another session.
func (s *Service) sessionForRetry(ctx context.Context, r Start) (string, error) {
	own := r.newSession()
	for _, id := range []string{own, r.Preferred} {
		if begun, err := s.Has(ctx, id); begun || err != nil {
			return id, err
		}
	}
	return own, nil
}

// newSession derives the id from the request id, if there is one, so that a retry finds its run from any process.
func (r Start) newSession() string {
	if r.RequestID == "" {
		return NewID()
	}
	return derivedID(r.RequestID, string(r.Protocol), r.Input)
}

// derivedID returns a session id that depends only on some texts.
func derivedID(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:12])
}

// Check returns the refusal that a request would get for its own faults, without opening the log.
func (r Start) Check() error {
	_, err := r.event("")
	return err
}

func (r Start) event(language events.Language) (events.RunStarted, error) {
	var f cleaner
	started := events.RunStarted{
		Protocol:  r.Protocol,
		Context:   f.documents(r.Context),
		RequestID: f.text("request_id", r.RequestID),
	}
	started.StepTimeoutSeconds = int(DefaultStepTimeout.Seconds())
	f.fail(r.apply(&started.Assignment))
	if read := protocols[r.Protocol].read; read != nil {
		read(r, &f, &started)
	} else {
		f.fail(noSuchProtocol(r.Protocol))
	}
	if !r.NoLookups {
		started.Lookups = lookups
	}
	started.Language = language
	if started.Input != "" { // With no input, the run that it verifies gives the language.
		started.Language = cmp.Or(language, detectLanguage(started.Input))
	}
	return started, f.err
}
