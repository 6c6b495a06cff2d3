//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// thoughtText matches the content of an editor's thought. It is random, so a flipped bit cannot make it another's.
var thoughtText = regexp.MustCompile(`thought [A-Z2-7]{26}`)

func newThought() string { return "thought " + rand.Text() }

type acknowledged struct{ session, text string }

// A ledger is what the editors have been told.
type ledger struct {
	mu       sync.Mutex
	thoughts []acknowledged
	story    []string // the faults and the errors, in order
}

func (l *ledger) add(thought acknowledged) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.thoughts = append(l.thoughts, thought)
}

func (l *ledger) tell(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.story = append(l.story, fmt.Sprintf(format, args...))
}

func (l *ledger) all() []acknowledged {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.thoughts)
}

// awaitMore waits until some more thoughts have been acknowledged.
func (l *ledger) awaitMore(t *testing.T, more int) {
	want := len(l.all()) + more
	eventually(t, "the editors to store thoughts", func() bool { return len(l.all()) >= want })
}

// An editor is a `ponder mcp` process, and a client that keeps storing thoughts through it.
type editor struct {
	host    testkit.Host
	command *exec.Cmd
	stop    context.CancelFunc
	writing sync.WaitGroup
}

func startEditor(u user, l *ledger) *editor {
	ctx, stop := context.WithCancel(context.Background())
	e := &editor{stop: stop}
	e.host, e.command = u.mcp()
	e.writing.Go(func() {
		for ctx.Err() == nil {
			if err := e.writeSession(ctx, l); errors.Is(err, context.DeadlineExceeded) {
				u.t.Error("an editor got no answer for a minute")
			} else if err != nil {
				l.tell("    an editor got: %.120s", err)
				time.Sleep(50 * time.Millisecond)
			}
		}
	})
	return e
}

// writeSession begins a session, and stores thoughts in it until there are eight or one fails.
func (e *editor) writeSession(ctx context.Context, l *ledger) error {
	reply, err := e.call("reset", `{}`)
	session := reply.Get("session").Str
	for n := 0; n < 8 && err == nil && ctx.Err() == nil; n++ {
		text := newThought()
		if _, err = e.call("think", fmt.Sprintf(`{"content":%q,"session":%q}`, text, session)); err == nil {
			l.add(acknowledged{session, text})
			time.Sleep(50 * time.Millisecond)
		}
	}
	return err
}

func (e *editor) call(tool, arguments string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	result, err := e.host.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return gjson.Result{}, err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return gjson.Result{}, errors.New(text)
	}
	return gjson.Parse(text), nil
}

// signal does nothing if the process has ended.
func (e *editor) signal(signal syscall.Signal) { _ = e.command.Process.Signal(signal) }

// freeze returns once the process has stopped, or has ended.
func (e *editor) freeze() {
	e.signal(syscall.SIGSTOP)
	_, _ = syscall.Wait4(e.command.Process.Pid, nil, syscall.WUNTRACED, nil)
}

// close waits for the call that is under way, and ends the process. It may have been killed already.
func (e *editor) close() {
	e.stop()
	e.writing.Wait()
	_ = e.host.Close()
}

// check holds the store to its invariant, repairs it, and checks that the repair cost no undamaged session.
func (s *faultyStore) check() {
	out, err := s.command("audit", "--all", "--json").Output() // It exits with 1 if anything is lost.
	if len(out) == 0 {
		s.t.Fatalf("the audit printed nothing: %v", err)
	}
	audit := decode[admin.Checked](out)
	named := lostPositions(audit)
	isExcused := func(position uint64) bool { return named[position] && s.hitInBoth[position] }
	readable := s.readable(min(1, len(named)))
	damaged := map[string]bool{}
	for _, thought := range s.ledger.all() {
		s.counts["acknowledged"]++
		switch {
		case s.forgotten[thought.session]:
			s.counts["forgotten"]++
		case readable[thought.text]:
			s.counts["readable"]++
		case slices.ContainsFunc(s.positions[thought.text], isExcused):
			s.counts["hit in both copies, and named as lost"]++
			damaged[thought.session] = true
		default:
			s.t.Errorf("%v, at %v, is gone, and not named or not hit in both copies", thought,
				s.positions[thought.text])
			damaged[thought.session] = true
		}
	}
	for _, fault := range audit.Faults {
		damaged[fault.Session] = true
	}

	s.run(0, "doctor", "--repair") // This ends with an audit, which must pass.
	readable = s.readable(0)
	for _, thought := range s.ledger.all() {
		if !s.forgotten[thought.session] && !damaged[thought.session] && !readable[thought.text] {
			s.t.Errorf("the repair lost %v", thought)
		}
	}
	for session := range s.forgotten {
		s.wantErased(session)
	}
	if s.t.Failed() {
		s.ledger.tell("the audit: %s", out)
	}
}

// readable returns the thoughts that `export --all` writes, and wants an exit code from it.
func (s *faultyStore) readable(code int) map[string]bool {
	texts := map[string]bool{}
	for _, text := range thoughtText.FindAll(s.run(code, "export", "--all"), -1) {
		texts[string(text)] = true
	}
	return texts
}

func (s *faultyStore) wantErased(session string) {
	for _, thought := range s.ledger.all() {
		if thought.session == session {
			wantNowhere(s.t, s.dir, thought.text)
		}
	}
}

var lossProblem = regexp.MustCompile(`^the log has lost .*, at positions? (\d+)(?: to (\d+))?$`)

// lostPositions returns the positions that an audit names as lost.
func lostPositions(audit admin.Checked) map[uint64]bool {
	lost := map[uint64]bool{}
	for _, fault := range audit.Faults {
		if match := lossProblem.FindStringSubmatch(fault.Problem); match != nil {
			from := testkit.Must(strconv.ParseUint(match[1], 10, 64))
			to, _ := strconv.ParseUint(match[2], 10, 64) // A single position has no second number.
			for position := from; position <= max(from, to); position++ {
				lost[position] = true
			}
		}
	}
	return lost
}

// tellStory prints what happened, if the test has failed. The editors must have been closed.
func (s *faultyStore) tellStory() {
	if s.t.Failed() {
		s.t.Log(strings.Join(slices.Compact(s.ledger.story), "\n"))
	}
}
