# Guard reads only the syntax of the Go that built it, so the project's newest Go is part of the key.
version=$({ git grep -hoE '^(go +|toolchain +go)1\.[0-9]+(\.[0-9]+|rc[0-9]+)?' -- go.work go.mod '*/go.mod' ':!*testdata/*' ':!*vendor/*' || true; } |
  sed -E 's/^[a-z ]*//; s/^1\.[0-9]+$/&.0/' | sort -t. -k2,2n -k3,3n | tail -n 1)
key=guard-$id-go$version-$(uname -sm | tr ' ' -)
