package settingsfile

import (
	"strings"
	"testing"
)

// In a sample, «» mark what must go. Where something takes its place, that follows a bar.
var samples = []struct{ name, text string }{
	{".npmrc", "node-options=--expose-gc\n//r.test/:_authToken=«PLUM»\n_auth = \"«PLUM==»\"\n//r.test/:_password=«PLUM #1»\nalways-auth=true\nsave-exact\n"},
	{"web/.npmrc", "//r.test/:_authToken=${NPM_TOKEN}\n@auth:registry=https://«me:PLUM@»r.test:8080/@auth/\nproxy=«me:PLUM@»proxy.test:80\n"},
	{".npmrc", "# Use the mirror\n;« //r.test/:_authToken=PLUM| (hidden by landrail)»\nfund=false #« token PLUM| (hidden by landrail)»\n«PLUM 7»\nx=1\n"},
	{".npmrc", "registry=https://r.test/«aB3dE5fG7hJ9kL1mPLUM2pQ4|hidden»/\nmystery=«aB3dE5fG7hJ9kL1mPLUM2pQ4»\nx=«ghp_PLUM567890123456789012»\n"},
	{".npmrc", "registry=https://r.test:4873/@scope/\npublic-hoist-pattern[]=*eslint*\nother=https://${USER}:${PASS}@r.test/\nb=https://«me:PL/UM@x@»r.test/\n"},
	{".yarnrc", "# yarn lockfile v1\nyarn-path \".yarn/releases/yarn-1.22.19.cjs\"\n\"//r.test/:_authToken\" \"«PLUM»\"\n--install.frozen-lockfile true\n"},
	{".yarnrc.yml", "nodeLinker: pnp\nnpmAuthToken: «PLUM|\"\"» # é\nnpmScopes:\n  é: {npmAuthIdent: '«me:PLUM»', npmAlwaysAuth: true}\n  b:\n    npmAuthToken: \"${T:-}\"\n  c:\n    npmAuthToken: \"«${T:-PLUM}»\"\n"},
	{".yarnrc.yml", "yarnPath: .yarn/releases/yarn-4.5.0.cjs\npackageExtensions:\n  a@*:\n    dependencies:\n      jsonwebtoken: \"*\"\nplugins:\n  - checksum: 0a1b2c3d4e5f6a7b8c9d0a1b2c3d\n"},
	{".yarnrc.yml", "npmScopes:\n  a: {npmAuthToken: «PLUM|\"\"»}\n  b:\n    npmAuthToken: «>-\n      PLUM\n\n      PLUM|\"\"\n\n\n»\n    npmAuthIdent: \"«me:PL\\x55M»\"\nnote: >\n  stays\nnodeLinker: pnp\n"},
	{".yarnrc.ci.yml", "npmAuthToken: «>\n  PLUM|\"\"\n »"},
	{".npmrc.ci", "//r.test/:_authToken=«PLUM»\n"},
	{"bin/write-npmrc", "#!/bin/sh\nnpm config set fund false\n"},
	{"bunfig.toml", "[install]\nregistry = { url = \"https://r.test\", token = \"«PLUM»\" }\n[install.scopes]\na = \"https://«me:PLUM@»r.test/#x\"\nb = { password = \"$PASS\" }\nc.password = «1234|\"\"»\n"},
	{".pypirc", "[distutils]\nindex-servers =\n    pypi\n    own\n\n[pypi]\nusername = __token__\npassword = «PLUM»\n[own]\n  username: me\n  password: «PLUM\n    PLUM|\n»\n"},
	{"pip.conf", "[global]\nextra-index-url =\n    https://«PLUM@»a.test/simple\n    https://b.test/simple?token=«PLUM»\ntimeout = 60\n"},
	{"uv.toml", "publish-password = '''«PLUM»'''\n[[index]]\nurl = \"https://«me:PLUM@»r.test/simple\"\n#« url = \"https://me:PLUM@old.test\"| (hidden by landrail)»\n"},
	{".cargo/config.toml", "[registry]\nglobal-credential-providers = [\"cargo:token\"]\ntoken = \"«PL\\u0055M»\"\n[env]\nAPI_KEY = { value = \"«PLUM»\", force = true }\n[target.x86_64-unknown-linux-gnu]\nlinker = \"x86_64-unknown-linux-gnu-gcc\"\n"},
	{".bundle/config", "---\nBUNDLE_PATH: \"vendor/bundle\"\nBUNDLE_GEMS__EXAMPLE__TEST: \"«me:PLUM»\"\nBUNDLE_BUILD__PG: \"--with-pg-dir=/opt\"\nBUNDLE_HTTPS://R__TEST/: \"«PLUM»\"\n"},
	{"gradle.properties", "org.gradle.jvmargs=-Xmx2g -Dhttp.proxyPassword=«PLUM» -Dfile.encoding=UTF-8\nstorePassword «PLUM\\\n  PLUM|\n»\nkeyAlias=debug\njsonwebtoken=0.11.5\nrepo=https\\://«me:PLUM@»r.test\nsonar.login : «PLUM»\n"},
	{"NuGet.Config", "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<configuration><config><add value='«PLUM»' key='http_proxy.password'/><add key=\"repositoryPath\" value=\"lib\"/></config>\n<packageSourceCredentials><a><add key=\"ClearTextPassword\" value=\"«PL&amp;UM»\" /><add key=\"Password\" value=\"%PASS%\" /></a></packageSourceCredentials>\n<apikeys><add key=\"https://r.test\" value=\"«PLUM»\"/></apikeys></configuration>\n"},
	{".mvn/settings.xml", "<settings>\n<!--« <password>PLUM</password>| (hidden by landrail)»-->\n<server><id>a</id><password>«<![CDATA[PLUM]]>»</password><passphrase>${env.P}</passphrase>\n<httpHeaders><property><name>Job</name><value>«PLUM»</value></property></httpHeaders></server></settings>\n"},
	{"auth.json", "{\n\"github-oauth\": {\"github.test\": \"«PLUM»\"},\n\"http-basic\": {\"r.test\": {\"username\": \"«me»\", \"password\": \"«PLUM»\"}}\n}\n"},
	{"locales/en/auth.json", "{\"password\": \"Your password\"}\n"},
	{"res/xml/settings.xml", "<PreferenceScreen><A key=\"password\">Password</A></PreferenceScreen>\n"},
}

func expand(sample string) (original, shown string) {
	parts := strings.FieldsFunc("."+sample, func(r rune) bool { return r == '«' || r == '»' })
	for i, part := range parts {
		gone, instead := part, part
		if i%2 == 1 {
			gone, instead, _ = strings.Cut(part, "|")
		}
		original, shown = original+gone, shown+instead
	}
	return original[1:], shown[1:]
}

func TestOnlyCredentialsGoHoweverAFileIsSaved(t *testing.T) {
	for _, sample := range samples {
		for _, save := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			original, want := expand(save(sample.text))
			if got, ok := Scrub(sample.name, original); got != want || !ok {
				t.Errorf("%s: %t\n got %q\nwant %q", sample.name, ok, got, want)
			}
			if got, _ := Restore(sample.name, original, want); got != original {
				t.Errorf("%s came back as %q", sample.name, got)
			}
		}
	}
}

func TestWhatCannotBeReadIsNotShown(t *testing.T) {
	for _, c := range []struct{ name, text string }{
		{"notes.txt", "a"},
		{".npmrc", "a=\x00PLUM"},
		{".npmrc", "\xff\xfe_\x00a\x00u\x00t\x00h\x00=\x00P\x00"},
		{".npmrc", strings.Repeat("a=b\n", MaxSize)},
		{".yarnrc.yml", "npmAuthToken: [PLUM"},
		{".yarnrc.yml", "a: &x PLUM\nnpmAuthToken: *x\n"},
		{"uv.toml", "token = PLUM"},
		{"settings.xml", "<settings><password>PLUM</settings>"},
		{"settings.xml", "<!DOCTYPE s [<!ENTITY p \"PLUM\">]><settings ></settings>"},
		{"auth.json", `{"bearer": {"a": "PLUM"`},
	} {
		if shown, ok := Scrub(c.name, c.text); ok || shown != "" {
			t.Errorf("%s was shown as %.80q", c.name, shown)
		}
	}
}

func TestAnEditKeepsEachCredentialInItsPlace(t *testing.T) {
	const original = "npmScopes:\n  a:\n    npmAuthToken: PLUM\n  b:\n    npmAuthToken: PEAR"
	shown, _ := Scrub(".yarnrc.yml", original)
	edited := "# New\n" + shown + "\nnpmAuthIdent: mine\n"
	merged, _ := Restore(".yarnrc.yml", original, edited)
	if merged != "# New\n"+original+"\nnpmAuthIdent: mine\n" {
		t.Errorf("merged: %q", merged)
	}
	if before, after := Compare(".yarnrc.yml", original, merged); before != shown || after != edited {
		t.Errorf("a diff would compare %q with %q", before, after)
	}
	if _, after := Compare(".yarnrc.yml", original, strings.Replace(original, "PLUM", "FIG", 1)); after != shown {
		t.Errorf("a diff would show the new token: %q", after)
	}
	for _, edit := range [][2]string{
		{"  a:\n    npmAuthToken: \"\"\n", ""},
		{`""`, "mine"},
		{"  a:", "  elsewhere:"},
		{"  b:", "  c:\n    npmAuthToken: \"\"\n  b:"},
		{"  a:", "  a: |"},
	} {
		if merged, ok := Restore(".yarnrc.yml", original, strings.Replace(shown, edit[0], edit[1], 1)); ok {
			t.Errorf("%q was taken: %q", edit, merged)
		}
	}
}

// A token that is added to any file under a secret's name is never shown, and what is shown is stable.
func FuzzScrub(f *testing.F) {
	for i, sample := range samples {
		original, _ := expand(sample.text)
		f.Add(uint8(i), original)
	}
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		name := samples[int(kind)%len(samples)].name
		if shown, ok := Scrub(name, text); ok {
			if again, _ := Scrub(name, shown); again != shown {
				t.Errorf("%q became %q", shown, again)
			}
			Restore(name, text, shown)
			Compare(name, text, shown+text)
		}
		const token = "QUINCE"
		if shown, _ := Scrub(".npmrc", text+"\n_authToken="+token); strings.Count(shown, token) > strings.Count(text, token) {
			t.Errorf("the token is in %q", shown)
		}
	})
}

func TestVariantsOfANameCount(t *testing.T) {
	for want, names := range map[bool]string{
		true: `.npmrc.publish ci.npmrc .npmrc-ci _npmrc .npmrc~ .yarnrc.yml.bak ci_settings.xml gradle-ci.properties
			NuGet.Release.Config pip.conf.prod .cargo/config.ci.toml .bundle/config.ci`,
		false: `.npmrc npmrc.js npmrc_test.go docs/npmrc.md update-npmrc.yml gradle-wrapper.properties oauth.json
			pipeline.ini config.ci.toml uv.lock`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsVariant(name) != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}
