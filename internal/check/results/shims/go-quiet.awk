# Turns the output of a Go test binary under -test.v=test2json into its output without -v.
# The testing package starts its own lines with ^V, and indents what a test logs.

function indent(text) {
	gsub(/\n/, "\n    ", text)
	return "    " substr(text, 1, length(text) - 4)
}

# parent returns the running test that has this subtest. A subtest's own name may have slashes.
function parent(name) {
	while (sub(/\/[^\/]*$/, "", name)) if (name in held) return name
	return ""
}

function output(line) {
	if (current == "" || line !~ /^    /) print line
	else if (length(held[current]) < 65536) held[current] = held[current] line "\n"
	else more[current, ++extra[current]] = line
}

function release(name,    text, i) {
	text = held[name]
	for (i = 1; i <= extra[name]; i++) {
		if (keep) print more[name, i]
		delete more[name, i]
	}
	delete held[name]
	delete extra[name]
	return text
}

function framing(line,    word, text, above) {
	split(line, word, " ")
	if (word[1] == "===") {
		if (word[2] == "RUN") held[word[3]] = ""
		if (word[2] ~ /^(RUN|CONT|NAME)$/) current = (word[3] in held) ? word[3] : ""
	} else if (word[1] == "---") {
		keep = word[2] == "FAIL:"
		above = parent(word[3])
		current = ""
		if (keep && (above == "" || extra[word[3]] > 0)) {
			printf "%s\n%s", line, held[word[3]]
			release(word[3])
		} else {
			text = release(word[3])
			if (keep) held[above] = held[above] indent(line "\n" text)
		}
	} else print line
}

{
	gsub(/[\016\017]/, "")
	at = index($0, "\026")
	if (at == 0) output($0)
	else {
		if (at > 1 && substr($0, 1, at - 1) !~ /^ +$/) output(substr($0, 1, at - 1))
		framing(substr($0, at + 1))
	}
}

# After a crash, what the unfinished tests logged may explain it.
END {
	for (name in held) if (held[name] != "") printf "=== NAME  %s\n%s", name, held[name]
}
