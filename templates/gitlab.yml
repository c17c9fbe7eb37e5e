.guard:
  # GitLab creates no pipeline whose only jobs are in .pre and .post. If no other
  # job runs for merge requests, name another stage here.
  stage: .post
  needs: []
  image: golang:1.26
  inherit:
    default: [tags]
  variables:
    GOTOOLCHAIN: auto # follow go.mod when it asks for a newer Go than the image's
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  retry:
    max: 2
    exit_codes: 75
  cache:
    key: guard
    paths: [.guard-cache]
    policy: pull
  before_script:
    - |
      export GUARD_SOURCE=https://github.com/testguard/testguard GUARD_REV=main
      url=$GUARD_SOURCE
      work=$(mktemp -d)
      case $url in "$CI_SERVER_URL"/*) export GUARD_SOURCE_TOKEN="${GUARD_SOURCE_TOKEN:-$CI_JOB_TOKEN}" ;; esac
      git init -q "$work/source"
      git -C "$work/source" remote add origin "$url"
      git -C "$work/source" config credential.helper '!f() { echo username=gitlab-ci-token; echo "password=$GUARD_SOURCE_TOKEN"; }; f'
      [ -z "$CI_SERVER_TLS_CA_FILE" ] || git -C "$work/source" config "http.$CI_SERVER_URL.sslCAInfo" "$CI_SERVER_TLS_CA_FILE"
      id=$GUARD_REV
      if ! echo "$id" | grep -Eqx '[0-9a-f]{40}'; then
        refs=$(git -C "$work/source" ls-remote origin "$id") || { echo "Cannot reach guard's source, $url: see guard doctor." >&2; exit 75; }
        id=$(echo "$refs" | awk -v rev="$id" '$2 == rev || $2 == "refs/heads/" rev || $2 == "refs/tags/" rev { id = $1 } END { print id }')
        [ -n "$id" ] || { echo "Guard's source, $url, has no branch or tag $GUARD_REV." >&2; exit 2; }
      fi
      # Guard reads only the syntax of the Go that built it, so the project's newest Go is part of the key.
      version=$({ git grep -hoE '^(go +|toolchain +go)1\.[0-9]+(\.[0-9]+|rc[0-9]+)?' -- go.work go.mod '*/go.mod' ':!*testdata/*' ':!*vendor/*' || true; } |
        sed -E 's/^[a-z ]*//; s/^1\.[0-9]+$/&.0/' | sort -t. -k2,2n -k3,3n | tail -n 1)
      key=guard-$id-go$version-$(uname -sm | tr ' ' -)
      # GitLab unpacks the cache into the checkout, where a change could have put a guard of its own.
      committed=$(git ls-files .guard-cache) || exit
      bin=$PWD/.guard-cache/$key
      if [ -n "$committed" ] || [ ! -x "$bin/guard" ]; then
        rm -rf .guard-cache
        mkdir .guard-cache
        echo '*' >.guard-cache/.gitignore
        [ -n "$id" ] || bin=$work/bin
        source=$work/source
        git -C "$source" fetch -q --depth=1 origin "$id" || exit 75
        git -C "$source" checkout -q FETCH_HEAD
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
      fi
      export PATH="$bin:$PATH"

guard:
  extends: .guard
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The Code Quality widget compares with a report from the default branch.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Only this job writes the cache, since it runs none of the change's code.
  cache:
    policy: pull-push
    when: always
  script:
    - guard --format gitlab --output gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
