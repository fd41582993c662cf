package secrets

import (
	"slices"
	"strings"
	"sync"
)

// program says where a program takes secrets that no name gives away. A flag such as --password needs no entry.
type program struct {
	// words start the command: the program, and then any subcommands, which may follow other flags.
	// A word that ends in a full stop starts an argument.
	words string
	// flags take a secret, accounts take user:secret, and each of entries takes name=secret.
	flags, accounts, entries string
	// attached is set where the flag alone asks for the password, so that the next word is something else.
	attached bool
	// last is set where the secret is the last argument.
	last bool
	// operands is how many arguments other than flags such a command needs, where its secret may be a plain word.
	operands int
	// connects is set where an argument is user/secret@database.
	connects bool
	// unless are the flags that show another program of the same name, whose last argument is no secret.
	unless string
	// sets is set where the last two arguments are a setting's name and its value.
	sets bool
}

var programs = []program{
	{words: "mysql", flags: "-p", attached: true},
	{words: "mysqldump", flags: "-p", attached: true},
	{words: "mysqladmin", flags: "-p", attached: true},
	{words: "mariadb", flags: "-p", attached: true},
	{words: "mariadb-dump", flags: "-p", attached: true},
	{words: "mysqladmin", flags: "password"},
	{words: "7z", flags: "-p", attached: true},
	{words: "7za", flags: "-p", attached: true},
	{words: "unrar", flags: "-p", attached: true},
	{words: "zip", flags: "-P"},
	{words: "unzip", flags: "-P"},
	{words: "sshpass", flags: "-p"},
	{words: "redis-cli", flags: "-a requirepass"},
	{words: "valkey-cli", flags: "-a"},
	{words: "mongosh", flags: "-p"},
	{words: "mongo", flags: "-p"},
	{words: "mongodump", flags: "-p"},
	{words: "mongorestore", flags: "-p"},
	{words: "mongoimport", flags: "-p"},
	{words: "mongoexport", flags: "-p"},
	{words: "cqlsh", flags: "-p"},
	{words: "cypher-shell", flags: "-p"},
	{words: "sqlcmd", flags: "-P"},
	{words: "bcp", flags: "-P"},
	{words: "isql", flags: "-P -p"},
	{words: "isql", last: true, operands: 3, unless: "-U -S -P -u -p -i"},
	{words: "iusql", last: true, operands: 3},
	{words: "osql", flags: "-P"},
	{words: "tsql", flags: "-P"},
	{words: "sqlplus", connects: true},
	{words: "sqlldr", connects: true},
	{words: "expdp", connects: true},
	{words: "impdp", connects: true},
	{words: "ipmitool", flags: "-P"},
	{words: "mosquitto_pub", flags: "-P"}, //nolint:misspell // the program's name
	{words: "mosquitto_sub", flags: "-P"}, //nolint:misspell // the program's name
	{words: "ldapsearch", flags: "-w"},
	{words: "ldapadd", flags: "-w"},
	{words: "ldapmodify", flags: "-w"},
	{words: "ldapdelete", flags: "-w"},
	{words: "ldapwhoami", flags: "-w"},
	{words: "ldappasswd", flags: "-w -s -a"},
	{words: "useradd", flags: "-p"},
	{words: "usermod", flags: "-p"},
	{words: "plink", flags: "-pw"},
	{words: "pscp", flags: "-pw"},
	{words: "nmcli", flags: "password"},
	{words: "signtool", flags: "/p"},
	{words: "altool", flags: "-p"},
	{words: "caddy hash-password", flags: "-p --plaintext"},
	{words: "snmpwalk", flags: "-c -A -X"},
	{words: "ssh-keygen", flags: "-N -P"},
	{words: "openssl enc", flags: "-k -K"},
	{words: "nuget push", flags: "-k"},
	{words: "twine upload", flags: "-p"},
	{words: "secret set", flags: "-b --body"},
	{words: "secret generic", entries: "--from-literal"},
	{words: "keyvault secret set", flags: "--value"},
	{words: "ssm put-parameter", flags: "--value"},
	{words: "secretsmanager", flags: "--secret-string"},
	{words: "security add-generic-password", flags: "-w"},
	{words: "security unlock-keychain", flags: "-p"},
	{words: "security create-keychain", flags: "-p"},
	{words: "security import", flags: "-P"},
	{words: "security set-key-partition-list", flags: "-k"},
	{words: "openssl", accounts: "-pass -passin -passout"},
	{words: "etcdctl", accounts: "--user"},
	{words: "jenkins-cli.jar", accounts: "-auth"},
	{words: "http", accounts: "-a --auth"},
	{words: "curl", flags: "-b --cookie --oauth2-bearer", accounts: "-u --user -U --proxy-user"},
	{words: "ab", accounts: "-A -P"},
	{words: "lftp", accounts: "-u"},
	{words: "smbclient", accounts: "-U --user"},
	{words: "htpasswd -b", last: true, operands: 2},
	{words: "mosquitto_passwd -b", last: true, operands: 2}, //nolint:misspell // the program's name
	{words: "mkpasswd", last: true, operands: 1},
	{words: "openssl passwd", last: true, operands: 1},
	{words: "wpa_passphrase", last: true, operands: 2},
	{words: "rabbitmqctl add_user", last: true, operands: 2},
	{words: "rabbitmqctl change_password", last: true, operands: 2},
	{words: "rabbitmqctl authenticate_user", last: true, operands: 2},
	{words: "redis-cli AUTH", last: true, operands: 1},
	{words: "redis-cli auth", last: true, operands: 1},
	{words: "mc alias set", last: true, operands: 4},
	{words: "mc admin user add", last: true, operands: 3},
	{words: "net user", last: true, operands: 2},
	{words: "net use", last: true, operands: 3},
	{words: "cf auth", last: true, operands: 2},
	{words: "reset-admin-password", last: true, operands: 1},
	{words: "neo4j-admin dbms set-initial-password", last: true, operands: 1},
	{words: "poetry config http-basic.", last: true, operands: 2},
	{words: "composer config http-basic.", last: true, operands: 2},
	{words: "pulumi config set --secret", last: true, operands: 2},
	{words: "user-secrets set", last: true, operands: 2},
	{words: "ConvertTo-SecureString", last: true, operands: 1},
	{words: "vault operator unseal", last: true},
	{words: "vault login", last: true},
	{words: "cargo login", last: true},
	{words: "setx", sets: true},
	{words: "setenv", sets: true},
	{words: "git config", sets: true},
	{words: "bundle config", sets: true},
	{words: "config set", sets: true},
	{words: "configure set", sets: true},
	// By convention, -p is the password of any program that logs in.
	{words: "login", flags: "-p"},
}

// userFlags show that -p or -P in the same command may be a password.
var userFlags = []string{"-u", "-U", "--user", "--username"}

// readsSecret are the arguments of commands that read a secret from a pipe.
var readsSecret = [...]string{
	"--password-stdin", "--with-token", "sudo -S", "chpasswd", "passwd --stdin", "secret set", "secret put", "secret create",
}

func commandCues() []*cue {
	cues := []*cue{
		{text: " -u", anyCase: true, inspect: (*search).command}, {text: " --user", inspect: (*search).command},
		{text: " -p", anyCase: true, inspect: (*search).passwordBeforeUser},
	}
	// Git's own flags stand between its name and "config".
	cues = append(cues, programCue("git -", "git"), &cue{text: "BUNDLE_", inspect: (*search).bundlerVariable})
	for _, p := range programs {
		name, _, _ := strings.Cut(p.words, " ")
		text := name + " "
		if p.sets {
			text = p.words + " " // "git" and "config" alone are too common.
		}
		if !slices.ContainsFunc(cues, func(c *cue) bool { return c.text == text }) {
			cues = append(cues, programCue(text, name))
		}
	}
	for _, text := range readsSecret {
		cues = append(cues, &cue{text: text, inspect: (*search).pipedSecret})
	}
	return cues
}

// programCue spares the parsing of a line that lacks the program's subcommands.
func programCue(text, name string) *cue {
	return &cue{text: text, inspect: func(s *search, start, end int) {
		if !s.mayStartCommand(start) {
			return
		}
		line := s.text[start:lineEnd(s.text, start)]
		if slices.ContainsFunc(programsByName()[name], func(p *program) bool { return p.mayBeIn(line) }) {
			s.command(start, end)
		}
	}}
}

var programsByName = sync.OnceValue(func() map[string][]*program {
	named := map[string][]*program{}
	for i := range programs {
		name, _, _ := strings.Cut(programs[i].words, " ")
		named[name] = append(named[name], &programs[i])
	}
	return named
})

func (p *program) mayBeIn(line string) bool {
	for word := range strings.SplitSeq(p.words, " ") {
		if word[0] != '-' && !strings.Contains(line, word) {
			return false
		}
	}
	return true
}

func (s *search) mayStartCommand(start int) bool {
	return start >= s.parsedTo && (s.text[start] == ' ' || startsWord(s.text, start))
}

const (
	maxCommand = 4 << 10
	// maxDepth bounds commands that are quoted in commands.
	maxDepth = 3
)

// command parses the rest of the command that a cue is in. Starting there finds it wherever it stands:
// after sudo or docker exec, in the script of bash -c, in a log or in prose.
func (s *search) command(start, _ int) {
	if !s.mayStartCommand(start) {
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
		for _, p := range programsByName()[programName(word)] {
			if arguments, starts := p.argumentsIn(words[i:]); starts {
				s.arguments(p, arguments)
			}
		}
	}
	s.passwordBesideUser(words)
}

// maxArguments keeps a line that names a program again and again from taking quadratic time.
const maxArguments = 64

func (p *program) argumentsIn(words []word) (arguments []word, starts bool) {
	words = words[:min(len(words), maxArguments)]
	for name := range strings.SplitSeq(p.words, " ") {
		at := 0
		for at < len(words) && !isNamed(words[at], name) && (isFlag(words[at]) || at > 0 && isFlag(words[at-1])) {
			at++
		}
		if at == len(words) || !isNamed(words[at], name) {
			return nil, false
		}
		words = words[at+1:]
	}
	return words, true
}

// programName drops a word's folder, and the line before it where a newline is written as an escape.
func programName(w word) string {
	name := w.text[strings.LastIndexByte(w.text, '/')+1:]
	if at := strings.LastIndex(name, `\n`); at >= 0 {
		return name[at+len(`\n`):]
	}
	return name
}

// isNamed also finds -b in -nbB.
func isNamed(w word, name string) bool {
	inGroup := len(name) == 2 && name[0] == '-' && len(w.text) <= 5 && hasPrefix(w.text, "-") && strings.Contains(w.text, name[1:])
	return inGroup || programName(w) == name || hasSuffix(name, ".") && hasPrefix(w.text, name)
}

// isFlag takes in the flags of Windows, and with them absolute paths, which are no secret either.
func isFlag(w word) bool { return hasPrefix(w.text, "-", "/") }

func (s *search) arguments(p *program, words []word) {
	for flag := range strings.FieldsSeq(p.flags) {
		if value, found := valueOf(flag, words, p.attached); found {
			s.hideWord(value)
		}
	}
	for flag := range strings.FieldsSeq(p.accounts) {
		account, _ := valueOf(flag, words, false)
		if separator := strings.IndexAny(account.text, ":,%"); separator == len(account.text)-1 && separator > 0 {
			s.hideWord(word{account.text[:separator], span{account.start, account.end - 1}}) // A key as the user, with no password.
		} else if separator >= 0 && !hasPrefix(account.text, "env:", "file:") {
			s.hideWord(account.from(separator + 1))
		}
	}
	for i := 0; p.entries != "" && i < len(words); i++ {
		entry, _ := valueOf(p.entries, words[i:], false)
		if name, _, found := strings.Cut(entry.text, "="); found && strings.HasPrefix(words[i].text, p.entries) {
			s.hideWord(entry.from(len(name) + 1))
		}
	}
	if p.sets {
		s.setting(p, words)
	}
	if !p.last && !p.connects || hasFlag(words, strings.Fields(p.unless)) {
		return
	}
	switch operands := slices.DeleteFunc(slices.Clone(words), isFlag); {
	case len(operands) < max(p.operands, 1):
	case p.connects:
		if _, rest, found := strings.Cut(operands[0].text, "/"); found && !hasPrefix(operands[0].text, "@") {
			secret := operands[0].from(len(operands[0].text) - len(rest))
			if at := strings.LastIndexByte(secret.text, '@'); at >= 0 {
				secret.end = secret.start + at
			}
			s.hideWord(secret)
		}
	default:
		// One more may be a flag's value. With more than that, the words may be a sentence about the command.
		last, fits := operands[len(operands)-1], p.operands > 0 && len(operands) <= p.operands+1 && !isSentence(operands)
		if fits || looksChosen(last.text) || looksGenerated(last.text, 12) {
			s.hideWord(last)
		}
	}
}

// setting hides a value that its name gives away, and the password of the account that Bundler keeps for a host.
func (s *search) setting(p *program, words []word) {
	// npm's names start with //.
	operands := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.text == "set" || isFlag(w) && !hasPrefix(w.text, "//") })
	// A third may be a flag's value.
	if len(operands) < 2 || len(operands) > 3 || isSentence(operands) {
		return
	}
	name, value := operands[len(operands)-2].text, operands[len(operands)-1]
	switch password, isAccount := passwordOfAccount(value); {
	case p.words == "bundle config" && isAccount && strings.Contains(name, "."):
		s.hideWord(password)
	case p.words == "git config" && !strings.Contains(name, "."):
	case isSecret(name, value.text, literal):
		s.hideWord(value)
	}
}

// passwordOfAccount returns the second half of user:password.
func passwordOfAccount(account word) (password word, isAccount bool) {
	user, rest, _ := strings.Cut(account.text, ":")
	if rest == "" || strings.ContainsAny(user, "/= ") {
		return word{}, false
	}
	return account.from(len(user) + 1), true
}

// bundlerVariable hides the password in BUNDLE_GEMS__EXAMPLE__COM=user:password, where each __ is a dot of the host.
func (s *search) bundlerVariable(start, end int) {
	end = runEnd(s.text, end, maxValue, "_")
	operator, from := operatorAt(s.text, end)
	if !strings.Contains(s.text[start:end], "__") || operator != "=" && operator != ":" {
		return
	}
	valueStart, valueEnd, inQuotes := quoted(s.text, from)
	if !inQuotes {
		valueStart, valueEnd = from, unquoted(s.text, from, "")
	}
	if password, isAccount := passwordOfAccount(wordAt(s.text, valueStart, valueEnd)); isAccount {
		s.hideWord(password)
	}
}

// isSentence reports whether the words after a program's name speak of it, as in "isql is not installed".
func isSentence(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool { return slices.Contains(joiningWords, w.text) })
}

var joiningWords = strings.Fields("is are was the to and or not for with from of in on")

func hasFlag(words []word, flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		_, found := valueOf(flag, words, false)
		return found
	})
}

// passwordBeforeUser parses from a -p only if a user may follow, since most are no password.
func (s *search) passwordBeforeUser(start, end int) {
	if rest := s.text[end:lineEnd(s.text, end)]; strings.Contains(rest, "-u") || strings.Contains(rest, "-U") {
		s.command(start, end)
	}
}

// passwordBesideUser needs a value that looks like a password, since -p is also a port, a path or a priority.
func (s *search) passwordBesideUser(words []word) {
	hasUser := hasFlag(words, userFlags)
	for _, flag := range []string{"-p", "-P"} {
		if value, _ := valueOf(flag, words, false); hasUser && looksChosen(value.text) {
			s.hideWord(value)
		}
	}
}

// valueOf returns a flag's first value, written as -f value, -fvalue, -abf value or --flag=value.
func valueOf(flag string, words []word, attachedOnly bool) (value word, found bool) {
	isShort := len(flag) == 2 && flag[0] == '-'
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

// pipedSecret hides what echo, printf or a here-string writes to a command that reads a secret.
func (s *search) pipedSecret(start, _ int) {
	if end := upTo(s.text, start, maxValue, "\n;&|<"); strings.HasPrefix(s.text[end:], "<<<") {
		if words, _ := shellWords(s.text, end+len("<<<")); len(words) > 0 {
			s.hideWord(words[0])
		}
	}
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
