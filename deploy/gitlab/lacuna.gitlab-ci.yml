# Fails a pipeline that left something out. docs/ci.md says how to include it.

# Builds Lacuna once, for every later job.
lacuna-install:
  stage: .pre
  image: golang:1.26
  inherit: {default: [tags]}
  variables: {CGO_ENABLED: "0", GOTOOLCHAIN: auto}
  script:
    - GOBIN="$CI_PROJECT_DIR/.lacuna/bin" go install "github.com/lacuna-critic/lacuna/cmd/lacuna@${LACUNA_VERSION:-main}"
    - echo '*' > .lacuna/.gitignore
  artifacts: {paths: [.lacuna/], expire_in: 1 day}

# A job that extends this can call `lacuna run`, and hands its steps and reports on to the check.
.lacuna:
  before_script:
    - export PATH="$CI_PROJECT_DIR/.lacuna/bin:$PATH"
  artifacts:
    when: always
    paths:
      - .lacuna/job-$CI_JOB_ID.jsonl
      - reports/
      - "**/target/*-reports/TEST-*.xml"
      - "**/build/test-results/"
      - "**/target/nextest/*/*.xml"

lacuna:
  stage: .post
  image: golang:1.26
  inherit: {default: [tags]}
  # `when` in .lacuna.yaml needs the history to see what changed.
  variables: {GIT_DEPTH: "0"}
  script:
    - .lacuna/bin/lacuna check --repo . --report junit=lacuna.xml
  artifacts: {when: always, reports: {junit: lacuna.xml}}
