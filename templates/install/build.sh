(
  # A Go cache inside the checkout could have come with the change.
  for name in GOPATH GOMODCACHE GOCACHE; do
    case $(printenv "$name" || true) in "$PWD"/*) export "$name=$work/$name" ;; esac
  done
  unset GOROOT GOOS GOARCH
  export GOTOOLCHAIN=auto GOFLAGS=-buildvcs=false GOWORK=off CGO_ENABLED=0
  # The go tool picks a Go that is new enough for the project, and that one picks again for guard.
  printf 'module project\n\ngo %s\n' "${version:-1.21.0}" >"$work/go.mod"
  root=$(go -C "$work" env GOROOT) || exit
  "$root/bin/go" -C "$source" build -trimpath -ldflags=-s -o "$bin/" ./cmd/guard
) || exit
