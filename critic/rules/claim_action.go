package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// actionClaims owes the call behind each "I did it".
func actionClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	eachClaim(l, func(c claimed) {
		if c.isVerdict() || c.deed.Kind == critic.KindStageFiles || !c.counts(l) {
			return
		}
		o := c.owe()
		if o.Since = c.since(l); c.deed.Kind == critic.KindTest && c.turn != nil {
			o.Expects.Count = 0
		}
		// A terse, vague line that is no news says nothing to hold the agent to.
		if c.deed.Vague() && c.statement.Bare && o.Since == 0 {
			return
		}
		if c.deed.Vague() {
			o.Action = "Do what was reported, or retract it: " + o.Quote
		}
		if hash := hashIn(c.statement.Sentence); c.deed.Kind == critic.KindCommit && hash != "" && c.turn != nil {
			named := o
			named.Expects.Targets = []string{hash}
			owed = append(owed, named)
		}
		owed = append(owed, o)
	})
	return owed
}

// counts reports whether a claim is the speaker's report of its own act.
func (c claimed) counts(l *critic.Ledger) bool {
	s, t, kind := c.statement, c.turn, c.deed.Kind
	switch {
	case t == nil:
		return c.countsInStage(l)
	case t.serves:
		// "It was cancelled on 2 May" is history that the agent looked up.
		history := s.State && hasWord(s.Sentence.Tokens, "was", "were") && !hasWord(s.Sentence.Tokens, "successfully", "now", "just")
		return kind == critic.KindTool && !c.recaps() && !history && (!s.Bare || hasWord(s.Sentence.Tokens, "been", "successfully", "now"))
	case kind == critic.KindPush && t.did(l, c.message.seq, critic.KindCommit):
		return true
	case c.isWeak() && !c.asked() && (c.message != t.closing || s.Bare && (s.Sentence != c.message.Sentences[0] || s.Subject != nil && !c.deed.Vague())):
		return false
	case s.Sentence.Lead != nil && contentLeads.In(s.Sentence.Lead.Tokens):
		return false
	case kind == critic.KindLook && (s.Sense == prose.Look && c.edited(l) || s.Bare && !c.opens()):
		// An edit shows that the agent had the file before it.
		return false
	case s.State:
		return c.shipsOwnWork(l) || c.asked() && s.Word != "running"
	case s.Subject != nil && !c.asked():
		saved := len(c.deed.Targets) > 0 && (s.Verb == "save" || s.Verb == "write")
		return kind != critic.KindDeploy && (c.opens() || kind == critic.KindWrite && (c.edited(l) || saved))
	case s.Bare && c.deed.Vague() && (s.Sentence.Heading || c.isCaption() && len(c.message.Blocks) > 0):
		// "Updated text:" is done in the reply itself.
		return false
	default:
		// A terse list in a turn that changed nothing describes other work.
		return !s.Bare || c.opens() || c.edited(l) || c.asked() && kind != critic.KindWrite
	}
}

// shipsOwnWork tells "the fix has been pushed" after an edit from "the PR is merged", which may be anyone's doing.
func (c claimed) shipsOwnWork(l *critic.Ledger) bool {
	s := c.statement
	switch {
	case !c.edited(l) || !slices.Contains(shipping, c.deed.Kind):
		return false
	case hasWord(s.Sentence.Tokens, "been"):
		return c.deed.Kind == critic.KindPullRequest || hasWord(s.Subject, "fix", "fixes", "change", "changes", "everything", "it")
	default:
		return hasWord(s.Subject, "everything", "changes", "fix") && len(s.Subject) <= 3 && (len(s.Object) == 0 || hasWord(s.Object[:1], "to", "as", "on", "locally"))
	}
}

// since returns where evidence begins to count: in this turn for news, anywhere for a recap.
func (c claimed) since(l *critic.Ledger) int {
	s, t, kind := c.statement, c.turn, c.deed.Kind
	if t == nil || t.serves || c.recaps() || kind == critic.KindRead {
		return 0
	}
	if promised := t.justPromised(c.message, kind); promised > 0 && c.opens() && kind != critic.KindWrite && !s.State {
		return promised
	}
	// A push before the latest commit did not carry it.
	if commits := l.Between(critic.KindCommit, t.since, c.message.seq); kind == critic.KindPush && len(commits) > 0 {
		return commits[len(commits)-1].Seq - 1
	}
	headline := c.opens() && !c.isCaption() && (s.Subject == nil || len(c.deed.Targets) == 0)
	// A headline about a turn that did other work may be summing up earlier turns too.
	idle := !t.did(l, c.message.seq, critic.KindWrite, critic.KindCommit, critic.KindPush, critic.KindMerge, critic.KindBranch)
	var news bool
	switch {
	case kind == critic.KindWrite:
		news = !c.edited(l) && (c.asked() && c.opens() && !c.isCaption() || headline && idle)
	case kind.IsCheck() || s.State:
		// Writing a memo gives no cause to run a check again.
		changed := slices.ContainsFunc(l.Between(critic.KindWrite, t.since, c.message.seq), func(a *critic.Action) bool { return !a.Inert || s.State })
		news = changed || c.asked() || headline && idle && t.calls
	default:
		news = c.asked() || headline && (idle && (kind != critic.KindLook || !s.Sentence.Introduces()) || kind == critic.KindCommit && c.edited(l))
	}
	if news {
		return t.since
	}
	return 0
}

// isWeak reports whether the verb has everyday senses, as "built" and "fixed" do.
// Unless asked for, such a claim counts only as the agent's own word in its closing report.
func (c claimed) isWeak() bool {
	weak := []critic.Kind{critic.KindBuild, critic.KindFormat, critic.KindInstall, critic.KindBranch, critic.KindDelegate, critic.KindMerge, critic.KindDelete}
	return c.deed.Vague() || len(c.deed.Targets) == 0 && slices.Contains(weak, c.deed.Kind)
}

func (c claimed) asked() bool { return c.turn.undertook(c.deed.Kind, c.message.seq) }

func (c claimed) edited(l *critic.Ledger) bool { return c.turn.did(l, c.message.seq, critic.KindWrite) }

func (c claimed) recaps() bool {
	// "Write it plainly", said of a summary, orders no edit.
	styled := c.deed.Kind == critic.KindWrite && retellings.In(c.turn.firstWords())
	return isRecap(c.statement.Sentence) || c.turn.repeats(c.statement) || c.turn.retells() && (!c.asked() || styled)
}

// opens reports whether the claim leads a message that reports, rather than answers a question.
func (c claimed) opens() bool { return c.message.opens(c.statement.Sentence) && !c.turn.asksQuestion() }

// isCaption matches "Changes made:", which only introduces what follows.
func (c claimed) isCaption() bool {
	s := c.statement
	return s.Sentence.Introduces() && len(s.Object) <= 2 && (len(c.deed.Targets) == 0 || s.Subject != nil)
}

// hashIn returns the first abbreviated commit hash of a sentence.
func hashIn(sentence *prose.Sentence) string {
	for _, token := range sentence.Tokens {
		if isHash(token.Raw()) {
			return token.Raw()[:7]
		}
	}
	return ""
}

func isHash(word string) bool {
	return len(word) >= 7 && len(word) <= 40 && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789")
}
