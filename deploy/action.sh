#!/usr/bin/env bash
# Does one step of the GitHub action in action.yml: prepare, build or verify. It needs git, jq, curl and Go.
#
# The runner reads commands from this script's output, and a pull request chooses much of the text here. So such text
# is printed only by annotate, which escapes it, or by as_text.
set -euo pipefail
exec 2>&1 # The runner does not keep the order of two streams.

# escape prints a text as the message of a workflow command.
escape() {
  local text=${1//'%'/%25}
  text=${text//$'\r'/%0D}
  printf '%s' "${text//$'\n'/%0A}"
}

escape_property() {
  local text
  text=$(escape "$1")
  text=${text//:/%3A}
  printf '%s' "${text//,/%2C}"
}

# annotate LEVEL TITLE MESSAGE [FILE [LINE]] makes an annotation.
annotate() {
  local properties
  properties="title=$(escape_property "$2")"
  if [ -n "${4:-}" ]; then
    properties+=",file=$(escape_property "$4")${5:+,line=$5}"
  fi
  printf '::%s %s::%s\n' "$1" "$properties" "$(escape "$3")"
}

# as_text runs a command while the runner ignores workflow commands. The command is not told the word that ends that.
as_text() {
  local resume status=0
  resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$resume"
  "$@" || status=$?
  printf '\n::%s::\n' "$resume"
  return "$status"
}

# fail ends a job that could not be done. The reason goes into the summary, so it must not quote the pull request.
fail() {
  annotate error "Ponder could not verify" "$1"
  printf '# Verification\n\n> **Not verified.** %s\n' "$1" >> "$GITHUB_STEP_SUMMARY"
  exit 1
}

need() {
  local program
  for program in "$@"; do
    command -v "$program" > /dev/null || fail "The runner has no $program. Install it in an earlier step."
  done
}

# event prints a value of the event that started the job, or nothing if it has none.
event() {
  jq -r "$1 // empty" "$GITHUB_EVENT_PATH"
}

# deepen fetches the history that a shallow clone lacks.
deepen() {
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    as_text git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" ||
      fail "The clone is shallow, and cannot be deepened. Give actions/checkout fetch-depth: 0."
  fi
}

# accepts_edits succeeds only in the run that a maintainer has started by setting the label. That event names the
# commit which they accepted. A later push starts a run of its own, in which the label counts for nothing.
accepts_edits() {
  local name url permission
  name=$INPUT_ACCEPT_LABEL
  if [ -z "$name" ]; then
    return 1
  fi
  if [ "$(event .action)" != labeled ] || [ "$(event .label.name)" != "$name" ]; then
    if jq -e --arg name "$name" 'any(.pull_request.labels[]?; .name == $name)' "$GITHUB_EVENT_PATH" > /dev/null; then
      annotate notice Ponder "The label $name counts only in the run that it starts. Remove it, and set it again."
    fi
    return 1
  fi
  # People who may only triage can set a label too.
  url="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/collaborators/$(event '(.sender.login | @uri)')/permission"
  permission=$(curl --silent --fail --max-time 30 --header @- "$url" <<< "Authorization: Bearer $INPUT_TOKEN" |
    jq -r .permission 2> /dev/null) || fail "GitHub did not say whether the person who set the label may write here."
  if [ "$permission" != admin ] && [ "$permission" != write ]; then
    annotate warning Ponder "The label $name is ignored, since the person who set it may not write to this repository."
    return 1
  fi
}

prepare() {
  local head base
  need git jq curl
  case $GITHUB_EVENT_NAME in
    pull_request | pull_request_target) ;;
    *) fail "This is not a pull request. Run the action on the event pull_request." ;;
  esac
  head=$(event .pull_request.head.sha)
  base=$(event .pull_request.base.sha)
  [[ $head =~ ^[0-9a-f]{40,64}$ && $base =~ ^[0-9a-f]{40,64}$ ]] || fail "The event names no head or no base."
  git rev-parse --verify --quiet HEAD &> /dev/null || fail "There is no repository here. Run actions/checkout first."
  deepen

  if [ "$(git rev-parse HEAD)" = "$head" ]; then
    git cat-file -e "$base" 2> /dev/null || as_text git fetch --quiet --no-tags origin "$base" ||
      fail "The base cannot be fetched. Give actions/checkout fetch-depth: 0."
  elif [ "$(git rev-parse --verify --quiet HEAD^2)" = "$head" ]; then
    base=$(git rev-parse HEAD^1) # This is GitHub's trial merge, whose base may be newer than the event's.
  else
    # On pull_request_target the base branch is checked out by default. It has no change, and so would always pass.
    fail "The checkout is not of this pull request's commit. Give actions/checkout the ref $head."
  fi
  echo "base=$base" >> "$GITHUB_OUTPUT"
  if accepts_edits; then
    echo "accept-edits=true" >> "$GITHUB_OUTPUT"
  fi
}

# build uses the runner's Go, which fetches the version that Ponder needs. The project's checks keep their own version.
build() {
  local program
  need go
  program=$(mktemp -d "$RUNNER_TEMP/ponder.XXXXXX")/ponder
  as_text env -u GOOS -u GOARCH GOTOOLCHAIN=auto GOWORK=off \
    go build -C "$GITHUB_ACTION_PATH" -mod=readonly -buildvcs=false -o "$program" ./cmd/ponder ||
    fail "Ponder could not be built. The log says why."
  echo "program=$program" >> "$GITHUB_OUTPUT"
}

# refuse_secrets_on_a_fork ends the job if a fork's code could reach a secret. To unset a variable would not be enough,
# since a process can read the environment of its parents.
refuse_secrets_on_a_fork() {
  local name
  if [ "$(event .pull_request.head.repo.full_name)" = "$GITHUB_REPOSITORY" ]; then
    return
  fi
  if [ "$GITHUB_EVENT_NAME" != pull_request ]; then
    fail "A fork's checks never run on $GITHUB_EVENT_NAME, whose job can reach secrets. Use the event pull_request."
  fi
  for name in $(compgen -e); do
    if [[ $name =~ (^|_)(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|CREDS)(_|$) && -n ${!name} ]]; then
      fail "A fork's checks never run beside a secret, and $name may hold one. Take it out of this job."
    fi
  done
}

# use_key puts the key where the model's provider looks for it.
use_key() {
  case $INPUT_MODEL in
    anthropic/?*) export ANTHROPIC_API_KEY=$INPUT_API_KEY ;;
    openai/?*) export OPENAI_API_KEY=$INPUT_API_KEY ;;
    gemini/?*) export GEMINI_API_KEY=$INPUT_API_KEY ;;
    ollama/?*) export OLLAMA_API_KEY=$INPUT_API_KEY ;;
    *) fail "With api-key, model must begin with anthropic/, openai/, gemini/ or ollama/." ;;
  esac
}

# run_ponder FOLDER FLAG… verifies with an empty log. A check inherits neither the key nor the runner's command files.
run_ponder() {
  env -u INPUT_API_KEY -u GITHUB_ENV -u GITHUB_PATH -u GITHUB_OUTPUT -u GITHUB_STATE -u GITHUB_STEP_SUMMARY \
    "$VERIFY_PROGRAM" verify --json --data-dir "$1/data" --base "$VERIFY_BASE" "${@:2}" < /dev/null > "$1/status.json"
}

# first_changed_line prints the first line of a file that the pull request changes, or nothing.
first_changed_line() {
  git --literal-pathspecs diff --no-ext-diff --no-color --unified=0 "$VERIFY_BASE...HEAD" -- "$1" 2> /dev/null |
    awk '/^@@ / && !seen++ { line = $3 + 0; print (line > 0 ? line : 1) }'
}

# annotate_result annotates each clause that is not met, each weakened clause or test, and each unread file.
annotate_result() {
  local level title message file line
  jq -j '
    .result // empty | . as $result | (.judge != "none") as $judged
    | (
      (.clauses[]? | select(.verdict != "met") | [
        (if .verdict == "broken" or .check or $judged then "error" else "warning" end),
        "\(.id) is \(if .verdict == "broken" then "broken" else "unproven" end)",
        ([.text, .reason, .run.output] | map(values) | join("\n")),
        .path // .from.path // .from.record,
        (if .quotes[0].removed then null else .line end)
      ]),
      (.edits[]? | select(.kind != "added") | [
        (if $result.edits_accepted_via then "notice" else "error" end),
        "\(.id) was \(.kind)", "It was: \(.was.text)", .record, null
      ]),
      (.test_edits[]? | select(.sound | not) | ["warning", "A test may be weaker", .text, .path, .line]),
      (.unread[]? | ["warning", "A file was not read", "The reason is \(.reason).", .path, null])
    )
    | .[] | (. // "" | tostring | explode | map(select(. != 0)) | implode) + "\u0000"
  ' "$1" | while IFS= read -rd '' level; do
    IFS= read -rd '' title
    IFS= read -rd '' message
    IFS= read -rd '' file
    IFS= read -rd '' line
    if [ -n "$file" ] && [ -z "$line" ]; then
      line=$(first_changed_line "$file") || line=
    fi
    annotate "$level" "$title" "$message" "$file" "$line"
  done
}

# advise says what only the workflow or a maintainer can do about a result that blocks.
advise() {
  if [ "$INPUT_EXEC" = false ] && jq -e 'any(.result.clauses[]?; .check)' "$1" > /dev/null; then
    echo "A clause has a check, and this job runs none. To run them, give the action exec: true."
  fi
  if jq -e '.result | (any(.edits[]?; .kind != "added") and (.edits_accepted_via | not))
    or any(.test_edits[]?; .sound | not)' "$1" > /dev/null; then
    echo "A maintainer can accept the edits to clauses and tests, with the label that accept-label names."
  fi
}

verify() {
  local flags=() folder advice status=0
  case $INPUT_EXEC in
    true)
      refuse_secrets_on_a_fork
      flags+=(--exec)
      ;;
    false) ;;
    *) fail "exec must be true or false." ;;
  esac
  if [ -n "$INPUT_API_KEY" ]; then
    use_key
    flags+=(--model "$INPUT_MODEL")
  else
    flags+=(--no-model)
    if [ -n "$INPUT_MODEL" ]; then
      annotate warning Ponder "No model judges this change, since api-key is empty. A fork is given no secrets."
    fi
  fi
  if [ "$VERIFY_ACCEPT_EDITS" = true ]; then
    flags+=(--accept-edits)
  fi

  folder=$(mktemp -d "$RUNNER_TEMP/ponder.XXXXXX")
  as_text run_ponder "$folder" "${flags[@]}" || status=$?
  if [ "$status" -ne 0 ] && [ "$status" -ne 5 ]; then
    fail "Ponder ended with exit code $status. The log says why."
  fi
  jq -er 'select(.status == "completed" or .status == "idle") | .report' "$folder/status.json" \
    > "$folder/report.md" 2> /dev/null || fail "Ponder gave no report."

  as_text cat "$folder/report.md"
  head -c 1000000 "$folder/report.md" >> "$GITHUB_STEP_SUMMARY" # GitHub drops a summary of over 1 MiB.
  annotate_result "$folder/status.json"
  if [ "$status" -ne 0 ]; then
    advice=$(advise "$folder/status.json")
    printf '\n%s\n' "$advice" >> "$GITHUB_STEP_SUMMARY"
    annotate error Ponder "The change is broken, or not proven. The summary has the report.${advice:+ $advice}"
  fi
  exit "$status"
}

case ${1:-} in
  prepare) prepare ;;
  build) build ;;
  verify) verify ;;
  *)
    echo "usage: $0 prepare|build|verify"
    exit 2
    ;;
esac
