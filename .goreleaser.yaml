version: 2
project_name: landrail

before:
  hooks:
    - go run ./tools/manual -dist build
    - sh -c 'gzip -9nf build/man/*.1'

builds:
  - main: ./cmd/landrail
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/landrail/landrail/internal/ui/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - LICENSE
      - README.md
      - SECURITY.md
      - docs
      - packaging/landrail-worker.service
      - {src: build/man/*.gz, dst: man, strip_parent: true}
      - {src: build/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The landrail authors
    description: Hands a coding task to agent CLIs in a sandbox, and lands only what you accept
    license: MIT
    section: devel
    dependencies: ["git (>= 1:2.38)"]
    suggests: [bubblewrap]
    contents:
      - {src: packaging/apparmor-profile, dst: /usr/share/landrail/apparmor-profile, file_info: &readable {mode: 0o644}}
      - {src: build/man/*.gz, dst: /usr/share/man/man1/, file_info: *readable}
      - {src: build/completions/landrail.bash, dst: /usr/share/bash-completion/completions/landrail, file_info: *readable}
      - {src: build/completions/landrail.zsh, dst: /usr/share/zsh/vendor-completions/_landrail, file_info: *readable}
      - {src: build/completions/landrail.fish, dst: /usr/share/fish/vendor_completions.d/landrail.fish, file_info: *readable}
      - {src: packaging/landrail-worker.service, dst: /usr/lib/systemd/user/landrail-worker.service, file_info: *readable}
      - {src: LICENSE, dst: /usr/share/doc/landrail/copyright, file_info: *readable}
      - {src: "*.md", dst: /usr/share/doc/landrail/, file_info: *readable}
      - {src: docs, dst: /usr/share/doc/landrail/docs, file_info: *readable}
    scripts:
      postinstall: packaging/postinst
      postremove: packaging/postrm

snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"

changelog:
  disable: true

release:
  disable: true # the module is not published
