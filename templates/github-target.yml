name: guard-target

# GitHub runs the default branch's copy of this file, so a pull request cannot edit it.
# Plain guard reads the change as data. Never check the change out here, or add guard verify.
on:
  pull_request_target:
    types: [opened, synchronize, reopened, labeled, unlabeled, edited]
  merge_group:

permissions:
  contents: read
  issues: read
  pull-requests: read

jobs:
  guard-target:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: guard-target-${{ github.event.pull_request.number || github.ref }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    steps:
      - uses: actions/checkout@v7
      - uses: testguard/testguard@main
