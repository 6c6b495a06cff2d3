package layers_test

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/ponder/ponder/internal/testkit"
)

var update = flag.Bool("update", false, "add what is newly exported to testdata/api.txt")

// Whatever is exported must keep working, so each export has to be listed in testdata/api.txt.
// The -update flag adds lines to that file, and never removes one.
func TestTheExportedAPIOnlyGrows(t *testing.T) {
	const file = "testdata/api.txt"
	promised := slices.Collect(strings.Lines(string(testkit.Must(os.ReadFile(file)))))
	exported := exportedAPI(t)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("removed or changed: %s", line)
		}
	}
	for _, line := range exported {
		if !slices.Contains(promised, line) && !*update {
			t.Errorf("newly exported; unexport it, or run this test with -update: %s", line)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, exported...))))
		testkit.Must(0, os.WriteFile(file, []byte(strings.Join(all, "")), 0o644))
	}
}

// exportedAPI has a line for each name, field and method that another module can use.
func exportedAPI(t *testing.T) (lines []string) {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes}
	for _, p := range testkit.Must(packages.Load(config, module+"...")) {
		if p.Name == "main" || strings.Contains(p.PkgPath, "/internal") {
			continue
		}
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		add := func(owner string, o types.Object, of types.Type) {
			if o.Exported() {
				shape := types.TypeString(unnamed(of), (*types.Package).Name)
				pkg := path.Join(strings.TrimPrefix(p.PkgPath+"/", module), ".")
				lines = append(lines, fmt.Sprintf("%s: %s%s %s\n", pkg, owner, o.Name(), shape))
			}
		}
		for _, name := range p.Types.Scope().Names() {
			o := p.Types.Scope().Lookup(name)
			named, _ := o.Type().(*types.Named)
			if _, isType := o.(*types.TypeName); !isType || named == nil || !o.Exported() {
				add("", o, o.Type())
				continue
			}
			if fields, isStruct := named.Underlying().(*types.Struct); isStruct {
				add("", o, types.NewStruct(nil, nil)) // it may gain fields
				for field := range fields.Fields() {
					add(name+".", field, field.Type())
				}
			} else {
				add("", o, named.Underlying())
			}
			for method := range named.Methods() {
				add(name+".", method, method.Type())
			}
		}
	}
	return lines
}

// unnamed drops the names of a function's parameters, which callers cannot depend on.
func unnamed(of types.Type) types.Type {
	f, ok := of.(*types.Signature)
	if !ok || f.TypeParams() != nil {
		return of
	}
	bare := func(tuple *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range tuple.Variables() {
			all = append(all, types.NewParam(0, nil, "", v.Type()))
		}
		return types.NewTuple(all...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(f.Params()), bare(f.Results()), f.Variadic())
}
