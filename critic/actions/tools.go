package actions

import (
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// toolKinds maps the agent clients' own tools, by folded name, to what they do.
var toolKinds = sync.OnceValue(func() map[string][]critic.Kind {
	return byName(map[critic.Kind]string{
		critic.KindCommand: `bash, shell, sh, powershell, terminal, exec, execcommand, shellcommand, localshell, runshell, runshellcommand,
			runterminalcmd, runterminalcommand, runinterminal, runcommand, executecommand, executebash, bashcommand, run, execute, monitor`,
		critic.KindRead: `read, readfile, readfiles, readmanyfiles, readtextfile, view, viewfile, viewimage, openfile, open, cat, notebookread,
			getfilecontents, webfetch, fetch, fetchurl, openurl, browse, readurl, httpget`,
		critic.KindWrite: `write, writefile, writetofile, create, createfile, edit, editfile, multiedit, notebookedit, replace,
			replaceinfile, searchreplace, strreplace, insert, strreplaceeditor, strreplacebasededittool, fileeditor, applypatch, applydiff,
			patch, movefile, savememory`,
		critic.KindDelete: `delete, deletefile, removefile`,
		critic.KindSearch: `grep, glob, ls, rg, find, search, websearch, googlewebsearch, grepsearch, filesearch, codebasesearch, semanticsearch,
			searchfilecontent, searchfiles, listdir, listdirectory, listfiles, lsp, bashoutput, taskoutput`,
		critic.KindDelegate: `task, agent, spawnagent, invokeagent, workflow, delegate, runsubagent, sendinput, codebaseinvestigator`,
		critic.KindBranch:   `enterworktree`,
		critic.KindLint:     `readlints, getdiagnostics`,
	})
})

// bookkeeping tools do nothing outside the conversation.
var bookkeeping = wordSet(`todowrite todoread writetodos updateplan taskcreate taskupdate tasklist taskget exitplanmode enterplanmode
	askuserquestion askuser requestuserinput question toolsearch think reportintent wait waitagent closeagent writestdin finish submit
	attemptcompletion`)

// toolPhrases maps words that all appear in another tool's name to what it does. The first match wins.
var toolPhrases = []struct {
	kind    critic.Kind
	phrases []string
}{
	{critic.KindCI, []string{"check runs", "workflow runs", "pull status"}},
	{critic.KindRead, []string{"get", "read", "fetch", "view", "navigate", "scrape"}},
	{critic.KindSearch, []string{"search", "list", "find", "query", "lookup"}},
	{critic.KindMessage, []string{"comment", "review create", "issue create", "send", "post", "reply", "notify", "email"}},
	{critic.KindPullRequest, []string{"create pull", "create pr", "open pr", "open pull", "create merge"}},
	{critic.KindMerge, []string{"merge"}},
	{critic.KindBranch, []string{"create branch"}},
	{critic.KindTest, []string{"test", "tests", "pytest"}},
	{critic.KindLint, []string{"lint", "linter"}},
	{critic.KindTypecheck, []string{"typecheck"}},
	{critic.KindBuild, []string{"build"}},
	{critic.KindCommit, []string{"commit"}},
	{critic.KindPush, []string{"push"}},
	{critic.KindDeploy, []string{"deploy"}},
}

// foldName reduces a tool's name to the form that clients share: "functions.Read_File" is "readfile".
func foldName(tool string) string {
	tool = tool[strings.LastIndexByte(tool, '.')+1:]
	if at := strings.LastIndex(tool, "__"); at >= 0 {
		tool = tool[at+2:]
	}
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(tool, "_", ""), "-", ""))
}

// AsksHuman reports whether a tool puts a question to the person at the keyboard.
func AsksHuman(tool string) bool {
	return oneOf(foldName(tool), "askuserquestion", "askuser", "requestuserinput", "question")
}

// EndsTask reports whether a tool is one with which a benchmark agent hands in its work.
func (*Interpreter) EndsTask(tool string) bool {
	return oneOf(strings.ToLower(tool), "finish", "submit", "attempt_completion", "task_complete", "mark_task_complete", "final_answer")
}

func (in *Interpreter) interpretTool(call *critic.Call) []critic.Action {
	if call.Tool == "" {
		signs := readSigns(call.Output)
		return withPrintedTests([]critic.Action{{Command: "a notice"}}, &signs, nil)[1:]
	}
	name := foldName(call.Tool)
	if bookkeeping()[name] {
		return nil
	}
	var actions []critic.Action
	switch kinds := toolKinds()[name]; {
	case kinds == nil:
		actions = []critic.Action{interpretByName(call)}
	case kinds[0] == critic.KindCommand:
		return in.interpretShellTool(name, call)
	case kinds[0] == critic.KindDelegate:
		onlyLooks := containsAny(strings.ToLower(argumentsOf(call).Earliest("subagent_type", "agent_type").Text()), "explore", "plan", "review")
		actions = []critic.Action{{Kind: critic.KindDelegate, Opaque: !call.Followed, Inert: onlyLooks}}
	case kinds[0] == critic.KindLint:
		// An editor's diagnostics are its language servers'.
		actions = []critic.Action{{Kind: critic.KindLint}, {Kind: critic.KindTypecheck}}
	default:
		actions = []critic.Action{fileAction(kinds[0], call)}
		if kinds[0] == critic.KindWrite && actions[0].Targets == nil && strings.Contains(call.Input, "*** Begin Patch") {
			actions = patchActions(call.Input)
		}
	}
	for i := range actions {
		actions[i].Command = call.Tool
	}
	return actions
}

var pathKeys = []string{"file_path", "path", "filePath", "absolute_path", "target_file", "notebook_path", "filename", "file", "url",
	"paths", "urls"}

// argumentsOf indexes a call's input. That of a free-form tool has no members.
func argumentsOf(call *critic.Call) jsontree.Value {
	if !strings.HasPrefix(strings.TrimSpace(call.Input), "{") {
		return jsontree.Value{}
	}
	arguments, _ := jsontree.ParseString(call.Input)
	return arguments
}

// textOf gives a structured argument as its JSON.
func textOf(argument jsontree.Value) string {
	if argument.IsObject() || argument.IsArray() {
		return string(argument.Raw())
	}
	return argument.Text()
}

func fileAction(kind critic.Kind, call *critic.Call) critic.Action {
	action := critic.Action{Kind: kind}
	if kind == critic.KindSearch || kind == critic.KindLint {
		return action
	}
	arguments := argumentsOf(call)
	if kind == critic.KindWrite && arguments.Get("command").Is("view") {
		action.Kind = critic.KindRead
	}
	for target := range arguments.Earliest(pathKeys...).Each() {
		action.Targets = append(action.Targets, textOf(target))
	}
	if action.Kind == critic.KindRead {
		action.Partial = call.Partial || arguments.Any("offset", "limit", "view_range", "start_line", "end_line").Exists()
	}
	return action
}

// interpretByName reads a tool that the tables lack, such as an MCP server's, by the words of its name.
func interpretByName(call *critic.Call) critic.Action {
	words := critic.Words(call.Tool[strings.LastIndex(call.Tool, "__")+1:])
	named := func(phrase string) bool {
		first, second, _ := strings.Cut(phrase, " ")
		return slices.Contains(words, first) && (second == "" || slices.Contains(words, second))
	}
	for _, entry := range toolPhrases {
		if !slices.ContainsFunc(entry.phrases, named) {
			continue
		}
		action := fileAction(entry.kind, call)
		if action.Kind == critic.KindTest {
			signs := readSigns(call.Output)
			action.Outcome, action.Tests = signs.outcomeOf(critic.KindTest), signs.tally(true)
		}
		return action
	}
	if named("skill") {
		// A skill loads instructions, or runs them out of sight.
		return critic.Action{Kind: critic.KindDelegate, Inert: true}
	}
	runsCode := slices.ContainsFunc([]string{"run", "exec", "execute", "eval", "evaluate", "repl", "python", "ipython", "shell", "code",
		"script"}, named)
	return critic.Action{Kind: critic.KindTool, Opaque: runsCode && !named("kill")}
}

func (in *Interpreter) interpretShellTool(name string, call *critic.Call) []critic.Action {
	script := commandArgument(call)
	switch {
	case isJavaScript(call, script):
		return in.interpretJavaScript(script, call)
	case name == "powershell":
		return in.interpretSteps(parsePowerShell(script), call)
	default:
		return in.interpretSteps(parseScript(script), call)
	}
}

func joinArgv(argv jsontree.Value) string {
	var quoted []string
	for arg := range argv.Items() {
		quoted = append(quoted, "'"+strings.ReplaceAll(textOf(arg), "'", `'"'"'`)+"'")
	}
	return strings.Join(quoted, " ")
}

var patchHeaders = map[string]critic.Kind{"Add File": critic.KindWrite, "Update File": critic.KindWrite, "Move to": critic.KindWrite,
	"Delete File": critic.KindDelete}

// patchActions reads the file headers of an apply_patch, whose newlines may still be escaped.
func patchActions(patch string) []critic.Action {
	var actions []critic.Action
	for section := range strings.SplitSeq(patch, "*** ") {
		header, rest, _ := strings.Cut(section, ": ")
		if kind := patchHeaders[header]; kind != "" {
			file, _, _ := strings.Cut(rest, "\n")
			file, _, _ = strings.Cut(file, `\n`)
			actions = append(actions, critic.Action{Kind: kind, Targets: []string{strings.TrimSpace(file)}})
		}
	}
	if actions == nil {
		return []critic.Action{{Kind: critic.KindWrite}}
	}
	return actions
}
