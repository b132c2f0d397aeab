// SPDX-License-Identifier: MIT
#include "export/canvas.h"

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
