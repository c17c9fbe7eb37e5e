name: guard

on:
  pull_request:
    # A label or a new base branch changes the verdict too.
    types: [opened, synchronize, reopened, labeled, unlabeled, edited]
  merge_group:

permissions:
  checks: read
  contents: read
  issues: read
  pull-requests: read

jobs:
  # Give this job no "if": a skipped job satisfies a required check.
  guard:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # Only a push cancels a run. One cancelled on the same commit could leave the check red.
    concurrency:
      group: guard-${{ github.event.pull_request.number || github.ref }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    steps:
      - uses: actions/checkout@v7
      - uses: testguard/testguard@main
