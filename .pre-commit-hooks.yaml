- id: guard
  name: guard
  description: Stop a commit that makes the tests check less.
  entry: guard --staged
  language: golang
  pass_filenames: false
  # pre-commit leaves deleted files out of its list, and would skip a commit that only deletes.
  always_run: true
  stages: [pre-commit]
