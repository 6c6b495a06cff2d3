#!/usr/bin/env bash
# Writes the shell completions and the man pages into a folder. Run it from the repository's root.
set -euo pipefail

mkdir -p "${1:?name a folder}/completions" "$1/man"
folder=$(cd "$1" && pwd)

for shell in bash zsh fish; do
  go run ./cmd/ponder completion "$shell" > "$folder/completions/ponder.$shell"
done
go run ./cmd/ponder completion powershell > "$folder/completions/ponder.ps1"

# A test writes the man pages, so that their generator is no part of the program.
go test ./cmd/ponder -count 1 -run TestEveryCommandHasAManPage -man-pages "$folder/man"
gzip --force --no-name "$folder"/man/*.1
