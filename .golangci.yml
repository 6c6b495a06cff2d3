version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, funlen, gocritic, lll, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    funlen: {lines: 75, statements: 50}
    lll: {line-length: 120, tab-width: 4}
    misspell: {locale: UK, ignore-rules: [center, color, colors, synthesizes, visualize, analyze, optimize, initialize, authorization, unauthorized, canceled, initialized, prioritized, humanize, signaled]}
    nolintlint: {require-explanation: true, require-specific: true}
    staticcheck:
      checks: [all, -ST1005, -QF1008]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [unparam, gocritic], text: "always receives|mapKey|argOrder|offBy1|appendAssign"}
      - {linters: [unparam], text: "decide - result"} # the method satisfies an interface
      # MCP has deprecated roots, but hosts still name the project through them.
      - {linters: [staticcheck], text: "SA1019: .*roots feature"}
      - {linters: [lll], source: '`json:"'} # Go cannot break a struct tag over lines
formatters:
  enable: [gofmt, gci]
  settings:
    gci: {sections: [standard, default, localmodule]}
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
