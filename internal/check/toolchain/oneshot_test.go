package toolchain

import (
	"testing"

	"github.com/landrail/landrail/internal/base/shellscript"
)

var watchingPackage = nodePackage{manager: "npm", scripts: map[string]string{
	"unit": "jest", "lint": "eslint .", "dev:types": "tsc -w --noEmit", "dev:unit": "mocha -w", "loop": "npm run loop",
	"e2e": "cypress open", "pree2e": "build",
}}

func TestOneShot(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"jest --watch --onlyChanged":                       "jest",
		"jest --watchAll -w 2 --coverage":                  "jest -w 2 --coverage",
		"jest -o --changedSince main 'a b'":                "jest 'a b'",
		"NODE_ENV=test npx jest --watch=true":              "NODE_ENV=test npx jest",
		"cross-env A=1 react-scripts test --watchAll":      "cross-env A=1 react-scripts test",
		"node --flag node_modules/jest/bin/jest.js -o":     "node --flag node_modules/jest/bin/jest.js",
		"yarn jest -o":                                     "yarn jest",
		"vitest watch --ui":                                "vitest run",
		"vitest run --changed HEAD~1 --coverage":           "vitest run --coverage",
		"nyc mocha -w \"test/**/*.js\" && echo done":       "nyc mocha \"test/**/*.js\" && echo done",
		"node --test --watch-path ./src --watch test/":     "node --test test/",
		"tsx watch --test a.ts":                            "tsx --test a.ts",
		"bun test --watch":                                 "bun test",
		"karma start --no-single-run k.js":                 "karma start k.js --single-run",
		"ng test":                                          "ng test --watch=false",
		"ng test --watch":                                  "ng test --watch=false",
		"nodemon -w src -e js --exec 'mocha -R dot'":       "mocha -R dot",
		"nodemon --exec \"npm run lint && npm run unit\"":  "( npm run lint && npm run unit )",
		"A=1 nodemon -x 'a; b'":                            "( export A=1; ( a; b ) )",
		"nodemon --quiet test/all.js":                      "node test/all.js",
		"onchange 'src/**' -- jest -o":                     "jest",
		"chokidar src -c 'ava'":                            "ava",
		"npm run unit -- --watch":                          "jest",
		"npm run lint && npm run e2e":                      "npm run lint && ( npm run pree2e && cypress run )",
		"run-p lint 'dev:*'":                               "( npm run lint && tsc --noEmit && mocha )",
		"concurrently -k -n a,b \"tsc -w\" \"npm:unit\"":   "( tsc && npm run unit )",
		"jest --watchAll=false":                            "",
		"ng test --watch false":                            "",
		"ng test --no-watch":                               "",
		"karma start --single-run":                         "",
		"jest --no-watchman --watchman=false -w 2":         "",
		"vitest":                                           "",
		"mocha --watch-files src":                          "",
		"pnpm -w test":                                     "",
		"echo 'jest --watch'":                              "",
		"concurrently 'npm:lint' 'npm:unit'":               "",
		"npm run loop":                                     "",
		"jest --watch 'unclosed":                           "",
	} {
		if want == "" {
			want = script
		}
		if got := oneShot(script, watchingPackage); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func FuzzOneShotKeepsAScriptParsable(f *testing.F) {
	f.Add("A=1 nodemon -x 'npm run e2e; b' | tee log")
	f.Add("concurrently 'tsc -w' npm:unit")
	f.Fuzz(func(t *testing.T, script string) {
		if once := oneShot(script, watchingPackage); once != script {
			if _, whole := shellscript.Commands(once); !whole {
				t.Errorf("%q became %q", script, once)
			}
		}
	})
}
