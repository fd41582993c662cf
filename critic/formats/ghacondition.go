package formats

import (
	"cmp"
	"slices"
	"strings"
)

// truth is the value of a condition, of which only some parts can be known from the files.
type truth int

const never, perhaps, always truth = -1, 0, 1

// maxConditionDepth is GitHub's own limit on the nesting of an expression.
const maxConditionDepth = 50

// taskOfCondition says what a job's "if" can explain, by working it out for each way that its needs may end.
func taskOfCondition(condition string) task {
	condition = strings.ToLower(strings.NewReplacer("${{", "", "}}", "").Replace(condition))
	condition = cmp.Or(strings.Join(strings.Fields(condition), ""), "true")
	hasStatusCheck := slices.ContainsFunc([]string{"success()", "failure()", "cancelled()", "always()"}, func(check string) bool {
		return strings.Contains(condition, check)
	})
	if !hasStatusCheck {
		condition = "success()&&(" + condition + ")"
	}
	afterSuccess := evaluate(condition, "success", 0)
	t := task{
		ignoresFailure: afterSuccess == never || evaluate(condition, "failure", 0) != never,
		inheritsSkip:   evaluate(condition, "skipped", 0) == never,
	}
	if afterSuccess != always {
		t.condition = "its condition was false"
	}
	return t
}

// evaluate works out a condition, in lower case and without spaces, for a job whose needs all had one result.
func evaluate(condition, result string, depth int) truth {
	if depth > maxConditionDepth {
		return perhaps
	}
	for _, operator := range []string{"||", "&&"} {
		if operands := splitCondition(condition, operator); len(operands) > 1 {
			values := make([]truth, len(operands))
			for i, operand := range operands {
				values[i] = evaluate(operand, result, depth+1)
			}
			if operator == "||" {
				return slices.Max(values)
			}
			return slices.Min(values)
		}
	}
	switch {
	case strings.HasPrefix(condition, "!"):
		return -evaluate(condition[1:], result, depth+1)
	case strings.HasPrefix(condition, "(") && strings.HasSuffix(condition, ")"):
		return evaluate(condition[1:len(condition)-1], result, depth+1)
	case condition == "true", condition == "always()", condition == result+"()":
		return always
	case slices.Contains([]string{"false", "success()", "failure()", "cancelled()"}, condition):
		return never
	case strings.Contains(condition, "needs.") && strings.Contains(condition, ".result"):
		if strings.Contains(condition, result) != strings.Contains(condition, "!=") {
			return always
		}
		return never
	case strings.Contains(condition, "needs.") && result == "failure":
		return never // a job that failed may not have set its outputs
	}
	return perhaps
}

// splitCondition cuts at each operator that is outside brackets and quotes.
func splitCondition(condition, operator string) (operands []string) {
	depth, quoted, start := 0, false, 0
	for i := range len(condition) {
		switch {
		case condition[i] == '\'':
			quoted = !quoted
		case quoted:
		case condition[i] == '(':
			depth++
		case condition[i] == ')':
			depth--
		case depth == 0 && i >= start && strings.HasPrefix(condition[i:], operator):
			operands, start = append(operands, condition[start:i]), i+len(operator)
		}
	}
	return append(operands, condition[start:])
}
