package host

import "github.com/tailscale/hujson"

type handler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// addHooks puts the command under each of the host's events. A hook of ours
// that is already there keeps its place and its other keys.
func (s Setup) addHooks(root *object, command string) error {
	var entry any = handler{Command: command, Timeout: s.Host.timeout}
	if s.Host != Cursor {
		nested := handler{Type: "command", Command: command, Timeout: s.Host.timeout}
		if s.Host == Gemini {
			nested.Name = serverName
		}
		entry = map[string][]handler{"hooks": {nested}}
	} else if root.get("version") == nil {
		root.add("version", 1)
	}
	hooks, err := root.object("hooks")
	if err != nil {
		return err
	}
	for _, event := range s.Host.events {
		list, err := hooks.array(event)
		if err != nil {
			return err
		}
		installed := false
		for value := range list.value.All() {
			if existing := s.commandOf(value); existing != nil {
				installed = true
				setString(existing, command)
			}
		}
		if !installed {
			list.add(entry)
		}
	}
	return nil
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

func (s Setup) removeHooks(root *object) error {
	hooks := root.get("hooks")
	if hooks == nil {
		return nil
	}
	// ours reports whether a value is Lacuna's alone, and otherwise takes Lacuna's part out of it.
	var ours func(value *hujson.Value) bool
	ours = func(value *hujson.Value) bool {
		if s.commandOf(value) != nil {
			return true
		}
		if handlers := value.Find("/hooks"); handlers != nil {
			return ours(handlers)
		}
		return removeChildren(value, func(_ string, child *hujson.Value) bool { return ours(child) })
	}
	if !ours(hooks) {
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
