// SPDX-License-Identifier: MIT
#include "tui/prompt.h"

#include <ctype.h>

#include "base/text.h"
#include "tui/terminal.h"

void prompt__open(struct prompt *prompt)
{
	strbuf__free(&prompt->text);
	prompt->open = true;
}

static void erase_last(struct strbuf *text)
{
	if (text->len)
		strbuf__truncate(text, text__clip(text->data, text->len - 1));
}

void prompt__key(struct prompt *prompt, int key)
{
	if (key == PRESS_ESCAPE || key == PRESS_CONTROL('U'))
		strbuf__free(&prompt->text);
	else if (key == PRESS_BACKSPACE)
		erase_last(&prompt->text);
	else if (key >= ' ' && key < PRESS_UP)
		text__put_codepoint(&prompt->text, key);
	prompt->open = key != PRESS_ENTER && key != PRESS_ESCAPE;
}

void prompt__draw(const struct prompt *prompt, struct line_writer *writer, const char *label)
{
	const char *text = strbuf__str(&prompt->text);

	line_writer__text(writer, STYLE_ACCENT, label);
	line_writer__cell(writer, STYLE_PLAIN,
			  MIN(line_writer__measure(text), line_writer__room(writer) - 1), FIT_TAIL,
			  text);
	writer->x--;
	line_writer__text(writer, STYLE_SELECTED, " ");
}

bool prompt__matches(const struct prompt *prompt, const char *text)
{
	if (!prompt->text.len)
		return false;
	for (const char *c = prompt->text.data; *c; c++)
		if (isupper((u8)*c))
			return strstr(text, prompt->text.data);
	return strcasestr(text, prompt->text.data);
}
