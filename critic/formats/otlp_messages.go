package formats

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The kinds of span that hold evidence. Any other span of a known convention is a step.
const modelSpan, toolSpan, agentSpan, retrievalSpan, stepSpan = "model", "tool", "agent", "retrieval", "step"

// kind is "" for a span that follows no convention for agents.
func (s *span) kind() string {
	switch operation := strings.ToLower(s.get("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")); operation {
	case "llm", "chat", "generate_content", "text_completion":
		return modelSpan
	case "tool", "execute_tool":
		return toolSpan
	case "agent", "invoke_agent", "invoke_workflow", "workflow":
		return agentSpan
	case "retriever", "retrieval":
		return retrievalSpan
	case "":
		if s.get("gen_ai.request.model", "gen_ai.prompt.0.role", "gen_ai.input.messages", "gen_ai.output.messages") != "" {
			return modelSpan
		}
		if s.get("gen_ai.tool.name") != "" {
			return toolSpan
		}
		if s.get(stageAttribute, runIDAttribute, declaredAttribute) == "" {
			return ""
		}
	}
	return stepSpan
}

// spanMessage is a message to or from a model, in any convention.
type spanMessage struct {
	role, text string
	calls      []spanCall
	results    []spanResult
}

type spanCall struct {
	id, tool, input string
	// byServer is set on a tool that the model's provider ran, before the model wrote its message.
	byServer bool
}

type spanResult struct{ id, output string }

func (s *span) inputMessages() []spanMessage {
	adk := jsonIn(s.get("gcp.vertex.agent.llm_request")).Get("contents")
	return s.messages(jsonIn(s.get("gen_ai.input.messages")), adk, "llm.input_messages.", "gen_ai.prompt.")
}

func (s *span) outputMessages() []spanMessage {
	adk := jsonIn(s.get("gcp.vertex.agent.llm_response")).Get("content")
	return s.messages(jsonIn(s.get("gen_ai.output.messages")), adk, "llm.output_messages.", "gen_ai.completion.")
}

func (s *span) messages(genAI, adk value, prefixes ...string) []spanMessage {
	if structured := cmp.Or(genAI, adk); structured.Exists() {
		return listOf(structured, messageOfParts)
	}
	var messages []spanMessage
	for _, fields := range s.indexed(prefixes...) {
		messages = append(messages, messageOfFields(fields))
	}
	return messages
}

// messageOfParts reads GenAI's and Google ADK's {role, parts}.
func messageOfParts(v value) spanMessage {
	message := spanMessage{role: v.Get("role").Text()}
	texts := []string{v.Get("content").Text()}
	for part := range v.Get("parts").Items() {
		kind := part.Get("type")
		call, result := cmp.Or(part.Get("function_call"), part), cmp.Or(part.Get("function_response"), part)
		switch {
		case call != part, kind.Is("tool_call"), kind.Is("server_tool_call"):
			input := inputOf(call.Any("arguments", "args", "server_tool_call"))
			message.calls = append(message.calls, spanCall{call.Get("id").Text(), call.Get("name").Text(), input, kind.Is("server_tool_call")})
		case result != part, kind.Is("tool_call_response"), kind.Is("server_tool_call_response"):
			output := commandBudget.content(result.Any("response", "result", "server_tool_call_response"))
			message.results = append(message.results, spanResult{result.Get("id").Text(), output})
		case kind.Is("text"), !kind.Exists() && !part.Get("thought").True():
			texts = append(texts, part.Any("content", "text").Text())
		}
	}
	message.text = strings.TrimSpace(strings.Join(texts, "\n"))
	return message
}

// messageOfFields reads OpenInference's and OpenLLMetry's flattened attributes.
func messageOfFields(fields attributes) spanMessage {
	message := spanMessage{role: fields.get("message.role", "role"), text: fields.get("message.content", "content")}
	if blocks := jsonIn(message.text); blocks.First().Get("type").Is("text") {
		message.text = everything.content(blocks)
	}
	texts := []string{message.text}
	for _, part := range fields.indexed("message.contents.") {
		if part["message_content.type"] != "reasoning" {
			texts = append(texts, part["message_content.text"])
		}
	}
	message.text = strings.TrimSpace(strings.Join(texts, "\n"))
	for _, call := range fields.indexed("message.tool_calls.", "tool_calls.") {
		message.calls = append(message.calls, spanCall{
			id: call.get("tool_call.id", "id"), tool: call.get("tool_call.function.name", "name"),
			input: inputOfText(call.get("tool_call.function.arguments", "arguments")),
		})
	}
	if message.role == "tool" || message.role == "function" {
		message.results, message.text = []spanResult{{fields.get("message.tool_call_id", "tool_call_id"), message.text}}, ""
	}
	return message
}

// indexed gathers attributes such as prefix.0.role into one map for each index, in order.
func (a attributes) indexed(prefixes ...string) []attributes {
	groups := map[int]attributes{}
	for key, text := range a {
		for _, prefix := range prefixes {
			rest, found := strings.CutPrefix(key, prefix)
			if !found {
				continue
			}
			number, field, _ := strings.Cut(rest, ".")
			if i, err := strconv.Atoi(number); err == nil {
				if groups[i] == nil {
					groups[i] = attributes{}
				}
				groups[i][field] = text
			}
		}
	}
	var ordered []attributes
	for _, i := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[i])
	}
	return ordered
}
