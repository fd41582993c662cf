package secrets

import (
	"path"
	"slices"
	"strings"
)

// program says where a program takes secrets that no name gives away. A flag such as --password needs no entry.
type program struct {
	// words start the command: the program, and then any subcommands.
	words string
	// flags take a secret, and accounts take user:secret.
	flags, accounts string
	// attached is set where the flag alone asks for the password, so that the next word is something else.
	attached bool
	// last is set where the secret is the last argument.
	last bool
}

var programs = []program{
	{words: "mysql", flags: "-p", attached: true},
	{words: "mysqldump", flags: "-p", attached: true},
	{words: "mysqladmin", flags: "-p", attached: true},
	{words: "mariadb", flags: "-p", attached: true},
	{words: "mariadb-dump", flags: "-p", attached: true},
	{words: "7za", flags: "-p", attached: true},
	{words: "unrar", flags: "-p", attached: true},
	{words: "zip", flags: "-P"},
	{words: "unzip", flags: "-P"},
	{words: "sshpass", flags: "-p"},
	{words: "redis-cli", flags: "-a"},
	{words: "valkey-cli", flags: "-a"},
	{words: "mongosh", flags: "-p"},
	{words: "sqlcmd", flags: "-P"},
	{words: "ipmitool", flags: "-P"},
	{words: "mosquitto_pub", flags: "-P"}, //nolint:misspell // the program's name
	{words: "mosquitto_sub", flags: "-P"}, //nolint:misspell // the program's name
	{words: "ldapsearch", flags: "-w"},
	{words: "ldapadd", flags: "-w"},
	{words: "ldapmodify", flags: "-w"},
	{words: "snmpwalk", flags: "-c -A -X"},
	{words: "ssh-keygen", flags: "-N -P"},
	{words: "openssl enc", flags: "-k -K"},
	{words: "nuget push", flags: "-k"},
	{words: "twine upload", flags: "-p"},
	{words: "gh secret set", flags: "-b --body"},
	{words: "keyvault secret set", flags: "--value"},
	{words: "ssm put-parameter", flags: "--value"},
	{words: "secretsmanager", flags: "--secret-string"},
	{words: "security add-generic-password", flags: "-w"},
	{words: "security unlock-keychain", flags: "-p"},
	{words: "curl", flags: "-b --cookie --oauth2-bearer", accounts: "-u --user -U --proxy-user"},
	{words: "lftp", accounts: "-u"},
	{words: "smbclient", accounts: "-U --user"},
	{words: "htpasswd -b", last: true},
	{words: "rabbitmqctl add_user", last: true},
	{words: "vault login", last: true},
	{words: "cargo login", last: true},
	// By convention, -p is the password of any program that logs in.
	{words: "login", flags: "-p"},
}

// userFlags show that -p or -P in the same command may be a password.
var userFlags = []string{"-u", "-U", "--user", "--username"}

// readsSecret are the arguments of commands that read a secret from a pipe.
var readsSecret = [...]string{"--password-stdin", "--with-token", "sudo -S", "chpasswd", "secret set", "secret put", "secret create"}

func commandCues() []*cue {
	cues := []*cue{{text: " -u ", anyCase: true, inspect: (*search).command}, {text: " --user", inspect: (*search).command}}
	for _, p := range programs {
		name, _, _ := strings.Cut(p.words, " ")
		if len(name) < anchorSize {
			name = p.words
		}
		cues = append(cues, &cue{text: name + " ", inspect: (*search).command})
	}
	for _, text := range readsSecret {
		cues = append(cues, &cue{text: text, inspect: (*search).pipedSecret})
	}
	return cues
}

const (
	maxCommand = 4 << 10
	// maxDepth bounds commands that are quoted in commands.
	maxDepth = 3
)

// command parses the rest of the command that a cue is in. Starting there finds it wherever it stands:
// after sudo or docker exec, in the script of bash -c, in a log or in prose.
func (s *search) command(start, _ int) {
	if start < s.parsedTo || s.text[start] != ' ' && !startsWord(s.text, start) {
		return
	}
	words, unread := shellWords(s.text, start)
	s.parsedTo = start + 1
	// Each cue in what could not be parsed starts another try, which on a line of nothing else would take quadratic time.
	if s.wasted += unread; s.wasted > 4*(start+maxCommand) {
		defer func() { s.parsedTo += unread }()
	}
	for i, word := range words {
		s.parsedTo = word.end
		if strings.Contains(word.text, " ") && s.depth < maxDepth {
			for _, inner := range find(word.text, s.depth+1) {
				s.hide(word.start+inner.start, word.start+inner.end)
			}
		}
		for _, p := range programs {
			if arguments, starts := p.argumentsIn(words[i:]); starts {
				s.arguments(p, arguments)
			}
		}
	}
	s.passwordBesideUser(words)
}

// maxArguments keeps a line that names a program again and again from taking quadratic time.
const maxArguments = 64

func (p program) argumentsIn(words []word) (arguments []word, starts bool) {
	if first, _, _ := strings.Cut(p.words, " "); !strings.HasSuffix(words[0].text, first) {
		return nil, false
	}
	for name := range strings.SplitSeq(p.words, " ") {
		if len(words) == 0 || path.Base(words[0].text) != name {
			return nil, false
		}
		words = words[1:]
	}
	return words[:min(len(words), maxArguments)], true
}

func (s *search) arguments(p program, words []word) {
	for flag := range strings.FieldsSeq(p.flags) {
		if value, found := valueOf(flag, words, p.attached); found {
			s.hideWord(value)
		}
	}
	for flag := range strings.FieldsSeq(p.accounts) {
		account, _ := valueOf(flag, words, false)
		if separator := strings.IndexAny(account.text, ":,%"); separator == len(account.text)-1 && separator > 0 {
			s.hideWord(word{account.text[:separator], span{account.start, account.end - 1}}) // A key as the user, with no password.
		} else if separator >= 0 {
			s.hideWord(account.from(separator + 1))
		}
	}
	if p.last && len(words) > 0 {
		if last := words[len(words)-1]; looksChosen(last.text) || looksGenerated(last.text, 12) {
			s.hideWord(last)
		}
	}
}

// passwordBesideUser needs a value that looks like a password, since -p is also a port, a path or a priority.
func (s *search) passwordBesideUser(words []word) {
	hasUser := slices.ContainsFunc(userFlags, func(flag string) bool {
		_, found := valueOf(flag, words, false)
		return found
	})
	for _, flag := range []string{"-p", "-P"} {
		if value, _ := valueOf(flag, words, false); hasUser && looksChosen(value.text) {
			s.hideWord(value)
		}
	}
}

// valueOf returns a flag's first value, written as -f value, -fvalue, -abf value or --flag=value.
func valueOf(flag string, words []word, attachedOnly bool) (value word, found bool) {
	isShort := len(flag) == 2
	for i, w := range words {
		endsGroup := isShort && len(w.text) <= 5 && hasPrefix(w.text, "-") && hasSuffix(w.text, flag[1:]) &&
			runEnd(w.text, 1, 4, "") == len(w.text) && !strings.HasPrefix(w.text, flag)
		switch {
		case w.text == flag || endsGroup:
			if !attachedOnly && i+1 < len(words) && !strings.HasPrefix(words[i+1].text, "-") {
				return words[i+1], true
			}
		case strings.HasPrefix(w.text, flag+"="):
			return w.from(len(flag) + 1), true
		case isShort && strings.HasPrefix(w.text, flag):
			return w.from(len(flag)), true
		}
	}
	return word{}, false
}

func (s *search) hideWord(w word) {
	isVariable := hasPrefix(w.text, "$") && s.text[w.start-1] != '\''
	if !isVariable && !isReference(w.text) {
		s.hide(w.start, w.end)
	}
}

// pipedSecret hides what echo or printf writes to a command that reads a secret.
func (s *search) pipedSecret(start, _ int) {
	from := max(0, start-maxValue)
	pipe := strings.LastIndexAny(s.text[from:start], "|\n")
	if pipe < 0 || s.text[from+pipe] != '|' {
		return
	}
	line := s.text[from : from+pipe]
	if writer := max(strings.LastIndex(line, "echo "), strings.LastIndex(line, "printf ")); writer >= 0 {
		words, _ := shellWords(s.text[:from+pipe], from+writer)
		if len(words) > 1 && skip(s.text, words[len(words)-1].end, `"' `) == from+pipe {
			s.hideWord(words[len(words)-1])
		}
	}
}
