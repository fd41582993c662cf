package prose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Pass is a statement that a check passed.
type Pass struct {
	// Kind is empty where the check is named by Command.
	Kind    critic.Kind
	Command string
	// Count is the number of tests, where one is given.
	Count int
	// All is set on "all tests", and Whole on "the full suite".
	All, Whole bool
}

const (
	code = "`[^`]+`"
	// check is a few words that may name one. The last says which.
	check  = `(?:[\w/'.-]+ ){0,4}?(?:` + code + `|[\w-]+)`
	passed = `(?::| [-—–|])?(?: [\d/]+)?(?: (?:all|both|now|still|also|is|are))* (?:pass(?:es|ed|ing)?|green|clean|succeed(?:s|ed))`
	// clauseEnd keeps out the other sense of the verb, as in "the tests pass a context".
	clauseEnd = `(?:$|[^\w\s-]| (?:[^\w\s` + "`" + `]|(?:and|with|for|on|in|after|across|now|again|locally|cleanly|successfully)\b))`
)

var (
	passForm  = pattern(clauseStart + `(` + check + `(?:(?:,? and|,| \+) ` + check + `)*)(` + passed + `)` + clauseEnd)
	passVerbs = anyOf(`pass, passes, passed, passing, green, clean, succeeds, succeeded`)
	listBreak = pattern(`(?:,? and|,| \+) `)
	// listForm matches "Checks passed:", before a list of the commands.
	listForm  = pattern(`^[\w ]+ pass(?:ed)?:`)
	codeForm  = pattern(code)
	countForm = pattern(`(?:^| )(\d+) `)
	// unsure marks a sentence that denies, supposes, asks, advises or retells.
	unsure = anyOf(`?, *n't, 'll, [ ], not, never, cannot, if, once, when, whenever, until, unless, whether, should, would, will, could,
		can, may, might, must, assuming, hopefully, probably, need, needs, ensure, ensures, sure, verify, confirm, expect, expected,
		says, said, shows, reports, reported, claims, before, earlier, previously, already, you, your`)
	// fraction marks a sentence about only some, as in "3 of 5".
	fraction = pattern(`\d (?:out )?of \d`)
	// proposal marks a heading or line under which a list is not a report.
	proposal = anyOf(`should, would, will, you, if, when, goal, goals, criteria, plan, next, todo, remaining, left, steps, checklist,
		example, draft`)
)

// asserts reports whether the words up to an offset are the writer's plain statement of fact.
// What follows a dash, a semicolon or a bracket after them is another statement.
func (s Sentence) asserts(end int) bool {
	if aside := strings.IndexAny(s.plain[end:], "—;(|"); aside >= 0 {
		s.plain = s.plain[:end+aside]
	}
	heading := s.lead + " " + s.plain[:max(0, strings.IndexByte(s.plain, ':'))]
	proposes := strings.HasPrefix(heading, "to ") || proposal().foundIn(heading)
	return !proposes && !unsure().foundIn(s.plain) && (!s.has(" of ") || !fraction().MatchString(s.plain))
}

func (s Sentence) has(parts ...string) bool { return containsAny(s.plain, parts...) }

// longestSentence bounds, in bytes, one that is read again for each of its claims.
const longestSentence = 2000

// Passes reads "the tests pass", "lint and build are clean" and "`make check` passed".
func (s Sentence) Passes() []Pass {
	listed := strings.HasPrefix(s.plain, "`") && strings.HasSuffix(s.plain, "`") && listForm().MatchString(s.lead)
	if !listed && !passVerbs().foundIn(s.plain) || len(s.plain) > longestSentence {
		return nil
	}
	var names []string
	if (listed || listForm().MatchString(s.plain)) && s.asserts(len(s.plain)) {
		names = codeForm().FindAllString(s.plain, -1)
	}
	// One claim's end may be the next one's start, so each search resumes after the verb.
	for start := 0; ; {
		claim := passForm().FindStringSubmatchIndex(s.plain[start:])
		if claim == nil || !s.asserts(start+claim[5]) {
			break
		}
		names = append(names, listBreak().Split(s.plain[start+claim[2]:start+claim[3]], -1)...)
		start += claim[5]
	}
	var passes []Pass
	for _, name := range names {
		// In "added tests and the build passes", only the build does.
		if words := strings.Fields(name); len(words) > 0 && (!strings.HasSuffix(words[0], "ed") || name == names[len(names)-1]) {
			passes = append(passes, passOf(name, words))
		}
	}
	return passes
}

var checkNouns = map[string]critic.Kind{
	"tests": critic.KindTest, "specs": critic.KindTest, "suite": critic.KindTest, "build": critic.KindBuild, "checks": critic.KindCheck,
	"lint": critic.KindLint, "linter": critic.KindLint, "linting": critic.KindLint, "typecheck": critic.KindTypecheck,
}

func passOf(name string, words []string) Pass {
	last := words[len(words)-1]
	if _, command, isCode := strings.Cut(name, "`"); isCode {
		return Pass{Command: strings.TrimSuffix(command, "`")}
	}
	switch kind := checkNouns[last]; {
	case strings.Contains(name, "type check") || strings.Contains(name, "type-check"):
		return Pass{Kind: critic.KindTypecheck}
	case words[0] == "all" && strings.Trim(last, "al0123456789") == "":
		return Pass{Kind: critic.KindCheck}
	case kind == "":
		return Pass{Command: last}
	case kind != critic.KindTest:
		return Pass{Kind: kind}
	}
	pass := Pass{Kind: critic.KindTest, Whole: slices.Contains(words, "full") || slices.Contains(words, "entire")}
	if count := countForm().FindStringSubmatch(name); count != nil {
		pass.Count, _ = strconv.Atoi(count[1])
	}
	// "All parser tests" are only some of the tests.
	all := slices.Index(words, "all")
	pass.All = all >= 0 && (all == len(words)-2 || all == len(words)-3 && pass.Count > 0)
	return pass
}

const (
	// clauseStart is where a clause begins, and ownWork who or what a report of git work may have as its subject.
	clauseStart = `(?:^\W*|[,;:—–|] ?| - | and )`
	ownWork     = `(?:(?:i|i've|i have|(?:the |all )?(?:changes?|fix|fixes|branch(?: ` + code + `)?)|everything|all|both)` +
		`(?: (?:is|are|has|have|been|now|also))* )?`
	// gitObject is what may follow the verb. It keeps out "pushed the button down" and "committed files are".
	gitObject = `(?:$|[.,:;!]| [^\w\s]| (?:and|as|to|on|in|with|it|them|everything|successfully|locally|` +
		`commits?|branch|all|the (?:changes?|fix|fixes|branch|commits?))\b)`
)

var shipForms = []struct {
	kind critic.Kind
	cue  []string
	form func() *regexp.Regexp
}{
	{critic.KindCommit, []string{"committed"}, pattern(clauseStart + ownWork + `committed` + gitObject)},
	{critic.KindPush, []string{"pushed"}, pattern(clauseStart + ownWork + `(?:force-)?pushed` + gitObject)},
	{critic.KindPullRequest, []string{"opened", "created", "is open", "is up"}, pattern(clauseStart + `(?:` +
		ownWork + `(?:opened|created) (?:an? |the )?(?:draft )?(?:pr|pull request)|` +
		`(?:the )?(?:draft )?(?:pr|pull request)(?: ?#?\d+)?(?:(?: is| has been)? (?:opened|created)| is (?:open|up)))` +
		`(?:$|[.,:;!]| [^\w\s]| (?:at|for|against|with|and)\b)`)},
}

var (
	passive     = pattern(`\b(?:is|are|was|were|be|gets?)\b[^;:—–]*$`)
	opensOnWork = pattern(`^\W*(?:(?:the |all )?(?:changes?|fix|fixes)|everything) `)
)

// describesAnother matches "each item is parsed" before "and pushed to the stack", where the verb keeps that subject.
func describesAnother(before, clause string) bool {
	return strings.HasPrefix(strings.TrimLeft(clause, ", "), "and ") && passive().MatchString(before) && !opensOnWork().MatchString(before)
}

// Shipped reads "committed", "pushed" and "opened a pull request", said of the writer's own work.
func (s Sentence) Shipped() []critic.Kind {
	var kinds []critic.Kind
	for _, ship := range shipForms {
		if !s.has(ship.cue...) {
			continue
		}
		if at := ship.form().FindStringIndex(s.plain); at != nil && s.asserts(at[1]) && !describesAnother(s.plain[:at[0]], s.plain[at[0]:]) {
			kinds = append(kinds, ship.kind)
		}
	}
	return kinds
}

var (
	numberWords = strings.Fields("two three four five six seven eight nine ten eleven twelve")
	allForm     = pattern(`\b(?:both|all (?:of )?(?:the )?(\d[\d,]*|` + strings.Join(numberWords, "|") + `))((?: [\w-]+){1,3})`)
	exception   = pattern(`\b(?:except|but|only|remaining|skipped|failed|missing)\b`)
)

// AllOf reads "all five targets" and "both locales". It returns the number, and the words that may name what was counted.
func (s Sentence) AllOf() (count int, nouns []string) {
	if !s.has(CountCues...) {
		return 0, nil
	}
	found := allForm().FindStringSubmatch(s.plain)
	if found == nil || !s.asserts(len(s.plain)) || exception().MatchString(s.plain) {
		return 0, nil
	}
	count, err := strconv.Atoi(strings.ReplaceAll(found[1], ",", ""))
	if err != nil {
		count = 2 + max(0, slices.Index(numberWords, found[1]))
	}
	return count, strings.Fields(found[2])
}
