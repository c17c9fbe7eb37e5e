name: guard
description: Stop a change that makes the tests check less, until a person approves it.
inputs:
  args:
    description: Arguments for guard, separated by spaces, such as "verify" or "--format sarif --output guard.sarif".
    default: ""
  token:
    description: Reads who added the approval label. It needs no write rights.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build guard
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/guard/" ./cmd/guard
      env:
        CGO_ENABLED: "0"
        GOFLAGS: ""
        GOWORK: "off"
    - name: Run guard
      shell: bash
      run: |
        read -ra args <<<"$GUARD_ARGS"
        "$RUNNER_TEMP/guard/guard" "${args[@]}"
      env:
        GUARD_ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
