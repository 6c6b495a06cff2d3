# Copy this file to .github/workflows/, and replace OWNER and COMMIT. docs/ci.md lists the inputs.
on:
  pull_request:
    types: [opened, reopened, synchronize, labeled]
permissions: { contents: read }
jobs:
  decisions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: OWNER/ponder@COMMIT
        with: { exec: true } # This runs the clauses' checks.
