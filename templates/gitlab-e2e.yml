guard-e2e:
  extends: .guard
  script:
    - guard e2e
