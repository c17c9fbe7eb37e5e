.guard:
  # GitLab creates no pipeline whose only jobs are in .pre and .post. If no other
  # job runs for merge requests, name another stage here.
  stage: .post
  needs: []
  image: golang:1.26
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  retry:
    max: 2
    exit_codes: 75
  before_script:
    - |
      source=$(mktemp -d)
      git -C "$source" init -q
      git -C "$source" fetch -q --depth=1 https://github.com/testguard/testguard main || exit 75
      git -C "$source" checkout -q FETCH_HEAD
      GOFLAGS='' GOWORK=off GOBIN="$source/bin" go install -C "$source" ./cmd/guard
      export PATH="$source/bin:$PATH"

guard:
  extends: .guard
  script:
    - guard --format gitlab --output gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
