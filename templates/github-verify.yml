  # This job runs the change's code, so it has no write rights and no secrets.
  guard-verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: testguard/testguard@main
        with:
          args: verify
