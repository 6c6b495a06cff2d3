package httpapi_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections/sessions"
)

func TestThePageOpensWhatEarlierReleasesWrote(t *testing.T) {
	reviews := 0
	for _, path := range testkit.Must(filepath.Glob("../../cmd/ponder/testdata/format[12]/*.jsonl")) {
		c := serve(t)
		saved := testkit.Must(archive.Read(bytes.NewReader(testkit.Must(os.ReadFile(path)))))
		testkit.Must(admin.Of(c.service.Store).Import(t.Context(), saved))
		for _, entry := range testkit.Must(c.service.Sessions(t.Context(), sessions.Filter{})) {
			code, _, page := c.do("GET /sessions/" + entry.Session)
			if code != http.StatusOK || strings.Contains(page, `class="pill fits"`) {
				t.Errorf("%s: session %s has the status %d, or shows an unsealed fit", path, entry.Session, code)
			}
			reviews += strings.Count(page, `id="review"`)
		}
	}
	if reviews == 0 {
		t.Error("no page has a review")
	}
}
