name: guard

on:
  pull_request:
    # A label or a new base branch changes the verdict too.
    types: [opened, synchronize, reopened, labeled, unlabeled, edited]
  merge_group:

permissions:
  contents: read
  issues: read
  pull-requests: read

jobs:
  # Give this job no "if": a skipped job satisfies a required check.
  guard:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - uses: testguard/testguard@main
