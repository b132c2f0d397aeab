// SPDX-License-Identifier: MIT
#include "base/text.h"

#include <float.h>
#include <math.h>

#include "base/alloc.h"

static bool is_scalar(u32 codepoint)
{
	return codepoint <= 0x10ffff && (codepoint < 0xd800 || codepoint > 0xdfff);
}

/* C0 and C1 controls, line and paragraph separators, and overrides of the writing direction. */
static bool steers_terminal(u32 c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

static void spell_out(struct strbuf *out, u32 codepoint)
{
	if (codepoint == '\n' || codepoint == '\t' || codepoint == '\r')
		strbuf__puts(out, codepoint == '\n' ? "\\n" : codepoint == '\t' ? "\\t" : "\\r");
	else if (codepoint <= 0xff)
		strbuf__printf(out, "\\x%02x", codepoint);
	else if (codepoint <= 0xffff)
		strbuf__printf(out, "\\u%04x", codepoint);
	else
		strbuf__printf(out, "\\U%08x", codepoint);
}

void text__put_codepoint(struct strbuf *out, u32 codepoint)
{
	static const u8 lead[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int more = (codepoint >= 0x80) + (codepoint >= 0x800) + (codepoint >= 0x10000);

	if (!codepoint || !is_scalar(codepoint)) {
		spell_out(out, codepoint);
		return;
	}
	strbuf__putc(out, (char)(lead[more] | codepoint >> 6 * more));
	while (more--)
		strbuf__putc(out, (char)(0x80 | (codepoint >> 6 * more & 0x3f)));
}

size_t text__decode(const char *text, size_t size, u32 *codepoint)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	size_t len;

	if (!size)
		return 0;
	*codepoint = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	len = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	if (len > size)
		return 0;
	*codepoint &= 0x7f >> len;
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*codepoint = *codepoint << 6 | (bytes[i] & 0x3f);
	}
	return *codepoint >= least[len] && is_scalar(*codepoint) ? len : 0;
}

static void put_escaped(struct strbuf *out, const char *text, size_t size, bool for_terminal)
{
	size_t plain = 0, at = 0;

	while (at < size) {
		u32 codepoint;
		size_t len = text__decode(text + at, size - at, &codepoint);

		if (len && codepoint && !(for_terminal && steers_terminal(codepoint))) {
			at += len;
			continue;
		}
		strbuf__put(out, text + plain, at - plain);
		spell_out(out, len ? codepoint : (u8)text[at]);
		at += len ?: 1;
		plain = at;
	}
	strbuf__put(out, text + plain, at - plain);
}

void text__put_bytes(struct strbuf *out, const void *bytes, size_t size)
{
	put_escaped(out, size ? bytes : "", size, false);
}

void text__put_printable(struct strbuf *out, const char *text)
{
	put_escaped(out, text, strlen(text), true);
}

size_t text__clip(const char *text, size_t max)
{
	size_t len = strnlen(text, max);

	while (len && (text[len] & 0xc0) == 0x80)
		len--;
	return len;
}

bool text__is_utf8(const char *text, size_t size)
{
	for (size_t at = 0, step; at < size; at += step) {
		u32 codepoint;

		step = (u8)text[at] < 0x80 ? 1 : text__decode(text + at, size - at, &codepoint);
		if (!step)
			return false;
	}
	return true;
}

size_t text__distance(const char *a, const char *b)
{
	size_t len = strlen(b);
	cleanup(free) size_t *row = xcalloc(len + 1, sizeof(*row));

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			size_t replaced = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[len];
}

const char *text__skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

char *text__trimmed(const char *text, size_t max)
{
	size_t len = strnlen(text, max), skipped = MIN(strspn(text, BLANKS), len);

	while (len > skipped && strchr(BLANKS, text[len - 1]))
		len--;
	return xstrndup(text + skipped, len - skipped);
}

bool text__is_word(const char *text, const char *word)
{
	size_t len = strlen(word);

	text = text__skip_blanks(text);
	return !strncasecmp(text, word, len) && !*text__skip_blanks(text + len);
}

bool text__starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool text__ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && !strcmp(text + len - tail, suffix);
}

void text__put_escaped(struct strbuf *out, u32 character, bool in_bytes)
{
	static const char special[] = "\\'\n\r\t", letters[] = "\\'nrt";
	const char *found = character && character < 0x80 ? strchr(special, (int)character) : NULL;

	if (found)
		strbuf__printf(out, "\\%c", letters[found - special]);
	else if (character < ' ' || (character >= 0x7f && (character <= 0xa0 || in_bytes)))
		strbuf__printf(out, "\\x%02x", character);
	else
		text__put_codepoint(out, character);
}

/* The exponents with which repr() writes a float out in full. */
#define MIN_PLAIN_EXPONENT (-4)
#define MAX_PLAIN_EXPONENT 15

void text__put_float(struct strbuf *out, double value)
{
	char text[32];
	int decimals = 0;
	int exponent;

	if (!isfinite(value)) {
		strbuf__printf(out, "%f", isnan(value) ? NAN : value);
		return;
	}
	do
		snprintf(text, sizeof(text), "%.*e", decimals, value);
	while (strtod(text, NULL) != value && ++decimals < DBL_DECIMAL_DIG);

	exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
	if (exponent < MIN_PLAIN_EXPONENT || exponent > MAX_PLAIN_EXPONENT)
		strbuf__puts(out, text);
	else
		strbuf__printf(out, "%.*f", MAX(decimals - exponent, 1), value);
}
