- name: Find guard
  id: source
  shell: bash
  run: |
    work=$RUNNER_TEMP/guard
    URL
    CONNECT
    FIND
    KEY
    printf '%s\n' "id=$id" "version=$version" "key=$key" "go=$(command -v go)" >>"$GITHUB_OUTPUT"
  TOKEN
- uses: actions/cache/restore@v5
  id: cache
  with:
    path: ${{ runner.temp }}/guard/bin
    key: ${{ steps.source.outputs.key }}
- uses: actions/setup-go@v6
  if: steps.source.outputs.go == ''
  with:
    go-version: stable
    cache: false
- name: Build guard
  if: steps.cache.outputs.cache-hit != 'true' || steps.source.outputs.id == ''
  shell: bash
  run: |
    work=$RUNNER_TEMP/guard bin=$RUNNER_TEMP/guard/bin
    FETCH
    BUILD
  env:
    id: ${{ steps.source.outputs.id }}
    version: ${{ steps.source.outputs.version }}
    TOKEN_VARIABLE
SAVE
- name: Run guard
  shell: bash
  RUN
