// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <stdarg.h>

#include "base/alloc.h"
#include "base/text.h"

static __thread char message[MAX_SENTENCE];
static __thread char remedy[MAX_SENTENCE];

/* Goes through a copy, since an argument may be the message itself. */
static printf_like(1, 0) void compose(const char *format, va_list args, const char *cause)
{
	char text[MAX_SENTENCE];
	int len = vsnprintf(text, sizeof(text), format, args);

	if (cause && len >= 0 && len < MAX_SENTENCE)
		snprintf(text + len, sizeof(text) - len, ": %.*s", MAX_SENTENCE - 3, cause);
	memcpy(message, text, sizeof(message));
}

void error__set(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(format, args, NULL);
	va_end(args);
	remedy[0] = '\0';
}

int error__set_errno(const char *format, ...)
{
	int cause = errno;
	va_list args;

	va_start(args, format);
	compose(format, args, strerror(cause));
	va_end(args);
	remedy[0] = '\0';
	return -cause;
}

void error__prefix(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(format, args, message);
	va_end(args);
}

void error__remedy(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(remedy, sizeof(remedy), format, args);
	va_end(args);
}

const char *error__message(void)
{
	return message;
}

const char *error__remedy_text(void)
{
	return remedy;
}

char *error__with_remedy(void)
{
	return xasprintf("%s%s%s", error__message(), *remedy ? "; " : "", remedy);
}

void first_error__keep(struct first_error *first, int err)
{
	if (err >= 0 || first->err)
		return;
	first->err = err;
	memcpy(first->message, message, sizeof(message));
	memcpy(first->remedy, remedy, sizeof(remedy));
}

int first_error__restore(const struct first_error *first)
{
	if (first->err) {
		memcpy(message, first->message, sizeof(message));
		memcpy(remedy, first->remedy, sizeof(remedy));
	}
	return first->err;
}

void error__print(void)
{
	notify("%s", message);
	if (remedy[0])
		notify("%s", remedy);
}

void notify(const char *format, ...)
{
	scoped(strbuf__free) struct strbuf line = {};
	char text[2 * MAX_SENTENCE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	strbuf__puts(&line, "pybpftrace: ");
	text__put_printable(&line, text);
	strbuf__putc(&line, '\n');
	fputs(line.data, stderr);
}
