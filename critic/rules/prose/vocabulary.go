package prose

import "strings"

// Sense is what a verb does, whatever its object.
type Sense uint8

// The senses of verbs.
const (
	Run Sense = iota + 1
	Verify
	Look
	Search
	Edit
	Make
	Remove
	Send
	Launch
	Service
	// Named verbs each stand for one action of their own name, such as commit.
	Named
	// Pass is the state of a check that succeeded.
	Pass
	// Other verbs owe nothing. They are listed so that a list of verbs reads on past them.
	Other
)

// senses lists each verb's base form, with an irregular past after a colon.
var senses = map[Sense]string{
	Run:    "run:ran:run execute do:did:done try perform invoke time measure benchmark reproduce probe exercise",
	Verify: "verify confirm validate ensure double-check sanity-check spot-check smoke-test test",
	Look: `read:read look examine inspect review explore check see:saw:seen investigate dig:dug peek view study fetch compare diff
		trace audit count profile diagnose understand follow skim visit browse consult watch poll sample assess analyze analyse`,
	Search: "search grep find:found scan locate research sweep:swept list",
	Edit: `add update fix edit change modify implement replace rename refactor write:wrote:written adjust tweak patch correct apply insert append move extract stash hide sort reorder
		convert migrate bump revert restore restructure reword simplify tighten soften wire document save draft extend address resolve
		inline split:split consolidate rework revise expand swap uncomment link hyperlink enable disable configure put:put trim
		integrate optimize harden handle touch`,
	Make:    "create make:made open cut:cut file raise generate submit switch checkout",
	Remove:  "remove delete drop prune clean discard strip nuke wipe uninstall",
	Send:    "send:sent post reply respond comment email notify message ping forward",
	Launch:  "launch dispatch spawn start kick fan delegate",
	Service: "cancel book refund escalate transfer reschedule issue process upgrade downgrade reserve exchange",
	Named:   "commit amend push force-push merge squash-merge rebase pull cherry-pick stage deploy publish install build:built compile lint format typecheck type-check",
	Other:   "keep:kept leave:left use tell:told explain summarize show:showed:shown give:gave:given report go:went:gone get:got take:took:taken continue proceed finish wait stop think:thought note set:set",
}

// tense is the form in which a verb stands.
type tense uint8

const (
	base tense = 1 << iota
	past
	progressive
)

type verb struct {
	lemma string
	sense Sense
	tense tense
}

func enterVerbs() {
	for sense, list := range senses {
		for item := range strings.FieldsSeq(list) {
			forms := strings.Split(item, ":")
			lemma := forms[0]
			add := func(form string, t tense) {
				e := enter(form)
				e.verb = verb{lemma, sense, e.verb.tense | t}
			}
			add(lemma, base)
			for _, irregular := range forms[1:] {
				add(irregular, past)
			}
			// Both spellings of a doubled consonant are entered; the wrong one never occurs.
			stem, last := strings.TrimSuffix(lemma, "e"), lemma[len(lemma)-1:]
			for _, stem := range []string{stem, lemma + last} {
				add(stem+"ing", progressive)
				add(stem+"ed", past)
			}
			if stem, changes := strings.CutSuffix(lemma, "y"); changes {
				add(stem+"ied", past)
			}
		}
	}
}

// verb reads the token as a verb. "rerun" and "re-run" are forms of "run".
func (t Token) verb() verb {
	found := t.entry().verb
	if rest, again := strings.CutPrefix(t.Text, "re"); again && found.lemma == "" {
		if found = lookUp(strings.TrimPrefix(rest, "-")).verb; found.sense == Other || found.lemma == "view" || found.lemma == "cut" && rest == "cut" {
			return verb{}
		}
	}
	return found
}

// Lemma returns the base form of a verb, or the word itself.
func Lemma(word string) string {
	if found := wordToken(word).verb(); found.lemma != "" {
		return found.lemma
	}
	return word
}

var (
	// fillers may stand before a verb without changing what is said.
	fillers = NewSet(`now next first second finally lastly also just actually quickly briefly simply immediately still again already successfully properly
		carefully manually independently directly currently cleanly fully ok okay yes yeah yep sure great good perfect cool alright right well done please pls kindly
		hey thanks k lgtm nice oh hm hmm yea ya plz anyway squash double ✓`)
	hardBreaks = NewSet("; : ( ) — – - but so because since which although though however whereas")
	softBreaks = NewSet(", and then → / + & plus or")
	// subordinators open a clause that is supposed rather than stated.
	subordinators = NewSet("if once when whenever until unless assuming provided whether before after while")
	qualifiers    = NewSet("if when whenever before or until unless")
	conditions    = NewSet("if once when whenever until assuming provided otherwise")
	negations     = NewSet("not never no nothing none neither nor without unable")
	auxiliaries   = NewSet("is are was were has have had been be being remain remains stay stays came come comes returned returns")
	modals        = NewSet("will would should could can may might must shall need needs to does did")
	// finiteVerbs show that the word before them is a subject, not an order.
	finiteVerbs = NewSet(`is are was were has had will would should could can may might does did seems looks fails failed failing broke breaks works
		passes passed takes took gives gave shows showed says said makes means causes requires returns needs keeps succeeded went worked happened prints produces yields throws raises emits avoids`)
	passWords = NewSet("pass passes passed passing green clean succeed succeeds succeeded successful compiles builds typechecks type-checks satisfied happy ok ✓")
	problems  = NewSet("errors error issues warnings failures violations problems offenses findings regressions complaints")
	// hearsay marks a subject that is someone else's act or words.
	hearsay         = NewSet("you they he she who that what why how where says said claims claimed reports reported reportedly according expect expects hope think thought believe assume sure probably likely maybe presumably means ideally normally usually typically")
	prepositions    = NewSet("in on at to as with for from into onto against under via by across after successfully locally cleanly")
	determiners     = NewSet("the a an this that these those it them all my our your its their both each every some any")
	questionOpeners = NewSet("is are was were does did what whats why how where which who")
	// clauseOpeners start a question or a statement, never an order.
	clauseOpeners = NewSet("what whats how why when where who which my our their his her they he she")
	// listOpeners put a verb inside a clause, which further verbs then join.
	listOpeners = NewSet("to will would should could can may might must means us me them")
	// replyVerbs open a sentence that asks the human for something first.
	replyVerbs = NewSet("give tell say confirm send share provide paste please pick choose reply ping feel approve point drop")
)

// opener is the words before a verb that set its mood.
type opener struct {
	words []string
	mood  Mood
	tense tense
}

func enterOpeners(speaker Speaker, table map[opening]string) {
	for how, phrases := range table {
		for phrase := range strings.SplitSeq(phrases, ",") {
			words := strings.Fields(phrase)
			first := enter(words[0])
			if first.openers == nil {
				first.openers = new([2][]opener)
			}
			first.openers[speaker] = append(first.openers[speaker], opener{words, how.mood, how.tense})
		}
	}
}

type opening struct {
	mood  Mood
	tense tense
}

var (
	agentOpeners = map[opening]string{
		{Promise, base}:        "let me, let us, i will, i am going to, i am about to, time to, let me have a",
		{Promise, progressive}: "i am",
		{Claim, past}:          "i, i have, we have",
		{Offer, base}: `want me to, do you want me to, would you like me to, would you like to, shall i, shall we, should i, should we, can i, may i, i can, i could, i would,
			we can, we could, we should, i should, i need to, we need to, we will, happy to, i will help, let me help, i recommend, i suggest, you can, you could, you should, you will, you may, you need to, to`,
	}
	humanOpeners = map[opening]string{
		{Request, base}: `can you, could you, would you, will you, can u, can we, could we, let us, i want you to, i need you to, i would like you to, i would like to ask you to,
			go ahead, make sure to, make sure you, be sure to, remember to, do not forget to, you need to, you must, you should, time to, have a`,
		{Request, progressive}: "would you mind, do you mind",
		{Offer, base}:          "i will, i am going to, i can, let me, should we, should i, how do, we can, we could, we should, you can, you could, maybe, i want to, to, it should, i, we",
	}
)
