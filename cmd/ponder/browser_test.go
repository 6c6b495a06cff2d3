package main

import (
	"bufio"
	"context"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/internal/testkit"
)

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	chromium := need(t, "chromium")
	script := needTypeScript(t, "testdata/clients/browser.ts")
	release := make(chan struct{})
	model := &testkit.Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return testkit.Failing(testkit.Scoring(.5, .9), "hacker")(ctx, r)
	}}
	n := newUser(t).with(model.Serve(t)...).serve("--lang", "en")
	browser := script(t.Context(), chromium, n.url+"/?token="+n.token)
	browser.Stderr = t.Output()
	stdout := bufio.NewScanner(testkit.Must(browser.StdoutPipe()))
	testkit.Must(0, browser.Start())
	stdout.Scan() // the page has shown the run at work
	close(release)
	if err := browser.Wait(); err != nil {
		t.Error(err)
	}
}

func TestThePageHelpsWhenARunCannotGoOn(t *testing.T) {
	t.Parallel()
	chromium := need(t, "chromium")
	script := needTypeScript(t, "testdata/clients/recovery.ts")
	keyless := newUser(t)
	u := keyless.withModel(testkit.Scoring(.9))
	session := u.status(3, "think", "Do S1a").Session
	link := func(n node) string { return n.url + "/?token=" + n.token }
	browser := script(t.Context(), chromium, link(u.serve()), link(keyless.serve()), session)
	if out, err := browser.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestThePictureIsWellFormed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, _ := u.mcp()
	h.Call("think", `{"dialectic":{"thesis":"</text><script>\u001b\uffff & 한글","antithesis":"b","synthesis":"c"}}`)
	var svg struct {
		Thoughts []struct {
			Title string `xml:"g>title"`
		} `xml:"g"`
	}
	err := xml.Unmarshal(u.run(0, "graph", "last", "--format", "svg"), &svg)
	if err != nil || len(svg.Thoughts) != 3 || !strings.HasPrefix(svg.Thoughts[0].Title, "</text><script>") {
		t.Errorf("%v: %+v", err, svg)
	}
}
