# Builds a draft release for each tag that starts with v. docs/CONTRIBUTING.md lists the optional settings.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Go and GoReleaser both read the tags.
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # A release must not trust what other workflows have cached.

      - run: go test -timeout 20m ./...

      - uses: docker/login-action@v3
        if: vars.PONDER_IMAGE != ''
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}

      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean --timeout 60m
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          PONDER_IMAGE: ${{ vars.PONDER_IMAGE || 'ponder' }}
