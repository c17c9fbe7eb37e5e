# This job runs the change's code. Give it no variable that can write anywhere.
guard-verify:
  extends: .guard
  script:
    - guard verify
