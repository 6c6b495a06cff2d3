package terminal

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

// Progress writes a run's narration as it arrives. On a terminal it also shows, below the narration,
// one live line for each step in progress. Live lines are erased and drawn again on every frame.
type Progress struct {
	screen Screen
	stop   chan struct{}
	ticker sync.WaitGroup

	mu     sync.Mutex
	status service.Status
	since  map[string]time.Time // when each step was first seen
	drawn  int                  // live lines now on the screen
}

// Progress starts showing a run. Stop must be called before anything else is written.
func (s Screen) Progress() *Progress {
	p := &Progress{screen: s, stop: make(chan struct{}), since: map[string]time.Time{}}
	if s.file != nil {
		p.ticker.Go(p.animate)
	}
	return p
}

// animate redraws the live lines until Stop is called.
func (p *Progress) animate() {
	for {
		select {
		case <-p.stop:
			return
		case <-time.After(frameInterval):
			p.mu.Lock()
			p.erase()
			p.draw()
			p.mu.Unlock()
		}
	}
}

// Update shows a status's narration and open steps.
func (p *Progress) Update(status service.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	for _, line := range status.Narration {
		p.screen.Narrate(line)
	}
	p.status = status
	p.draw()
}

// Stop ends the animation and erases the live lines. It must be called only once.
func (p *Progress) Stop() {
	close(p.stop)
	p.ticker.Wait()
	p.erase()
}

// frameInterval is the time between two redraws.
const frameInterval = 100 * time.Millisecond

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// draw writes the live lines, if the screen is a terminal. The caller must hold p.mu.
func (p *Progress) draw() {
	if p.screen.file == nil {
		return
	}
	var lines strings.Builder
	for _, step := range p.status.Working {
		if p.since[step.ID].IsZero() {
			p.since[step.ID] = time.Now()
		}
		elapsed := time.Since(p.since[step.ID])
		detail := fmt.Sprintf("%s · %s · %.0fs", step.Task, p.status.Models.Of(step.Role), elapsed.Seconds())
		if p.status.Tokens > 0 {
			detail += text.Voice(p.status.Language).Say(" · %d tokens so far", " · 지금까지 %d 토큰", p.status.Tokens)
		}
		symbol := string(spinner[int(elapsed/frameInterval)%len(spinner)])
		line := fmt.Sprintf("%s %-10s %s",
			tagStyle.Render(symbol), text.Line(string(step.Role)), faintStyle.Render(text.Line(detail)))
		// The line must not wrap, because erase counts one row for each line.
		lines.WriteString(ansi.Truncate(line, p.screen.width()-1, "…") + "\n")
		p.drawn++
	}
	_, _ = fmt.Fprint(p.screen, lines.String())
}

// erase removes the lines that draw wrote.
func (p *Progress) erase() {
	if p.drawn > 0 {
		_, _ = fmt.Fprint(p.screen, "\r"+ansi.CursorUp(p.drawn)+ansi.EraseScreenBelow)
		p.drawn = 0
	}
}
