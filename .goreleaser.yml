# goreleaser release --snapshot --clean builds the archives in dist/ and publishes nothing.
version: 2
project_name: testguard

builds:
  - &static
    id: guard
    main: ./cmd/guard
    binary: guard
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w] # The go tool stamps the version, from the tag.
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *static
    id: testcount
    main: ./cmd/testcount
    binary: testcount

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
