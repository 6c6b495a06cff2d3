package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// errQuit is why paged work ends when the reader has seen enough.
var errQuit = errors.New("the reader quit")

// A pager holds the output back whenever the terminal is full, until the reader presses a key.
type pager struct {
	screen Screen
	done   <-chan struct{} // closed when the work is to end; nothing more is written then
	end    context.CancelCauseFunc
	unread int  // the rows written since the reader last pressed a key
	off    bool // the reader wants the rest at once
}

// Page calls work, and lets the reader take what it writes to the two screens a part at a time. A part ends when the
// terminal is full, or at [Screen.Pause]. If the reader quits, work's context ends and Page returns nil; after Ctrl-C
// it returns [ErrInterrupted]. Unless a person is at the terminal and both screens are on it, Page only calls work.
func Page(ctx context.Context, stdout, stderr *Screen, work func(context.Context) error) error {
	if !Attended() || stdout.terminal == nil {
		return work(ctx)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stdout.pager = &pager{screen: *stderr, done: ctx.Done(), end: end}
	stderr.pager = stdout.pager
	err := work(ctx)
	stdout.pager = nil
	stderr.pager = nil
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errQuit):
		return nil
	case cause != nil:
		return ErrInterrupted
	}
	return err
}

// Pause ends a part, and waits until the reader wants the next. Outside [Page] it does nothing.
func (s Screen) Pause() {
	if s.pager != nil && s.pager.unread > 0 {
		s.pager.wait()
	}
}

// write writes whole lines to w, and waits before any line that would push an unread one off the screen.
func (p *pager) write(w io.Writer, lines string) {
	for line := range strings.Lines(lines) {
		width, height := p.screen.size()
		rows := 1 + max(ansi.StringWidth(line)-1, 0)/width
		if p.unread > 0 && p.unread+rows >= height {
			p.wait()
		}
		if p.ended() {
			return
		}
		_, _ = io.WriteString(w, line)
		p.unread += rows
	}
}

func (p *pager) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

const ctrlC = 3

// wait shows a prompt until a key is pressed, and acts on that key.
func (p *pager) wait() {
	p.unread = 0
	if p.off || p.ended() {
		return
	}
	stdin := int(os.Stdin.Fd())
	state, err := term.MakeRaw(stdin)
	if err != nil {
		return
	}
	defer func() { _ = term.Restore(stdin, state) }()
	prompt := ansi.Truncate("Enter: go on · a: all the rest · q: quit", p.screen.width()-1, "")
	_, _ = fmt.Fprint(p.screen, p.screen.styled(faintStyle, prompt))
	defer fmt.Fprint(p.screen, "\r"+strings.Repeat(" ", ansi.StringWidth(prompt))+"\r")
	keys := make(chan byte, 1)
	go func() {
		key := make([]byte, 16) // an arrow key is several bytes, and counts once
		if _, err := os.Stdin.Read(key); err != nil {
			key[0] = 'a' // nobody is there to press a key
		}
		keys <- key[0]
	}()
	select {
	case <-p.done:
	case key := <-keys:
		switch key {
		case 'a', 'A':
			p.off = true
		case 'q', 'Q':
			p.end(errQuit)
		case ctrlC:
			p.end(ErrInterrupted)
		}
	}
}
