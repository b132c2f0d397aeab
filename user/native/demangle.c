// SPDX-License-Identifier: MIT
#include "native/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/text.h"

/* Back references let a short symbol stand for a name of any length. */
#define MAX_DEMANGLED 8192

struct demangling {
	struct strbuf *text;
	jmp_buf too_long;
};

static void collect(const char *piece, size_t size, void *context)
{
	struct demangling *demangling = context;

	if (demangling->text->len + size > MAX_DEMANGLED)
		longjmp(demangling->too_long, 1);
	strbuf__put(demangling->text, piece, size);
}

static bool demangle(const char *symbol, struct strbuf *text)
{
	struct demangling demangling = { .text = text };

	if (setjmp(demangling.too_long)) {
		strbuf__puts(text, "...");
		return true;
	}
	/* Rust comes first: its older names are also valid C++ names. */
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, collect, &demangling))
		return true;
	strbuf__truncate(text, 0);
	return cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, collect, &demangling);
}

static void cut_suffixes(char *symbol)
{
	static const char *const suffixes[] = { "@",	  ".cold",	".constprop.", ".isra.",
						".llvm.", ".lto_priv.", ".part." };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *suffix = strstr(symbol, suffixes[i]);

		if (suffix && suffix != symbol && suffix[-1] != '.')
			*suffix = '\0';
	}
}

void demangle__put(struct strbuf *out, const char *symbol)
{
	scoped(strbuf__free) struct strbuf plain = {};
	scoped(strbuf__free) struct strbuf text = {};

	strbuf__puts(&plain, symbol);
	cut_suffixes(plain.data);
	if (demangle(plain.data, &text))
		text__put_bytes(out, text.data, text.len);
	else
		text__put_bytes(out, plain.data, strlen(plain.data));
}
