package httpapi_test

import (
	"bufio"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/httpapi"
	"github.com/ponder/ponder/internal/service"
)

type client struct {
	t       *testing.T
	url     string
	service *service.Service
}

func serve(t *testing.T) client {
	model := &testkit.Model{Script: testkit.Scoring(.5, .9)}
	config := service.Config{Broker: broker.Options{DataDir: t.TempDir()}, Models: model.Models}
	s := testkit.Must(service.Open(t.Context(), config))
	options := httpapi.Options{Service: s, Token: "write", ReadToken: "read", Logger: slog.New(slog.DiscardHandler)}
	server := httptest.NewServer(httpapi.Handler(t.Context(), options))
	t.Cleanup(func() {
		server.Close()
		s.Close()
	})
	return client{t, server.URL, s}
}

// open sends "METHOD PATH BODY" with the write token, unless the headers say otherwise.
func (c client) open(request string, headers ...string) (*http.Response, io.Reader) {
	parts := append(strings.SplitN(request, " ", 3), "")
	r := testkit.Must(http.NewRequestWithContext(c.t.Context(), parts[0], c.url+parts[1], strings.NewReader(parts[2])))
	for _, header := range append([]string{"Authorization: Bearer write"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
		if name == "Host" {
			r.Host = value
		}
	}
	response := testkit.Must(http.DefaultClient.Do(r))
	c.t.Cleanup(func() { response.Body.Close() })
	return response, response.Body
}

func (c client) do(request string, headers ...string) (int, string, string) {
	response, body := c.open(request, headers...) //nolint:bodyclose // open closes it
	return response.StatusCode, response.Header.Get("Content-Type"), string(testkit.Must(io.ReadAll(body)))
}

func TestRoutes(t *testing.T) {
	c := serve(t)
	for _, step := range []struct {
		request, header string
		code            int
		want            string
	}{
		{`POST /v1/sessions?wait=25 {"protocol":"think","input":"S0a","strict_gates":true}`,
			"", 201, `/questions/question_1`},
		{`POST /v1/sessions/last/questions/question_1 {"option":"approve"}`, "", 409, "strict Gates"},
		{`POST /v1/sessions/last/questions/question_9 {"option":"approve"}`, "", 404, "open now: question_1"},
		{`POST /v1/sessions/last/questions/question_1 {"option":"reconsider"}`, "", 200, `"proceed":false`},
		{`POST /v1/sessions/last/fork {"at":2}`, "", 201, `"interrupted":true`},
		{`POST /v1/sessions/last/resume?wait=25`, "", 200, `"status":"waiting"`},
		{`POST /v1/sessions/last/cancel`, "", 200, `"status":"cancelled"`},
		{`GET /v1/sessions/last/report?at=3`, "", 200, "Not finished"},
		{`GET /v1/sessions/last/graph`, "", 200, `"type":"challenges"`},
		{`GET /v1/sessions/last/events`, "", 200, "ponder.session.forked.v1"},
		{`GET /v1/sessions/last?after=0`, "Authorization: bearer read", 200, "[Fork]"},
		{`GET /v1/sessions?search=s0A&status=completed`, "", 200, `"status":"completed"`},
		{`POST /v1/sessions?wait=25 {"protocol":"unstuck","input":"P"}`, "", 201, `"status":"completed"`},
		{`POST /v1/sessions/last/choose {"persona":"hacker"}`, "", 200, "You chose hacker"},
		{`POST /v1/sessions/last/steps/step_1 {"reply":{}}`, "", 409, "another reply"},

		{`GET /healthz`, "Authorization: ", 200, "ok"},
		{`GET /v1/sessions`, "Authorization: ", 401, "token"},
		{`GET /v1/sessions?token=write`, "Authorization: Bearer wrong", 401, "token"},
		{`POST /v1/sessions/last/cancel`, "Authorization: Bearer read", 403, "only read"},
		{`POST /mcp {}`, "Authorization: Bearer read", 403, "only read"},
		{`GET /v1/sessions`, "Host: rebound.example", 403, "host name"},
		{`POST /v1/sessions/last/cancel`, "Origin: https://elsewhere.example", 403, "origin"},
		{`POST /v1/sessions/last/cancel`, "Origin: null", 403, "origin"},
		{`GET /v1/nothing`, "", 404, "no such route"},
		{`DELETE /v1/sessions/last`, "", 405, "no such route"},
		{`GET /v1/sessions/a.%3E`, "", 404, "no session"},
		{`GET /v1/sessions?status=happy`, "", 400, "one of idle"},
		{`GET /v1/sessions/last/graph?at=99`, "", 400, "no event 99"},
		{`GET /v1/events`, "Last-Event-ID: soon", 400, "position"},
		{`GET /v1/events`, "Last-Event-ID: 99999", 400, "another log"},
		{`GET /v1/events?type=bogus`, "", 400, "no type"},
		{`POST /v1/sessions {`, "", 400, "not valid JSON"},
		{`POST /v1/sessions {"protocol":"think","input":"x","workspace":"/"}`, "", 400, "workspace"},
		{`POST /v1/sessions {"protocol":"think","input":"` + strings.Repeat("x", 300<<10) + `"}`, "", 413, "256 KiB"},
		{`POST /v1/sessions ` + strings.Repeat(" ", 1700<<10), "", 413, "256 KiB"},
	} {
		code, media, body := c.do(step.request, strings.FieldsFunc(step.header, func(rune) bool { return false })...)
		isProblem := media == "application/problem+json" && gjson.Get(body, "status").Int() == int64(code)
		if code != step.code || !strings.Contains(body, step.want) || code >= 400 && !isProblem {
			t.Errorf("%.90s: %d %s %.300s", step.request, code, media, body)
		}
	}
}

func TestServerSentEvents(t *testing.T) {
	c := serve(t)
	const start = `POST /v1/sessions?wait=25 {"protocol":"socratic","input":"Q"}`
	c.do(start)
	stream := func(path string, headers ...string) *bufio.Scanner {
		headers = append(headers, "Authorization: Bearer read")
		_, body := c.open("GET /v1/events"+path, headers...) //nolint:bodyclose // open closes it
		return bufio.NewScanner(body)
	}
	streams := map[string]*bufio.Scanner{
		"1 2 3":   stream("", "Last-Event-ID: 0"),
		"9 10 11": stream("", "Last-Event-ID: 8"),
		"11 12":   stream(""),
		"10 20":   stream("?after=0&type=run.completed"),
		"5 9":     stream("?after=0&session=last&type=ponder.answer.scored"),
	}
	stream("?after=0") // never read, and the run below is not held up
	c.do(start)
	for want, lines := range streams {
		var ids []string
		for id := ""; len(ids) < len(strings.Fields(want)) && lines.Scan(); {
			if name, value, _ := strings.Cut(lines.Text(), ": "); name == "id" {
				id = value
			} else if name == "data" && gjson.Get(value, "specversion").Str == "1.0" {
				ids = append(ids, id)
			}
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhoMayUseThePage(t *testing.T) {
	c := serve(t)
	c.do(`POST /v1/sessions?wait=25 {"protocol":"think","input":"S0a","strict_gates":true}`)
	const approve = "POST /sessions/last/answer question=question_1&option-question_1=approve&read-question_1=on"
	origin := "Origin: " + c.url
	cookie := func(token string) string {
		link := c.url + "/sessions/last?token=" + token
		request := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil))
		response := testkit.Must(http.DefaultTransport.RoundTrip(request)) //nolint:bodyclose // it is closed below
		defer response.Body.Close()
		if strings.Contains(response.Cookies()[0].Value, token) || response.Header.Get("Location") != "/sessions/last" {
			t.Errorf("signing in: %v", response.Header)
		}
		return "Cookie: " + response.Cookies()[0].Name + "=" + response.Cookies()[0].Value
	}
	for _, step := range []struct {
		request string
		headers []string
		code    int
		want    string
	}{
		{"GET /", nil, 401, "Sign in"},
		{"GET /?token=wrong", nil, 401, "Sign in"},
		{"GET /sessions/last", []string{cookie("read"), "Accept-Language: ko-KR"}, 200, `"stack" disabled>`},
		{"GET /sessions/nope", []string{cookie("read")}, 404, "no such session"},
		{"POST /v1/sessions/last/cancel", []string{cookie("write")}, 403, "only read"},
		{approve, []string{"Authorization: Bearer write", origin}, 403, "only the page"},
		{approve, []string{cookie("read"), origin}, 403, "only the page"},
		{approve, []string{cookie("write")}, 403, "only the page"},
		{strings.TrimSuffix(approve, "on"), []string{cookie("write"), origin}, 400, "first tick"},
		{
			"POST /sessions/last/answer question=question_1&option=approve",
			[]string{cookie("write"), origin}, 400, "Pick",
		},
		{approve, []string{cookie("write"), origin}, 200, "[You] Approve"},
	} {
		headers := []string{"Authorization: ", "Content-Type: application/x-www-form-urlencoded"}
		code, _, body := c.do(step.request, append(headers, step.headers...)...)
		if code != step.code || !strings.Contains(body, step.want) {
			t.Errorf("%s with %v: %d %.400s", step.request, step.headers, code, body)
		}
	}
}
