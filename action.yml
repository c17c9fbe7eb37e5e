name: guard
description: Stop a change that makes the tests check less, until a person approves it.
inputs:
  args:
    description: Arguments for guard, separated by spaces, such as "verify" or "--format sarif --output guard.sarif".
    default: ""
  token:
    description: Reads the pull request, and who added the approval label. Only --comment needs it to write.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Find guard
      id: source
      shell: bash
      run: |
        # An action comes without its history, so its files stand for its commit.
        list() { find . -name .git -prune -o -name testdata -prune -o -type f -print0 | LC_ALL=C sort -z; }
        id=$(cd "$GITHUB_ACTION_PATH" && { list && list | xargs -0 git hash-object --no-filters; } | git hash-object --stdin)
        . "$GITHUB_ACTION_PATH/templates/install/key.sh"
        tests=false
        case " ${GUARD_ARGS//[[:space:]]/ } " in *" verify "* | *" e2e "* | *" test "* | *" tcr "* | *" hook "* | *" accept "*) tests=true ;; esac
        # From 1.21, the go tool fetches any newer Go that it needs.
        go=$(command -v go || true)
        usable=$(GOTOOLCHAIN=local go -C / env GOTOOLCHAIN 2>/dev/null || true)
        printf '%s\n' "version=$version" "key=$key" "tests=$tests" "go=$go" "usable=$usable" >>"$GITHUB_OUTPUT"
      env:
        GUARD_ARGS: ${{ inputs.args }}
    - uses: actions/cache/restore@v5
      id: cache
      with:
        path: ${{ runner.temp }}/guard/bin
        key: ${{ steps.source.outputs.key }}
    - uses: actions/setup-go@v6
      if: steps.source.outputs.usable == '' && steps.cache.outputs.cache-hit != 'true' || steps.source.outputs.go == '' && steps.source.outputs.tests == 'true'
      with:
        go-version: stable
        cache: false
    - name: Build guard
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        work=$RUNNER_TEMP/guard bin=$RUNNER_TEMP/guard/bin source=$GITHUB_ACTION_PATH
        mkdir -p "$work"
        . "$GITHUB_ACTION_PATH/templates/install/build.sh"
        # Later steps get the job's own Go back.
        [ "$(command -v go)" = "${own:-$(command -v go)}" ] || dirname "$own" >>"$GITHUB_PATH"
      env:
        version: ${{ steps.source.outputs.version }}
        own: ${{ steps.source.outputs.go }}
    # A job that runs the change's code never saves the guard that will judge it.
    - uses: actions/cache/save@v5
      if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.tests != 'true'
      with:
        path: ${{ runner.temp }}/guard/bin
        key: ${{ steps.source.outputs.key }}
    - name: Run guard
      shell: bash
      run: |
        read -ra args <<<"$GUARD_ARGS"
        "$RUNNER_TEMP/guard/bin/guard" "${args[@]}"
      env:
        GUARD_ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
