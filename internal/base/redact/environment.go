package redact

import (
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/proc"
)

// randomLength is the fewest characters of a value that is presumed secret with little help from its name.
const randomLength = 20

// The words of a variable's name, in upper case.
var (
	// secretEndings end a word that leaves no doubt, as in PGPASSWORD.
	secretEndings = strings.Fields(`SECRET SECRETS TOKEN TOKENS PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS
		APIKEY ACCESSKEY PRIVATEKEY SECRETKEY SSHPASS`)
	// secretWords leave no doubt as whole words.
	secretWords = strings.Fields("PASS PWD PAT CREDS")
	// doubtfulWords also name many an ordinary setting.
	doubtfulWords = strings.Fields("KEY KEYS AUTH AUTHORIZATION BEARER COOKIE JWT")
	// describingWords end a name whose value says something about a secret, and is not one.
	describingWords = strings.Fields(
		`ACCOUNT ALG ALGORITHM ALIAS ARN AUDIENCE BACKEND BINDINGS BUCKET CLASS CMD COMMAND DIR
		DIRECTORY DOMAIN EMAIL ENABLED ENDPOINT ENV EXPIRATION EXPIRES EXPIRY FIELD FILE FILENAME FINGERPRINT FORMAT HELPER HOST ID
		ISSUER LENGTH LIFETIME LIMIT LOCATION MANAGER METHOD MODE MODEL NAME NAMESPACE OPTIONS OPTS PATH POLICY PREFIX PROFILE PROJECT
		PROMPT PROVIDER REALM REGION ROLE SCHEME SCOPE SCOPES SERVER SERVICE SOCK SOCKET SOURCE STORE STRATEGY TABLE TIMEOUT TTL TYPE
		URI URL USER USERNAME VAR VERSION`,
	)
	// publicWords mark a key that is meant to be seen, or that opens nothing.
	publicWords = strings.Fields("PUBLIC PUBLISHABLE PUB CACHE CONFIG PARTITION SORT PROJECT ISSUE IDEMPOTENCY")
)

var (
	placeholders = []string{
		"${",
		"<",
		"{{",
		"your-",
		"your_",
		"changeme",
		"change-me",
		"change_me",
		"placeholder",
		"xxxxxxxx",
	}
	fileEndings = strings.Fields(".conf .crt .env .gpg .json .key .p12 .pem .sock .toml .txt .yaml .yml")
)

// Environment returns the secrets among all of the variables. No one has
// declared these, so it is warier than Declared: a path, a plain address, a
// placeholder and the name or kind of a secret are none.
func Environment(host proc.Env) (secrets []string) {
	for _, variable := range host {
		name, value, _ := strings.Cut(variable, "=")
		value = strings.TrimSpace(value)
		if !long(value) || strings.HasPrefix(name, "BASH_FUNC_") {
			continue
		}
		for word := range strings.FieldsSeq(value) {
			secrets = append(secrets, inAddress(name, word)...)
		}
		secrets = append(secrets, byShape(value)...)
		weight := weigh(name)
		if weight != ordinary && !isReference(value) && (weight == certain || looksRandom(value)) {
			secrets = append(secrets, value)
			scheme, token, _ := strings.Cut(value, " ")
			if long(token) && slices.Contains([]string{"Bearer", "Basic"}, scheme) {
				secrets = append(secrets, token)
			}
		}
	}
	return secrets
}

// vendorPrefixes begin the tokens of well-known services.
var vendorPrefixes = strings.Fields(
	"sk- sk_live_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- AIza npm_ hf_",
)

// byShape returns the secrets that a value gives away whatever its variable is called: a
// vendor's token, and the password in a connection string.
func byShape(value string) (secrets []string) {
	isToken := slices.ContainsFunc(vendorPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
	if isToken && len(value) >= randomLength && strings.ContainsFunc(value, unicode.IsDigit) &&
		!strings.ContainsAny(value, " /") {
		secrets = append(secrets, value)
	}
	// As in "AccountName=a;AccountKey=b" and "host=a password=b".
	settings := strings.FieldsFunc(value, func(r rune) bool { return r == ';' || r == ' ' })
	for _, setting := range settings {
		key, secret, _ := strings.Cut(setting, "=")
		named := slices.Contains([]string{"password", "pwd", "accountkey", "sharedaccesskey"}, strings.ToLower(key))
		if named && len(settings) > 1 && long(secret) && !isReference(secret) {
			secrets = append(secrets, secret)
		}
	}
	// As in MySQL's "user:password@tcp(host)/name".
	if login, _, found := strings.Cut(value, "@tcp("); found {
		if _, password, _ := strings.Cut(login, ":"); long(password) && !isReference(password) {
			secrets = append(secrets, password)
		}
	}
	return secrets
}

// A suspicion is what a variable's name says of its value.
type suspicion int

const (
	ordinary suspicion = iota
	doubtful
	certain
)

// NamesSecret reports whether a name, whose words are parted by anything but letters, is one that secrets have.
func NamesSecret(name string) bool { return weigh(name) != ordinary }

func weigh(name string) suspicion {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	joined := strings.Join(words, "")
	isSecret := func(word string) bool {
		return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}
	switch {
	case strings.HasSuffix(joined, "ACCESSKEYID"),
		strings.HasSuffix(joined, "SECRETID") && strings.Contains(joined, "VAULT"):
		return doubtful
	case len(words) == 0, slices.Contains(describingWords, words[len(words)-1]):
		return ordinary
	case slices.ContainsFunc(words, isSecret), isSecret(joined) && !slices.Contains(words, "PUBLIC"), has(secretWords):
		return certain
	case has(doubtfulWords) && !has(publicWords), words[len(words)-1] == "AUTH":
		return doubtful
	}
	return ordinary
}

// isReference reports whether a value points at a secret, or stands in for one.
func isReference(value string) bool {
	lower := strings.ToLower(value)
	if slices.ContainsFunc(placeholders, func(start string) bool { return strings.HasPrefix(lower, start) }) {
		return true
	}
	if scheme, _, found := strings.Cut(lower, "://"); found && !strings.ContainsAny(scheme, "\"' \n") {
		return true // inAddress finds what is secret in it
	}
	return isPath(value)
}

func isPath(value string) bool {
	switch {
	case strings.HasPrefix(value, "~/"), strings.HasPrefix(value, "./"), strings.HasPrefix(value, "../"),
		slices.Contains(fileEndings, path.Ext(value)):
		return true
	case !strings.HasPrefix(value, "/"):
		return false
	}
	// One key in 64 starts with a slash, as base64 has it.
	first, _, _ := strings.Cut(value[1:], "/")
	_, err := os.Lstat("/" + first)
	return err == nil && first != "" || strings.ToLower(value) == value
}

func looksRandom(value string) bool {
	last := value[strings.LastIndexByte(value, ' ')+1:] // after a scheme such as Bearer
	return len(last) >= randomLength || long(last) && strings.ContainsFunc(last, unicode.IsDigit)
}

// inAddress returns the credentials that a URL carries.
func inAddress(name, text string) (secrets []string) {
	if !strings.Contains(text, "://") {
		return nil
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil
	}
	if password, _ := address.User.Password(); long(password) && !isReference(password) {
		secrets = append(secrets, password)
	}
	if user := address.User.Username(); len(user) >= randomLength && !strings.ContainsAny(user, "@.") {
		secrets = append(secrets, user)
	}
	for key, values := range address.Query() {
		if weigh(key) != ordinary && long(values[0]) && !isReference(values[0]) {
			secrets = append(secrets, values[0])
		}
	}
	isHook := strings.Contains(strings.ToUpper(name), "WEBHOOK")
	if rest := address.RequestURI(); isHook && len(rest) >= randomLength &&
		strings.ContainsFunc(rest, unicode.IsDigit) {
		secrets = append(secrets, text)
	}
	return secrets
}
