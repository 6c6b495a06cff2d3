# Checks a pull request against each decision record that it adds or changes.
#
# Copy this file to .github/workflows/, and set these in the repository's settings:
#   PONDER_REPOSITORY  variable  OWNER/NAME of a repository with Ponder's source, which this job can read
#   PONDER_REF         variable  the commit of it to build
#   PONDER_MODEL       variable  the model, as for --model
#   ANTHROPIC_API_KEY  secret    for another provider, change its name here and below
#
# The diff is sent to the model's provider. No code of the pull request is run.
name: Verify decisions

on:
  pull_request:
    paths:
      - docs/decisions/**.md

permissions:
  contents: read

concurrency:
  group: verify-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  verify:
    # A pull request from a fork is given no secrets, so it could not call the model.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Check the settings
        if: vars.PONDER_REPOSITORY == '' || vars.PONDER_REF == '' || vars.PONDER_MODEL == ''
        run: |
          echo "::error::Set the variables PONDER_REPOSITORY, PONDER_REF and PONDER_MODEL."
          exit 1

      - name: Check out the pull request
        uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: project
          fetch-depth: 0 # The comparison needs the commit at which the branch began.
          persist-credentials: false

      # This is beside the project, so that it is no part of the change.
      - name: Check out Ponder
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.PONDER_REPOSITORY }}
          ref: ${{ vars.PONDER_REF }}
          path: ponder
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: ponder/go.mod
          cache-dependency-path: ponder/go.sum

      - name: Build Ponder
        working-directory: ponder
        run: |
          go build -o "$RUNNER_TEMP/bin/ponder" ./cmd/ponder
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # Values reach the script as variables, never as part of its text.
      - name: Verify each record
        working-directory: project
        shell: bash
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          PONDER_MODEL: ${{ vars.PONDER_MODEL }}
          PONDER_DATA_DIR: ${{ runner.temp }}/ponder-data
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          # A record is named NNNN-slug.md, which leaves out an index or a template. Deleted records are skipped.
          git diff -z --name-only --diff-filter=d "$BASE...HEAD" -- \
            ':(glob)docs/decisions/**/[0-9]*.md' > "$RUNNER_TEMP/records"
          mapfile -d '' records < "$RUNNER_TEMP/records"

          # The output quotes the pull request, so the runner must not take any of it for a command.
          token=$(openssl rand -hex 16)
          echo "::stop-commands::$token"
          result=0
          for record in "${records[@]}"; do
            status=0
            ponder verify "$record" --base "$BASE" < /dev/null > "$RUNNER_TEMP/report" || status=$?
            case $status in
              0) verdict="The change fits" ;;
              5) verdict="The change does not fit" ;;
              *) verdict="Exit status $status (see the log): could not verify" ;;
            esac
            {
              printf "## %s \`%s\`\n\n" "$verdict" "${record//[\`[:cntrl:]]/?}"
              cat "$RUNNER_TEMP/report"
              echo
            } | tee -a "$GITHUB_STEP_SUMMARY"
            if [ "$status" -ne 0 ]; then
              result=$status
            fi
          done
          echo "::$token::"

          if [ "${#records[@]}" -eq 0 ]; then
            echo "This pull request adds or changes no decision record." >> "$GITHUB_STEP_SUMMARY"
          fi
          exit "$result"
