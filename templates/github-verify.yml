  # This job runs the change's code, so it has no write rights and saves no cache.
  guard-verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: guard-verify-${{ github.event.pull_request.number || github.ref }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: testguard/testguard@main
        with:
          args: verify
        env:
          GOTOOLCHAIN: auto
