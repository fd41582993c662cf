package formats

import (
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// plainResult reads a result in a format that has no field for failure, by the
// conventions that tools commonly follow.
func plainResult(call *critic.Call, content value) {
	readOutcomeFromText(call, outputBudget(call.Tool).content(content), embedded(content))
}

// textResult is plainResult for a result that is already decoded text.
func textResult(call *critic.Call, text string) {
	readOutcomeFromText(call, outputBudget(call.Tool).clip(text), jsonIn(text))
}

func readOutcomeFromText(call *critic.Call, text string, result value) {
	call.Output = text
	if result.IsObject() {
		finish(call, intOf(result.Any("exit_code", "exitCode", "returncode")))
		if streams := result.Any("stdout", "output", "stderr"); call.ExitCode != nil && streams.Exists() {
			call.Output = joinLines(commandBudget.text(result.Any("stdout", "output")), commandBudget.text(result.Get("stderr")))
		}
		failure := result.Get("error")
		if failure.True() || failure.IsObject() || len(failure.Word()) > 0 || result.Get("isError").True() ||
			result.Get("status").Is("error") || string(result.Any("success", "ok").Raw()) == "false" {
			call.Status = critic.CallError
		}
		return
	}
	firstLine, rest, _ := strings.Cut(text, "\n")
	lower := strings.ToLower(firstLine)
	finish(call, nil)
	if startsWith(lower, "exit code", "exit status") {
		finish(call, cmp.Or(numberAfter(lower, "exit code"), numberAfter(lower, "exit status")))
		if call.ExitCode != nil && len(firstLine) < len("exit status: -0000") {
			call.Output = rest
		}
	} else if startsWith(lower, "error:", "error executing", "error invoking", "an error occurred", "traceback (most recent") {
		call.Status = critic.CallError
	}
}
