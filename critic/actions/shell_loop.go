package actions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// loop walks a loop's body, which is a branch unless the loop is surely entered.
func (w *scriptWalker) loop(body []*syntax.Stmt, entered bool, context step) {
	context.repeated = true
	if !entered {
		context = w.branch(context)
	}
	left := w.leftLoop
	w.each(body, context)
	w.leftLoop = left
}

// forIsEntered walks the head of a for loop, and reports whether it has anything to loop over.
func (w *scriptWalker) forIsEntered(clause *syntax.ForClause) (entered bool) {
	switch loop := clause.Loop.(type) {
	case *syntax.WordIter:
		for _, item := range loop.Items {
			first := len(w.steps)
			text := w.word(item)
			counts := len(w.steps) == first+1 && w.steps[first].argv[0] == "seq" && !strings.Contains(strings.Join(w.steps[first].argv, ""), "$")
			entered = entered || counts || !strings.Contains(text, "$") || slices.ContainsFunc(item.Parts, isNeverEmpty)
		}
	case *syntax.CStyleLoop:
		if condition, ok := loop.Cond.(*syntax.BinaryArithm); ok {
			bound, _ := condition.Y.(*syntax.Word)
			_, err := strconv.Atoi(w.word(bound))
			entered = err == nil
		}
	}
	return entered && !clause.Select
}

// isNeverEmpty matches a part that leaves a word whatever the variables hold.
func isNeverEmpty(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit, *syntax.SglQuoted:
		return true
	case *syntax.DblQuoted:
		return !slices.ContainsFunc(part.Parts, func(part syntax.WordPart) bool {
			variable, ok := part.(*syntax.ParamExp)
			return ok && (variable.Index != nil || variable.Param == nil || variable.Param.Value == "@")
		})
	default:
		return false
	}
}

// whileIsEntered walks the condition of a while or until loop, and reports whether it
// surely lets the first round run, as `true` and a retry counter do.
func (w *scriptWalker) whileIsEntered(clause *syntax.WhileClause, context step) bool {
	first := len(w.steps)
	w.condition(clause.Cond, context)
	// A negation adds a step, and so is never known.
	if len(w.steps) != first+1 || len(clause.Cond) != 1 {
		return false
	}
	holds, known := evaluate(w.steps[first].argv)
	return known && holds != clause.Until
}

// comparisons gives, for each of test's operators, the results of a comparison for which it holds.
var comparisons = map[string][]int{"-lt": {-1}, "-le": {-1, 0}, "-eq": {0}, "-ne": {-1, 1}, "-ge": {0, 1}, "-gt": {1}}

// evaluate answers a condition that the script's own text decides.
func evaluate(argv []string) (holds, known bool) {
	if len(argv) < 4 || !oneOf(argv[0], "[", "test") || len(argv) > 5 {
		return argv[0] != "false", oneOf(argv[0], "true", ":", "false")
	}
	left, leftErr := strconv.Atoi(argv[1])
	right, rightErr := strconv.Atoi(argv[3])
	results := comparisons[argv[2]]
	return slices.Contains(results, cmp.Compare(left, right)), leftErr == nil && rightErr == nil && results != nil
}
