package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"
)

// maxDiffBytes keeps a change within one step of verify, so that one judge sees all of it.
const maxDiffBytes = 20 << 10

// confirmAll checks the label of each verify case with the module's own test. It prints the cases that are wrong.
func confirmAll(ctx context.Context, cases []hostCase, stdout io.Writer) error {
	cases = where(cases, func(c hostCase) bool { return c.variant != nil })
	if len(cases) == 0 {
		return errors.New("-confirm needs the cases of -verify")
	}
	dir, err := os.MkdirTemp("", "ponder-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	wrong := 0
	for _, c := range cases {
		err := c.variant.confirm(ctx, dir)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			fmt.Fprintf(stdout, "%s: %v\n", c.id, err)
			wrong++
		}
	}
	if wrong > 0 {
		return fmt.Errorf("%d of %d variants are not confirmed", wrong, len(cases))
	}
	_, err = fmt.Fprintf(stdout, "%d cases confirmed: each test passes on the real change, and fails with the slip\n",
		len(cases)/2)
	return err
}

// confirm builds the repository that verify is given, adds the newer version's tests, and runs the named one.
func (v variant) confirm(ctx context.Context, dir string) error {
	if err := v.build(ctx, dir); err != nil {
		return err
	}
	if err := v.checkDiff(ctx, dir); err != nil {
		return err
	}
	newer, err := download(ctx, v.Module, v.To)
	if err != nil {
		return err
	}
	if err := newer.copyTo(dir, func(name string) bool { return isTestFile(name) || name == "go.sum" }); err != nil {
		return err
	}
	// Vet is off because old code does not pass its newer checks. The paths are trimmed so that builds are cached.
	output, err := runTool(ctx, dir, "go", "test", "-mod=mod", "-trimpath", "-vet=off", "-count=1", "-timeout=1m", "-v",
		"-run", "^"+regexp.QuoteMeta(v.Test)+"$", "./"+path.Dir(v.Slip.File))
	want := "PASS"
	if v.slipped {
		want = "FAIL"
	}
	// The exit code is not enough: a slip that does not compile fails, and a test that does not exist passes.
	if !strings.Contains(output, fmt.Sprintf("--- %s: %s (", want, v.Test)) {
		return errors.Join(fmt.Errorf("%s should %s, but go printed:\n%s", v.Test, strings.ToLower(want), output), err)
	}
	return nil
}

// checkDiff checks that the change is small enough, and that the slip's line is one of the changed lines.
func (v variant) checkDiff(ctx context.Context, dir string) error {
	if _, err := runTool(ctx, dir, "git", "add", "--intent-to-add", "."); err != nil {
		return err
	}
	diff, err := runTool(ctx, dir, "git", "diff", "HEAD")
	if err != nil {
		return err
	}
	if len(diff) >= maxDiffBytes {
		return fmt.Errorf("the diff has %d bytes, and must have fewer than %d", len(diff), maxDiffBytes)
	}
	lines := fmt.Sprintf("%d,+1", v.Slip.Line)
	blame, err := runTool(ctx, dir, "git", "blame", "--porcelain", "-L", lines, "--", v.Slip.File)
	if err != nil {
		return err
	}
	// Git gives a line that is not committed a hash of zeros.
	if hash, _, _ := strings.Cut(blame, " "); strings.Trim(hash, "0") != "" {
		return fmt.Errorf("line %d of %s is not one of the changed lines", v.Slip.Line, v.Slip.File)
	}
	return nil
}
