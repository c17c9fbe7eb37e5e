# This file is kept in another project, so a merge request cannot edit the jobs above.
# The project's own pipeline runs as a child, from which nothing can override them.
project:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: on_success
  trigger:
    include:
      - project: $CI_PROJECT_PATH
        ref: $CI_COMMIT_SHA
        file: .gitlab-ci.yml
    strategy: depend
