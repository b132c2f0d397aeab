# Copies a page of the docs, filling in options as `program COMMAND --help` describes them:
#
#	; options of COMMAND[: GROUP...]		in a man page (scdoc)
#	<!-- options of COMMAND: GROUP... -->		in the manual, replacing the table below it

function marked_up(text,    words, count, i, word, out) {
	gsub(man ? "[*_]" : "[*_|<]", "\\\\&", text)
	count = split(text, words, " ")
	for (i = 1; i <= count; i++) {
		word = words[i]
		sub(/^--?[a-zA-Z][-a-z]*/, man ? "*&*" : "`&`", word)
		out = out (i > 1 ? " " : "") word
	}
	return out
}

function print_option(entry,    spelling) {
	if (!match(entry, /  +/))
		return
	spelling = substr(entry, 1, RSTART - 1)
	entry = marked_up(substr(entry, RSTART + RLENGTH)) "."
	print man ? "\n*" spelling "*\n\t" entry : "| `" spelling "` | " entry " |"
}

function print_options(command, groups,    help, line, title, wanted, entry, found) {
	help = "'" program "' " command " --help"
	while ((help | getline line) > 0 && line != "Examples:") {
		if (line !~ /^        /) {
			print_option(entry)
			entry = ""
		}
		if (line ~ /^[A-Z][a-z]+:$/) {
			title = substr(line, 1, length(line) - 1)
			found += wanted = !groups || index(groups " ", " " title " ")
			if (wanted && man)
				print "\n## " title
		} else if (wanted && sub(/^ +/, "", line)) {
			entry = entry ? entry "  " line : line
		}
	}
	close(help)
	if (!found) {
		print FILENAME ":" FNR ": there are no such options" > "/dev/stderr"
		exit 1
	}
}

in_table && /^\|/ { next }
{ print; in_table = 0 }
$2 == "options" && $3 == "of" && $1 ~ /^(;|<!--)$/ {
	man = $1 == ";"
	if (in_table = !man)
		print "| Option | Means |\n|---|---|"
	split($0, parts, ":")
	sub(/:/, "", $4)
	print_options($4, parts[2])
}
