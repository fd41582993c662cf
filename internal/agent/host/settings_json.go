package host

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

type handler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	// Wakes is Claude Code's, and Env is Gemini CLI's.
	Wakes bool              `json:"asyncRewake,omitempty"`
	Env   map[string]string `json:"env,omitempty"`
}

const (
	// promptEvent is where the notices of a hook in the background are shown.
	promptEvent = "UserPromptSubmit"
	// backgroundTimeout is in seconds.
	backgroundTimeout = 330
)

func (s Setup) handlerFor(event string) (h handler, err error) {
	h.Timeout = s.Host.timeout
	if s.Host != Cursor {
		h.Type = "command"
	}
	if s.Host == Gemini {
		h.Name, h.Env = serverName, geminiHookVariables()
	}
	if h.Wakes = s.inBackground() && event == "Stop"; h.Wakes {
		h.Timeout = backgroundTimeout
	}
	h.Command, err = s.hookCommand(h.Wakes)
	return h, err
}

// addHooks puts Lacuna's hook under each of the host's events.
func (s Setup) addHooks(root *object) error {
	if s.Host == Cursor && root.get("version") == nil {
		root.add("version", 1)
	}
	hooks, err := root.object("hooks")
	if err != nil {
		return err
	}
	events := s.Host.events
	if s.inBackground() {
		events = append(slices.Clone(events), promptEvent)
	} else {
		removeChildren(hooks.value, func(event string, list *hujson.Value) bool { return event == promptEvent && s.removeHandlers(list) })
	}
	for _, event := range events {
		list, err := hooks.array(event)
		if err != nil {
			return err
		}
		wanted, err := s.handlerFor(event)
		if err != nil {
			return err
		}
		var existing []*hujson.Value
		for value := range list.value.All() {
			if s.commandOf(value) != nil {
				existing = append(existing, value)
			}
		}
		for _, value := range existing {
			if members, ok := value.Value.(*hujson.Object); ok {
				wanted.update(&object{node{value, list.indent + strings.Repeat(list.step, 3), list.step}, members})
			}
		}
		switch {
		case len(existing) > 0:
		case s.Host == Cursor:
			list.add(wanted)
		default:
			list.add(map[string][]handler{"hooks": {wanted}})
		}
	}
	return nil
}

// update changes a handler of ours that is already there. It keeps its place and the user's own keys.
func (h handler) update(existing *object) {
	setString(existing.get("command"), h.Command)
	if wakes := existing.get("asyncRewake") != nil; wakes != h.Wakes {
		removeChildren(existing.value, func(name string, _ *hujson.Value) bool { return name == "asyncRewake" || name == "timeout" })
		if existing.add("timeout", h.Timeout); h.Wakes {
			existing.add("asyncRewake", true)
		}
	}
	for name, value := range h.Env {
		if env, err := existing.object("env"); err == nil && env.get(name) == nil {
			env.add(name, value)
		} else if err == nil {
			setString(env.get(name), value)
		}
	}
}

// commandOf returns the command of a handler that runs Lacuna's hook, or nil.
func (s Setup) commandOf(value *hujson.Value) *hujson.Value {
	command := value.Find("/command")
	if command == nil {
		return nil
	}
	if text, ok := command.Value.(hujson.Literal); !ok || !s.isHook(text.String()) {
		return nil
	}
	return command
}

// removeHandlers reports whether a value is Lacuna's alone, and otherwise takes Lacuna's part out of it.
func (s Setup) removeHandlers(value *hujson.Value) bool {
	if s.commandOf(value) != nil {
		return true
	}
	if handlers := value.Find("/hooks"); handlers != nil {
		return s.removeHandlers(handlers)
	}
	return removeChildren(value, func(_ string, child *hujson.Value) bool { return s.removeHandlers(child) })
}

func (s Setup) removeHooks(root *object) error {
	if hooks := root.get("hooks"); hooks == nil || !s.removeHandlers(hooks) {
		return nil
	}
	onlyVersion := s.Host == Cursor && len(root.Members) == 2
	removeChildren(root.value, func(name string, _ *hujson.Value) bool { return name == "hooks" || onlyVersion && name == "version" })
	return nil
}

// addServer registers `lacuna mcp`. An entry that is already there keeps its
// other keys, and one that names a URL is the user's own.
func (s Setup) addServer(root *object) error {
	servers, err := root.object("mcpServers")
	if err != nil {
		return err
	}
	if existing := servers.get(serverName); existing == nil {
		servers.add(serverName, struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}{s.Program, []string{"mcp"}})
	} else if command := existing.Find("/command"); command != nil {
		setString(command, s.Program)
	}
	return nil
}

func removeServer(root *object) error {
	removeChildren(root.value, func(name string, servers *hujson.Value) bool {
		return name == "mcpServers" && removeChildren(servers, func(name string, server *hujson.Value) bool {
			return name == serverName && server.Find("/command") != nil
		})
	})
	return nil
}
