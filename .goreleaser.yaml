# docs/CONTRIBUTING.md says how to use this file.
version: 2
project_name: ponder

env:
  - PONDER_IMAGE={{ envOrDefault "PONDER_IMAGE" "ponder" }}

before:
  hooks:
    - deploy/release-files.sh .release

builds:
  - main: ./cmd/ponder
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # Go itself stamps the binary with the tag, which `ponder version` prints.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - { src: .release/THIRD-PARTY-LICENSES, dst: THIRD-PARTY-LICENSES }
      - README.md
      - CHANGELOG.md
      - docs
      - { src: .release/completions/*, dst: completions }
      - { src: .release/man/*, dst: man }

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb]
    description: A reasoning engine for developers and their coding agents
    maintainer: The Ponder maintainers
    license: MIT
    section: devel
    priority: optional
    recommends: [ca-certificates, git]
    contents:
      - { src: .release/completions/ponder.bash, dst: /usr/share/bash-completion/completions/ponder }
      - { src: .release/completions/ponder.zsh, dst: /usr/share/zsh/vendor-completions/_ponder }
      - { src: .release/completions/ponder.fish, dst: /usr/share/fish/vendor_completions.d/ponder.fish }
      - { src: .release/man/*, dst: /usr/share/man/man1/ }
      - { src: LICENSE, dst: /usr/share/doc/ponder/copyright }
      - { src: .release/THIRD-PARTY-LICENSES, dst: /usr/share/doc/ponder/THIRD-PARTY-LICENSES }

# PONDER_IMAGE is the image's name, with its registry. Without it the images are built and not pushed.
dockers:
  - &image
    goarch: amd64
    image_templates: ['{{ .Env.PONDER_IMAGE }}:{{ .Version }}-amd64']
    build_flag_templates: [--platform=linux/amd64]
    dockerfile: deploy/release.Dockerfile
    extra_files: [LICENSE, .release/THIRD-PARTY-LICENSES]
    use: buildx
    skip_push: '{{ eq .Env.PONDER_IMAGE "ponder" }}'
  - <<: *image
    goarch: arm64
    image_templates: ['{{ .Env.PONDER_IMAGE }}:{{ .Version }}-arm64']
    build_flag_templates: [--platform=linux/arm64]

docker_manifests:
  - name_template: '{{ .Env.PONDER_IMAGE }}:{{ .Version }}'
    image_templates:
      - '{{ .Env.PONDER_IMAGE }}:{{ .Version }}-amd64'
      - '{{ .Env.PONDER_IMAGE }}:{{ .Version }}-arm64'
    skip_push: '{{ eq .Env.PONDER_IMAGE "ponder" }}'

# A maintainer reads the draft, writes its notes and publishes it.
release:
  draft: true
  prerelease: auto
changelog:
  disable: true
