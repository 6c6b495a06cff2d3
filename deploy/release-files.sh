#!/usr/bin/env bash
# Writes the shell completions, the man pages and other projects' licences into a folder.
# Run it from the repository's root.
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

# The licences of the code that is linked into the program must go with it.
module='{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}'
{
  for system in linux darwin windows; do
    GOOS=$system go list -deps -f "$module" ./cmd/ponder
  done
  echo "go $(go env GOROOT)"
} | sort -u | while read -r name directory; do
  for file in "$directory"/{LICEN[CS]E,COPYING,NOTICE,[Ll]icen[cs]e}*; do
    if [ -f "$file" ]; then
      printf '\n===== %s: %s =====\n\n' "$name" "$(basename "$file")"
      cat "$file"
    fi
  done
done > "$folder/THIRD-PARTY-LICENSES"
