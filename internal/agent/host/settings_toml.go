package host

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const serverTable = "mcp_servers." + serverName

// addTOMLServer registers `lacuna mcp` in Codex's config.toml. As in JSON, an
// entry that is already there keeps its other keys.
func (s Setup) addTOMLServer(text []byte) ([]byte, error) {
	server, err := tomlServer(text)
	if err != nil {
		return nil, err
	}
	command, err := toml.Marshal(map[string]string{"command": s.Program})
	if err != nil {
		return nil, err
	}
	variables := "env_vars = ['" + strings.Join(neededVariables, "', '") + "']\n"
	if server != nil {
		for _, line := range serverLines(text) {
			if line.key != "command" {
				continue
			}
			if server["command"] == s.Program {
				command = text[line.start:line.end]
			}
			if server["env_vars"] != nil {
				variables = ""
			}
			return slices.Concat(text[:line.start], []byte(variables), command, text[line.end:]), nil
		}
		return text, nil
	}
	if len(text) > 0 {
		text = append(bytes.TrimSuffix(text, []byte("\n")), "\n\n"...)
	}
	text = fmt.Appendf(text, "[%s]\n%sargs = ['mcp']\n%s", serverTable, command, variables)
	if _, err := tomlServer(text); err != nil {
		return nil, errors.New("mcp_servers is an inline table, which cannot be added to: write it as [mcp_servers.NAME] tables")
	}
	return text, nil
}

func removeTOMLServer(text []byte) ([]byte, error) {
	server, err := tomlServer(text)
	if err != nil || server["command"] == nil {
		return text, err
	}
	for _, line := range slices.Backward(serverLines(text)) {
		if line.key == "" && bytes.HasSuffix(text[:line.start], []byte("\n\n")) {
			line.start--
		}
		text = slices.Delete(text, line.start, line.end)
	}
	if server, err = tomlServer(text); err != nil || server != nil {
		return nil, fmt.Errorf("%s is not written as a [table] of its own, so remove it by hand", serverTable)
	}
	return text, nil
}

func tomlServer(text []byte) (map[string]any, error) {
	var config struct {
		Servers map[string]map[string]any `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		return nil, fmt.Errorf("not valid TOML: %w", err)
	}
	return config.Servers[serverName], nil
}

// tomlLine is the whole lines of a key and its value, or of a table's header.
type tomlLine struct {
	// key is empty for a header.
	key        string
	start, end int
}

// serverLines finds Lacuna's table and its sub-tables in valid TOML.
func serverLines(text []byte) []tomlLine {
	var parser unstable.Parser
	parser.KeepComments = true
	parser.Reset(text)
	var lines []tomlLine
	var table []string
	open := false
	for parser.NextExpression() {
		expression := parser.Expression()
		var keys []string
		start := int(expression.Raw.Offset)
		if expression.Kind != unstable.Comment {
			for key := expression.Key(); key.Next(); {
				if keys = append(keys, string(key.Node().Data)); len(keys) == 1 {
					start = int(key.Node().Raw.Offset)
				}
			}
		}
		start = bytes.LastIndexByte(text[:start], '\n') + 1
		if open {
			// An expression ends with the last line of text before the next one.
			lines[len(lines)-1].end = min(len(bytes.TrimRight(text[:start], "\n"))+1, start)
		}
		line := tomlLine{start: start, end: len(text)}
		if expression.Kind == unstable.KeyValue {
			line.key = strings.Join(append(slices.Clone(table[min(2, len(table)):]), keys...), ".")
		} else if expression.Kind != unstable.Comment {
			table = keys
		}
		if open = expression.Kind != unstable.Comment && len(table) >= 2 && table[0]+"."+table[1] == serverTable; open {
			lines = append(lines, line)
		}
	}
	return lines
}
