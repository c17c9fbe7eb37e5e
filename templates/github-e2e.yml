name: guard-e2e

# Labels and titles mean nothing to these tests, so they have a workflow that such edits do not start.
on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  # This job runs the change's code, so it has no write rights and saves no cache.
  guard-e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: guard-e2e-${{ github.event.pull_request.number || github.ref }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: testguard/testguard@main
        with:
          args: e2e
        env:
          GOTOOLCHAIN: auto
