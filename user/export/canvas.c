// SPDX-License-Identifier: MIT
#include "export/canvas.h"

#include "base/alloc.h"

#include "base/text.h"

void canvas__put_stack(const struct canvas *canvas, struct strbuf *out, stack_ref ref)
{
	struct stack stack = catalog__stack(canvas->catalog, ref);

	for (size_t i = 0; i < stack.len; i++) {
		const struct frame *frame = &stack.frames[i];
		const struct function *function =
			catalog__function(canvas->catalog, frame->function);

		if (i)
			strbuf__putc(out, '\n');
		text__put_printable(out, function->name);
		if (function->kind != FRAME_PYTHON || !*function->file)
			continue;
		strbuf__puts(out, " (");
		text__put_printable(out, function->file);
		strbuf__printf(out, ":%u)", frame->line ?: function->line);
	}
}

static void put_values(const char *prefix, const value_list *values,
		       void (*put)(void *context, const struct arg *arg), void *context)
{
	vec__for_each(values, value) {
		cleanup(free) char *name = xasprintf("%s.%s", prefix, value->name);
		scoped(strbuf__free) struct strbuf text = {};

		value__put(&text, value);
		put(context, &(struct arg){ name, ARG_TEXT, .text = strbuf__str(&text) });
	}
}

void mark__put_args(const struct mark *mark, void (*put)(void *context, const struct arg *arg),
		    void *context)
{
	for (const struct arg *arg = mark->args; arg < mark->args + MAX_ARGS; arg++)
		if (arg->name && (arg->type == ARG_TEXT ? arg->text != NULL
							: arg->type == ARG_NUMBER || arg->stack))
			put(context, arg);
	put_values("args", &mark->arguments, put, context);
	put_values("values", &mark->results, put, context);
}
