package formats

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// streamFormat is a format that is a series of JSON objects, usually one a line.
type streamFormat struct {
	// matches reports whether one object is enough to tell the format.
	matches func(value) bool
	read    func(*source, iter.Seq[value]) (*critic.Record, error)
}

// documentFormat is a format that is one JSON or YAML object.
type documentFormat struct {
	matches func(value) bool
	read    func(*source, value) (*critic.Record, error)
}

// streamFormats lists the most particular first.
func streamFormats() []streamFormat {
	return []streamFormat{
		{isClaudeCode, readClaudeCode},
		{isCodex, readCodex},
		{isGemini, readGemini},
		{isCopilot, readCopilot},
		{isCursor, readCursor},
		{isOpenHands, readOpenHands},
		{isOTLP, readOTLP},
		{isGoTest, readGoTest},
		{isGitLabJob, readGitLabJobs},
		{isRecordedStep, readRecordedSteps},
		{isAirflowInstance, readAirflow},
		{isMiniSWEAgentMessage, readMiniSWEAgentMessages},
		{isMessage, readMessageList},
	}
}

// documentFormats lists the most particular first.
func documentFormats() []documentFormat {
	return []documentFormat{
		{isGitLabConfigWithStages, readGitLabConfig},
		{isSurelyRunRecord, readRunRecord},
		{isCheckout, readCheckout},
		{isOpenCode, readOpenCode},
		{isATIF, readATIF},
		{isSWEAgent, readSWEAgent},
		{isMiniSWEAgent, readMiniSWEAgent},
		{isGitHubJobs, readGitHubJobs},
		{isGitHubWorkflow, readGitHubWorkflow},
		{isDbtArtifact("manifest"), readDbtManifest},
		{isDbtArtifact("run-results"), readDbtResults},
		{isAirflowPage, readAirflowPage},
		{isAirflowTasks, readAirflowTasks},
		{isChat, readChat},
		{isGitLabConfig, readGitLabConfig},
		{isRunRecord, readRunRecord},
	}
}

var (
	errEmpty   = errors.New("the input is empty")
	errUnknown = errors.New("not a run record, nor a transcript, trace or report in a known format")
)

// maxObjectsToDetect is how many objects may precede the first that tells a format.
const maxObjectsToDetect = 200

func streamFormatOf(values []value) (streamFormat, bool) {
	values = values[:min(len(values), maxObjectsToDetect)]
	if len(values) > 0 && isSurelyRunRecord(values[0]) {
		return streamFormat{}, false
	}
	for _, format := range streamFormats() {
		if slices.ContainsFunc(values, format.matches) {
			return format, true
		}
	}
	return streamFormat{}, false
}

func (s *source) read() (record *critic.Record, err error) {
	err = s.open(func() error {
		record, err = s.detect()
		return errors.Join(s.err, err)
	})
	return record, err
}

func (s *source) detect() (*critic.Record, error) {
	head, err := s.peekLines()
	if err != nil {
		return nil, err
	}
	// A first line that is a whole object is either all there is, or one of many.
	first, others, _ := bytes.Cut(bytes.TrimSpace(head), []byte{'\n'})
	if startsWith(first, "{") && len(others) > 0 && bytes.HasSuffix(bytes.TrimSpace(first), []byte{'}'}) {
		if format, ok := streamFormatOfLines(head); ok {
			return format.read(s, s.lines())
		}
	}
	text, err := s.whole()
	if err != nil {
		return nil, err
	}
	start := bytes.TrimSpace(text)
	if len(start) == 0 {
		return nil, errEmpty
	}
	values, err := jsontree.ParseAll(text)
	if err == nil {
		return s.readValues(values)
	}
	// Protobuf's first byte is a newline, and its second may be anything.
	if startsWith(text, "\n") {
		if export, _ := parseOTLPProtobuf(text); isOTLP(export) && export.Get("resourceSpans").First().Has("scopeSpans") {
			s.isBinary = true
			return s.readValues([]value{export})
		}
	}
	if startsWith(start, "<") {
		return readJUnit(s, text)
	}
	// Lines may follow a damaged one, or a banner. Not so in a document that was cut short.
	if format, ok := streamFormatOfLines(text); ok && !startsWith(start, "[\n", "[\r", "[{", "{\n", "{\r") {
		return format.read(s, s.lines())
	}
	if startsWith(start, "{", "[") && !isFlowYAML(start) {
		return nil, err
	}
	if startsWith(start, "```") {
		return nil, errors.New("the input starts with a Markdown code fence; send only what is inside it")
	}
	if startsWith(start, "//", "/*") {
		return nil, errors.New("the input starts with a comment, which JSON does not allow; YAML does, after #")
	}
	if values, err = parseYAML(text); err != nil {
		return nil, err
	}
	return s.readValues(values)
}

// streamFormatOfLines tells the format from the first lines that are objects.
func streamFormatOfLines(text []byte) (streamFormat, bool) {
	var values []value
	tried := 0
	for line := range bytes.Lines(text) {
		if !startsWith(line, "{") && (tried > 0 || !startsWith(bytes.TrimSpace(line), `{"`)) {
			continue
		}
		parsed, _ := jsontree.ParseAll(line) // damage is reported when the lines are read
		values = append(values, parsed...)
		tried++
		if tried == maxObjectsToDetect {
			break
		}
		if format, ok := streamFormatOf(parsed); ok && !isMessage(parsed[0]) {
			return format, true // plain messages are told apart only by later lines
		}
	}
	return streamFormatOf(values)
}

func (s *source) readValues(values []value) (*critic.Record, error) {
	if len(values) == 0 {
		return nil, errEmpty
	}
	// An API's pages may be lists in a row.
	if !slices.ContainsFunc(values, func(v value) bool { return !v.IsArray() }) {
		var items []value
		for _, page := range values {
			items = slices.AppendSeq(items, page.Items())
		}
		if values = items; len(values) == 0 {
			return nil, errors.New("the input is an empty list")
		}
	}
	if format, ok := streamFormatOf(values); ok {
		return format.read(s, slices.Values(values))
	}
	if len(values) > maxDocuments {
		if _, err := s.readDocument(values[0]); err != nil {
			return nil, err
		}
		return nil, tooMany(values[maxDocuments], maxDocuments, "documents in a file")
	}
	parts := make([]*critic.Record, len(values))
	for i, document := range values {
		var err error
		if parts[i], err = s.readDocument(document); err != nil {
			return nil, err
		}
		first, part := parts[0], parts[i]
		hasOtherID := part.ID != "" && first.ID != "" && part.ID != first.ID
		if hasOtherID && part.Format == first.Format && part.Format != dbtFormat {
			return nil, faultAt(document, "a second run starts here; give each run its own file")
		}
	}
	return merge(parts), nil
}

func (s *source) readDocument(document value) (*critic.Record, error) {
	for _, format := range documentFormats() {
		if format.matches(document) {
			return format.read(s, document)
		}
	}
	if document.Has("name") && document.Any("status", "ran", "read", "wrote", "covered").Exists() {
		return nil, errors.New(`this looks like one stage; a run record lists it, as {"stages": [...]}`)
	}
	return nil, errUnknown
}
