// SPDX-License-Identifier: MIT
#include "decode/functions.h"

#include "base/alloc.h"
#include "counter.h"
#include "decode/texts.h"
#include "python/live/lines.h"
#include "python/live/names.h"
#include "python/live/objects.h"

static char *to_utf8(const struct raw_text *text)
{
	struct strbuf out = {};

	names__put_string(&out, text->bytes.data, text->bytes.len, text->width);
	if (text->cut)
		strbuf__puts(&out, "...");
	return strbuf__detach(&out);
}

static struct known_function make(struct stream *stream, u32 pid, struct texts *texts,
				  u32 first_line)
{
	static const u16 origins[] = {
		[CODE_OWN] = ORIGIN_OWN,
		[CODE_LIBRARY] = ORIGIN_LIBRARY,
		[CODE_IMPORT] = ORIGIN_IMPORT,
	};
	cleanup(free) char *module = to_utf8(&texts->parts[TEXT_MODULE]);
	cleanup(free) char *qualname = to_utf8(&texts->parts[TEXT_NAME]);
	cleanup(free) char *file = to_utf8(&texts->parts[TEXT_FILE]);
	const struct strbuf *table = &texts->parts[TEXT_LINE_TABLE].bytes;
	struct code_names names = { module, qualname, file };
	scoped(strbuf__free) struct strbuf shown = {};
	struct function function = {
		.module = names__module(module),
		.file = file,
		.line = first_line,
		.origin = origins[names__owner(&names, pid)],
	};

	names__put_shown(&shown, &names);
	function.name = strbuf__str(&shown);
	return (struct known_function){
		.ref = catalog__add_function(stream->catalog, &function),
		.first_line = first_line,
		.line_table = table->len ? xmemdup(table->data, table->len) : NULL,
		.line_table_size = table->len,
	};
}

/* "time.sleep", or "ndarray.reshape" for a method of the type numpy.ndarray. */
static function_ref make_builtin(struct stream *stream, const struct texts *texts)
{
	cleanup(free) char *module = to_utf8(&texts->parts[TEXT_MODULE]);
	cleanup(free) char *type = to_utf8(&texts->parts[TEXT_TYPE]);
	cleanup(free) char *own = to_utf8(&texts->parts[TEXT_NAME]);
	const char *dot = strrchr(type, '.'), *owner = *module ? module : dot ? dot + 1 : type;
	cleanup(free) char *name = xasprintf("%s%s%s", owner, *owner ? "." : "", own);

	type[dot ? dot - type : 0] = '\0';
	return catalog__add_function(stream->catalog,
				     &(struct function){ name, *module ? module : type, "",
							 .kind = FRAME_BUILTIN,
							 .origin = ORIGIN_LIBRARY });
}

static bool fetch_text(struct remote *remote, u64 object, struct raw_text *text)
{
	struct py_string string;

	if (!string__find(remote, object, &string))
		return false;
	text->width = string.kind;
	text->cut = string.length > MAX_NAME_LENGTH;
	return string__copy(remote, string, MAX_NAME_LENGTH, &text->bytes);
}

struct known_function functions__fetch(struct stream *stream, struct remote *remote, u64 code,
				       u64 globals)
{
	cleanup(texts__free) struct texts *texts = xnew(struct texts);
	const struct py_layout *layout = remote->layout;
	struct raw_text *parts = texts->parts;

	if (!fetch_text(remote, remote__word(remote, code, layout->code_name), &parts[TEXT_NAME]))
		return (struct known_function){};
	fetch_text(remote, dict__get(remote, globals, "__name__"), &parts[TEXT_MODULE]);
	fetch_text(remote, remote__word(remote, code, layout->code_file), &parts[TEXT_FILE]);
	fetch_text(remote, remote__word(remote, code, layout->code_line_table),
		   &parts[TEXT_LINE_TABLE]);
	return make(stream, remote->pid, texts, remote__u32(remote, code, layout->code_first_line));
}

int functions__decode(struct stream *stream, const struct record *record)
{
	const struct function_record *sent = (const void *)record;
	struct known_image *image = images__add(stream, record->who.image, record->who.pid);
	cleanup(texts__free) struct texts *texts = texts__take(&image->texts, sent->function);
	struct known_function *function = vec__slot(&image->functions, sent->function);

	if (record->detail == FUNCTION_BUILTIN) {
		*function =
			(struct known_function){ make_builtin(stream, texts), .code = sent->code };
	} else if (record->detail == FUNCTION_SENT) {
		*function = make(stream, record->who.pid, texts, sent->first_line);
		function->code = sent->code;
	} else if (image->python.interpreter) {
		scoped(remote__close) struct remote remote = remote__open(&image->python);

		*function = functions__fetch(stream, &remote, sent->code, sent->globals);
	}
	return function->ref ? 0 : stream__note(stream, &record->who, UNNAMED_CAUSE);
}

u32 known_function__line(const struct known_function *function, const struct known_image *image,
			 s64 offset)
{
	if (!function->ref || !image->python.interpreter)
		return 0;
	return lines__find(&image->python.interpreter->plan->version,
			   reader__of(function->line_table, function->line_table_size),
			   function->first_line, offset);
}

struct frame functions__frame(struct known_image *image, struct frame_record record)
{
	const struct known_function *function = image__function(image, record.function);
	struct hashmap_entry *line;

	if (!function)
		return (struct frame){};
	line = hashmap__slot(&image->lines, hashmap__pair(record.function, record.offset));
	if (!line->value)
		line->value = known_function__line(function, image, record.offset);
	return (struct frame){ function->ref, line->value };
}
