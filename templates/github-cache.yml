name: guard-cache

# A pull request can read only its own caches and its target's, so guard is built here for all of them.
on:
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  guard-cache:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: guard-cache-${{ github.ref }}
    steps:
      - uses: actions/checkout@v7
      - uses: testguard/testguard@main
        with:
          args: --version
