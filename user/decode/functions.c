// SPDX-License-Identifier: MIT
#include "decode/functions.h"

#include "base/alloc.h"
#include "counter.h"
#include "decode/texts.h"
#include "python/live/lines.h"
#include "python/live/names.h"
#include "python/live/namesakes.h"
#include "python/live/objects.h"

/* So many functions of one name and line get a number each. */
#define MAX_NAMESAKES 32

static char *to_utf8(const struct raw_text *text)
{
	struct strbuf out = {};

	names__put_string(&out, text->bytes.data, text->bytes.len, text->width);
	if (text->cut)
		strbuf__puts(&out, "...");
	return strbuf__detach(&out);
}

/* Its place among the bodies that were seen under that key, from 1. */
static size_t rank_of(struct stream *stream, u64 key, u64 body)
{
	struct hashmap_entry *entry = hashmap__slot(&stream->namesakes, key);
	u64 *bodies = entry->pointer;
	size_t i = 0;

	while (bodies && bodies[i] && bodies[i] != body)
		i++;
	if (i < MAX_NAMESAKES && (!bodies || !bodies[i])) {
		bodies = entry->pointer = xreallocarray(bodies, i + 2, sizeof(*bodies));
		bodies[i] = body;
		bodies[i + 1] = 0;
	}
	return i + 1;
}

/* The first of one name and line keeps that name, and the next is "<lambda>#2". */
static void number_namesake(struct stream *stream, const struct plan *plan,
			    struct known_function *known, u64 body)
{
	struct function function = *catalog__function(stream->catalog, known->ref);
	cleanup(free) char *name = NULL;
	size_t rank;

	if (!body)
		return;
	/* Each version compiles a function to another body. */
	known->namesakes = hashmap__pair(known->ref, plan ? plan->version.minor : 0);
	rank = rank_of(stream, known->namesakes, body);
	if (rank == 1)
		return;
	function.name = name =
		xasprintf("%s#%zu%s", function.name, rank, rank > MAX_NAMESAKES ? "+" : "");
	known->ref = catalog__add_function(stream->catalog, &function);
}

static struct known_function make(struct stream *stream, u32 pid, struct texts *texts,
				  u32 first_line, u32 flags)
{
	static const u16 origins[] = {
		[CODE_OWN] = ORIGIN_OWN,
		[CODE_LIBRARY] = ORIGIN_LIBRARY,
		[CODE_IMPORT] = ORIGIN_IMPORT,
	};
	cleanup(free) char *module = to_utf8(&texts->parts[TEXT_MODULE]);
	cleanup(free) char *qualname = to_utf8(&texts->parts[TEXT_NAME]);
	cleanup(free) char *file = to_utf8(&texts->parts[TEXT_FILE]);
	cleanup(free) char *class_name = to_utf8(&texts->parts[TEXT_TYPE]);
	const struct strbuf *table = &texts->parts[TEXT_LINE_TABLE].bytes;
	struct code_names names = { module, qualname, file, class_name };
	scoped(strbuf__free) struct strbuf shown = {};
	struct function function = {
		.module = names__module(module),
		.file = file,
		.line = first_line,
		.origin = origins[names__owner(&names, pid)],
		.coroutine = flags & COROUTINE_FLAGS,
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
				       u64 globals, u64 self_type)
{
	cleanup(texts__free) struct texts *texts = xnew(struct texts);
	const struct py_layout *layout = remote->layout;
	struct raw_text *parts = texts->parts;
	struct known_function function;

	if (!fetch_text(remote, remote__word(remote, code, layout->code_name), &parts[TEXT_NAME]))
		return (struct known_function){};
	fetch_text(remote, dict__get(remote, globals, "__name__"), &parts[TEXT_MODULE]);
	fetch_text(remote, remote__word(remote, code, layout->code_file), &parts[TEXT_FILE]);
	fetch_text(remote, remote__word(remote, code, layout->code_line_table),
		   &parts[TEXT_LINE_TABLE]);
	namesakes__put_class(remote, code, self_type, &parts[TEXT_TYPE].bytes);
	function =
		make(stream, remote->pid, texts, remote__u32(remote, code, layout->code_first_line),
		     remote__u32(remote, code, layout->code_flags));
	number_namesake(stream, remote->plan, &function, namesakes__body(remote, code));
	return function;
}

/* 0 if it is not known. */
static u32 known_function__line(const struct known_function *function,
				const struct known_image *image, s64 offset)
{
	if (!function->ref || !image->python.interpreter)
		return 0;
	return lines__find(&image->python.interpreter->plan->version,
			   reader__of(function->line_table, function->line_table_size),
			   function->first_line, offset);
}

struct frame functions__fetch_frame(struct stream *stream, const struct known_image *image,
				    struct remote *remote, const struct raw_frame *raw)
{
	struct known_function function =
		functions__fetch(stream, remote, raw->code, raw->globals,
				 namesakes__self_type(remote, raw->address));
	struct frame frame = { function.ref, known_function__line(&function, image, raw->offset) };

	free(function.line_table);
	return frame;
}

int functions__decode(struct stream *stream, const struct record *record)
{
	const struct function_record *sent = (const void *)record;
	struct known_image *image = images__add(stream, record->who.image, record->who.pid);
	cleanup(texts__free) struct texts *texts = texts__take(&image->texts, sent->function);
	struct known_function *function =
		hashmap__object(&image->functions, sent->function, sizeof(*function));
	const struct interpreter *interpreter = image->python.interpreter;

	stream->functions++;
	if (record->detail == FUNCTION_BUILTIN) {
		function->ref = make_builtin(stream, texts);
	} else if (record->detail == FUNCTION_SENT) {
		*function = make(stream, record->who.pid, texts, sent->first_line, sent->flags);
		number_namesake(stream, interpreter ? interpreter->plan : NULL, function,
				sent->body);
	} else if (interpreter) {
		scoped(remote__close) struct remote remote = remote__open(&image->python);

		*function = functions__fetch(stream, &remote, sent->code, sent->globals,
					     sent->self_type);
	}
	return function->ref ? 0 : stream__note(stream, &record->who, UNNAMED_CAUSE);
}

void functions__keep(struct stream *stream)
{
	struct hashmap unused = stream->namesakes;

	stream->namesakes = (struct hashmap){};
	hashmap__for_each(&stream->images, image) {
		hashmap__for_each(&((struct known_image *)image->pointer)->functions, entry) {
			const struct known_function *function = entry->pointer;
			void *bodies = hashmap__remove(&unused, function->namesakes);

			catalog__keep_function(stream->catalog, function->ref);
			catalog__keep_function(stream->catalog, function->namesakes >> 32);
			if (bodies)
				hashmap__slot(&stream->namesakes, function->namesakes)->pointer =
					bodies;
		}
	}
	hashmap__free_all(&unused);
}

struct frame functions__frame(struct known_image *image, struct frame_record record)
{
	struct known_function *function = image__function(image, record.function);
	struct hashmap_entry *line;

	if (!function)
		return (struct frame){};
	line = hashmap__slot(&function->lines, (u32)record.offset);
	if (!line->value)
		line->value = known_function__line(function, image, record.offset);
	return (struct frame){ function->ref, line->value };
}
