#!/usr/bin/env bash
# The GitHub Action's last step: one pass, written in every format asked for.
set -euo pipefail
# The bash of macOS has no globstar.
shopt -s globstar 2>/dev/null || true

out=$(mktemp -d "$RUNNER_TEMP/lacuna.XXXXXX")
args=(--format github --report "markdown=$out/summary.md" --report "json=$out/verdict.json")
[[ -z ${INPUT_REPO:-} ]] || args+=(--repo "$INPUT_REPO")
[[ -z ${INPUT_BASE:-} ]] || args+=(--base "$INPUT_BASE")
[[ -z ${INPUT_BASELINE:-} ]] || args+=(--baseline "$INPUT_BASELINE")
[[ -z ${INPUT_SARIF:-} ]] || args+=(--report "sarif=$INPUT_SARIF")
[[ -z ${INPUT_JUNIT:-} ]] || args+=(--report "junit=$INPUT_JUNIT")
[[ ${INPUT_FAIL_ON_FAILED:-} != [Tt][Rr][Uu][Ee] ]] || args+=(--fail-on-failed)
while IFS=$' \t\r' read -r waiver; do
  [[ -z $waiver ]] || args+=(--waive "$waiver")
done <<<"${INPUT_WAIVE:-}"

# A pattern that matches nothing stays as it is, so a missing report is an error.
args+=(--)
IFS=$'\n'
while IFS=$' \t\r' read -r pattern; do
  # shellcheck disable=SC2206 # The pattern is meant to be expanded.
  args+=($pattern)
done <<<"${INPUT_FILES:-}"

code=0
"${LACUNA:-lacuna}" check "${args[@]}" </dev/null || code=$?

status=error
if [[ -f $out/verdict.json ]]; then
  cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
  echo "verdict=$out/verdict.json" >>"$GITHUB_OUTPUT"
  ((code == 2)) || status=$(sed -n 's/^  "status": "\(.*\)",$/\1/p' "$out/verdict.json")
else
  echo "::error title=Lacuna::Could not judge the run. The step's log has the cause."
fi
echo "status=$status" >>"$GITHUB_OUTPUT"

if ((code == 1)) && [[ ${INPUT_FAIL_ON_GAPS:-} == [Ff][Aa][Ll][Ss][Ee] ]]; then
  code=0
fi
exit "$code"
