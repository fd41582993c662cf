name: Lacuna
description: Fail a job whose run left something out, with annotations and a job summary.
branding:
  icon: check-square
  color: purple

inputs:
  files:
    description: The run's records, transcripts or reports, a path or glob on each line. With none, reports are sought in the usual places.
  repo:
    description: The checkout whose test files, .lacuna.yaml and recorded steps the run is held to. With "", only the files are judged.
    default: "."
  base:
    description: The commit that `when` counts changes from. By default, the branch's base.
  install-only:
    description: With true, put lacuna on PATH for `lacuna run` in later steps, and check nothing.
    default: "false"
  baseline:
    description: A folder of the pipeline's earlier runs, to hold this one to.
  waive:
    description: Gaps to excuse, a FINGERPRINT=REASON on each line.
  sarif:
    description: Where to write a SARIF report.
  junit:
    description: Where to write a JUnit report.
  fail-on-gaps:
    description: With false, a run that is not complete passes the step. One that could not be judged still fails it.
    default: "true"
  fail-on-failed:
    description: With true, a stage or test that ran and failed fails the step too.
    default: "false"

outputs:
  status:
    description: complete, incomplete, waiting or error.
    value: ${{ steps.check.outputs.status }}
  verdict:
    description: The path of the JSON verdict. Empty if the input was refused.
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    # hashFiles sees only the workspace, which the action is outside of.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find . -type f -not -path './.git/*' | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=lacuna-$RUNNER_OS-$RUNNER_ARCH-$hash" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/lacuna-bin
        key: ${{ steps.source.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/deploy/action/build.sh" "$RUNNER_TEMP/lacuna-bin"
    # Saved now, because a job that this action fails would not save it at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/lacuna-bin
        key: ${{ steps.source.outputs.key }}
    - if: inputs.install-only == 'true'
      shell: bash
      run: echo "$RUNNER_TEMP/lacuna-bin" >> "$GITHUB_PATH"
    - id: check
      if: inputs.install-only != 'true'
      shell: bash
      env:
        INPUT_FILES: ${{ inputs.files }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_WAIVE: ${{ inputs.waive }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_FAIL_ON_GAPS: ${{ inputs.fail-on-gaps }}
        INPUT_FAIL_ON_FAILED: ${{ inputs.fail-on-failed }}
      run: LACUNA="$RUNNER_TEMP/lacuna-bin/lacuna" bash "$GITHUB_ACTION_PATH/deploy/action/check.sh"
