package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

const runRecordFormat = "run-record"

// The keys of each object in a run record. A test holds the schema to them.
var (
	recordKeys     = []string{"$schema", "id", "pipeline", "goal", "declared", "stages", "messages", "context"}
	declaredKeys   = []string{"capabilities", "sources", "targets", "checks"}
	capabilityKeys = []string{"name", "targets", "needs"}
	coverageKeys   = []string{"items", "count"}
	stageKeys      = []string{
		"name", "key", "status", "reason", "summary", "by", "needs", "read", "wrote", "artifacts", "ran", "covered", "claims", "messages",
	}
	commandKeys = []string{"command", "exit_code", "output"}
	claimKeys   = []string{"text", "evidence"}
)

// isSurelyRunRecord outranks any other format that a record's extra keys may resemble.
func isSurelyRunRecord(document value) bool {
	return document.Has("declared") || document.Has("stages")
}

// isRunRecord also matches a misspelt record, so that it is refused by name.
func isRunRecord(document value) bool {
	for key := range document.Members() {
		if nearest(key, recordKeys) != "" || nearest(key, declaredKeys) != "" {
			return true
		}
	}
	return false
}

func hasRunRecordBody(document value) bool {
	for key, member := range document.Members() {
		if isStructured(member) && (nearest(key, []string{"declared", "stages"}) != "" || nearest(key, declaredKeys) != "") {
			return true
		}
	}
	return false
}

// recordReader keeps the first fault, so that reading needs no checks between fields.
type recordReader struct {
	src     *source
	context []string
	err     error
}

func readRunRecord(src *source, document value) (*critic.Record, error) {
	if document.Tokens() > maxRecordTokens {
		return nil, tooMany(document, maxRecordTokens, "keys and values in a run record")
	}
	r := &recordReader{src: src}
	if context := document.Get("context"); context.IsString() {
		r.context = append(r.context, context.Text())
	} else if context.Exists() {
		r.context = append(r.context, string(appendInput(nil, "", context)))
	}
	r.object(document, recordKeys)
	record := &critic.Record{
		Format: runRecordFormat,
		ID:     r.name(document.Get("id")), Pipeline: r.name(document.Get("pipeline")), Goal: r.text(document.Get("goal")),
		Declared: r.declared(document.Get("declared")),
	}
	if stages := document.Get("stages"); stages.Len() > maxStages {
		return nil, tooMany(stages, maxStages, "stages")
	}
	record.Stages = listOf(document.Get("stages"), r.stage)
	if messages := document.Get("messages"); messages.Exists() {
		c := r.chat(messages)
		record.Stages = append(record.Stages, c.record(c.format).Stages...)
	}
	explainOwnSkips(record)
	record.Context = strings.Join(r.context, "\n")
	return record, r.err
}

func (r *recordReader) refuse(v value, format string, args ...any) {
	if r.err == nil {
		r.err = faultAt(v, format, args...)
	}
}

// listOf reads a list. A single item stands for a list of one.
func listOf[T any](v value, read func(value) T) []T {
	list := slices.Grow([]T(nil), v.Len())
	for item := range v.Each() {
		list = append(list, read(item))
	}
	return list
}

func (r *recordReader) text(v value) string {
	if isStructured(v) {
		r.refuse(v, "expected text, found %s", v.Kind())
	}
	return v.Text()
}

func (r *recordReader) name(v value) string { return strings.TrimSpace(r.text(v)) }

// item reads an entry of a list, which may not be blank.
func (r *recordReader) item(v value) string {
	text := r.name(v)
	if text == "" {
		r.refuse(v, "this entry is empty")
	}
	return text
}

func (r *recordReader) placed(v value) critic.Text {
	return critic.Text{Value: r.item(v), At: r.src.at(v)}
}

// required reads the one member that an object needs, which is the first of its keys. A string may stand for the whole object.
func (r *recordReader) required(v value, keys []string) string {
	if !v.IsObject() {
		return r.item(v)
	}
	r.object(v, keys)
	if !v.Get(keys[0]).Exists() {
		r.refuse(v, "%q is missing", keys[0])
	}
	return r.item(v.Get(keys[0]))
}

func (r *recordReader) declared(v value) critic.Declared {
	r.object(v, declaredKeys)
	return critic.Declared{
		Capabilities: listOf(v.Get("capabilities"), r.capability),
		Sources:      listOf(v.Get("sources"), r.placed),
		Targets:      r.targets(v.Get("targets")),
		Checks:       listOf(v.Get("checks"), r.placed),
	}
}

func (r *recordReader) capability(v value) critic.Capability {
	return critic.Capability{
		Name: r.required(v, capabilityKeys), Targets: r.targets(v.Get("targets")), Needs: listOf(v.Get("needs"), r.item), At: r.src.at(v),
	}
}

func (r *recordReader) targets(v value) map[string]critic.Coverage {
	if !v.Exists() {
		return nil
	}
	if !v.IsObject() {
		r.refuse(v, `expected an object such as {"locale": ["en", "de"], "asset": 210}, found %s`, v.Kind())
	}
	targets := map[string]critic.Coverage{}
	for dimension, member := range v.Members() {
		if _, repeated := targets[dimension]; repeated {
			r.refuse(member, "the key %q is given twice", dimension)
		}
		// In {row: 1,000} YAML takes the comma for the end of an entry.
		if member.Kind() == jsontree.Null && strings.Trim(dimension, "0123456789") == "" {
			r.refuse(member, "the comma before %s splits a count in two; write it in plain digits", dimension)
		}
		targets[dimension] = r.coverage(member)
	}
	return targets
}

// groupedDigits matches a count as people write one: 1,000, 1.000, 1 000, 1_000 or 10k.
var groupedDigits = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\+?(\d{1,3}([,._'’\p{Zs}]\d{2,3})*[,._'’\p{Zs}]\d{3}|\d+(\.\d+)? ?[kKM]|0[xob]\d\w*)$`)
})

func (r *recordReader) coverage(v value) critic.Coverage {
	if written := cmp.Or(v.Get("count"), v); groupedDigits().MatchString(written.Text()) {
		r.refuse(written, "%s could be a count or a name; write a count in plain digits, or a name as [%[1]q]", written.Text())
	}
	items, count := v, value{}
	switch v.Kind() {
	case jsontree.Object:
		if items, count = v.Get("items"), v.Get("count"); !items.Exists() && !count.Exists() {
			r.refuse(v, `expected a list, a count, or an object with "items" or "count"`)
		}
		r.object(v, coverageKeys)
	case jsontree.Number:
		items, count = value{}, v
	case jsontree.Bool:
		r.refuse(v, "expected a list or a count, found %s", v.Raw())
	case jsontree.String:
		if _, isNumber := v.Int(); isNumber {
			r.refuse(v, "%s could be a count or a name; write %s or [%s]", v.Raw(), v.Text(), v.Raw())
		}
	}
	n, whole := count.Int()
	if count.Exists() && (!whole || n < 0) {
		r.refuse(count, "a count is a whole number from 0; put names in a list")
	}
	return critic.Coverage{Items: listOf(items, r.item), Count: n, At: r.src.at(v)}
}

func (r *recordReader) stage(v value) critic.Stage {
	if !v.IsObject() {
		r.refuse(v, `expected a stage such as {"name": "build"}, found %s`, v.Kind())
	}
	r.object(v, stageKeys)
	stage := critic.Stage{
		Name: r.name(v.Get("name")), Key: r.name(v.Get("key")), Status: r.status(v),
		Reason: r.name(v.Get("reason")), By: r.name(v.Get("by")), Needs: listOf(v.Get("needs"), r.item),
		Read: listOf(v.Get("read"), r.placed), Wrote: listOf(v.Get("wrote"), r.placed), Artifacts: listOf(v.Get("artifacts"), r.placed),
		Ran: listOf(v.Get("ran"), r.command), Covered: r.targets(v.Get("covered")), Claims: listOf(v.Get("claims"), r.claim),
		At: r.src.at(v),
	}
	if cause := errorOf(v.Get("error")); cause != "" && stage.Status == critic.StageSuccess {
		stage.Status, stage.Reason = critic.StageFailed, cmp.Or(stage.Reason, cause)
	}
	if summary := r.text(v.Get("summary")); summary != "" {
		stage.Summary = critic.Text{Value: summary, At: r.src.at(v.Get("summary"))}
	}
	if messages := v.Get("messages"); messages.Exists() {
		stage.Events = r.chat(messages).flatten()
	}
	return stage
}

// errorOf returns what a stage's "error" says, or "" for the ways to write that there was none.
func errorOf(v value) string {
	switch text := strings.TrimSpace(commandBudget.content(v)); text {
	case "null", "false", "0", "{}", "[]":
		return ""
	default:
		return text
	}
}

func (r *recordReader) command(v value) critic.Command {
	command := critic.Command{Command: r.required(v, commandKeys), Output: commandBudget.content(v.Get("output")), At: r.src.at(v)}
	if code := v.Get("exit_code"); code.Exists() {
		if command.ExitCode = intOf(code); command.ExitCode == nil {
			r.refuse(code, "an exit code is a whole number")
		}
	}
	return command
}

func (r *recordReader) claim(v value) critic.Claim {
	return critic.Claim{Text: r.required(v, claimKeys), Evidence: listOf(v.Get("evidence"), r.item), At: r.src.at(v)}
}

func (r *recordReader) chat(messages value) *chat {
	if !messages.IsArray() {
		r.refuse(messages, "expected a list of messages, found %s", messages.Kind())
	}
	c := newChat(r.src)
	r.err = cmp.Or(r.err, c.readAll(messages.Items()))
	return c
}
