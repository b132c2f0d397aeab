// SPDX-License-Identifier: MIT
#include "model/values/scanner.h"

#include <ctype.h>

#include "base/error.h"
#include "base/text.h"

struct scanner scanner__of(const char *text)
{
	return (struct scanner){ text, text__skip_blanks(text) };
}

int scanner__expected(const struct scanner *scanner, const char *what)
{
	size_t column = 1;

	if (!*scanner->at)
		return fail(-EINVAL, "expected %s at the end of '%s'", what, scanner->text);
	for (const char *at = scanner->text; at < scanner->at; at++)
		column += (*at & 0xc0) != 0x80;
	return fail(-EINVAL, "expected %s at '%s', column %zu", what, scanner->at, column);
}

static bool is_in_word(char c)
{
	return isalnum((u8)c) || c == '_' || c & 0x80;
}

bool scanner__accept(struct scanner *scanner, const char *token)
{
	size_t len = strlen(token);

	if (strncasecmp(scanner->at, token, len) != 0 ||
	    (is_in_word(*token) && is_in_word(scanner->at[len])))
		return false;
	scanner->at = text__skip_blanks(scanner->at + len);
	return true;
}

size_t scanner__word(struct scanner *scanner, const char *also)
{
	size_t len = 0;

	while (is_in_word(scanner->at[len]) || (scanner->at[len] && strchr(also, scanner->at[len])))
		len++;
	scanner->at = text__skip_blanks(scanner->at + len);
	return len;
}

bool scanner__is_at_name(const struct scanner *scanner)
{
	return is_in_word(*scanner->at) && !isdigit((u8)*scanner->at);
}

bool scanner__is_at_string(const struct scanner *scanner)
{
	return *scanner->at == '"' || *scanner->at == '\'';
}

int scanner__string(struct scanner *scanner, struct strbuf *out)
{
	static const char letters[] = "\\'\"nrt", meant[] = "\\'\"\n\r\t";
	char quote = *scanner->at++;

	for (; *scanner->at && *scanner->at != quote; scanner->at++) {
		const char *letter = *scanner->at == '\\' && scanner->at[1]
					     ? strchr(letters, scanner->at[1])
					     : NULL;

		strbuf__putc(out, letter ? meant[letter - letters] : *scanner->at);
		scanner->at += letter != NULL;
	}
	if (!*scanner->at)
		return scanner__expected(scanner, "a closing quote");
	scanner->at = text__skip_blanks(scanner->at + 1);
	return 0;
}
