// SPDX-License-Identifier: MIT
#include "python/dump/frame_reader.h"

#include "proc/proc.h"
#include "python/dump/contents.h"
#include "python/dump/locals.h"
#include "python/live/lines.h"
#include "python/live/names.h"
#include "python/live/namesakes.h"

#define MAX_LINE_TABLE (16 << 20)

/* What tells a code object from a later one at its address. */
struct code_stamp {
	u64 globals, name, file, line_table, first_line;
};

struct known_code {
	struct code_stamp stamp;
	u32 generation;
	const char *function, *file;
	bool is_own;
	u32 first_line;
	struct strbuf line_table;
};

static struct code_stamp stamp_of(struct remote *remote, const struct raw_frame *frame)
{
	const struct py_layout *layout = remote->layout;

	return (struct code_stamp){ frame->globals,
				    remote__word(remote, frame->code, layout->code_name),
				    remote__word(remote, frame->code, layout->code_file),
				    remote__word(remote, frame->code, layout->code_line_table),
				    remote__u32(remote, frame->code, layout->code_first_line) };
}

/* Code from "<string>" comes and goes quickly, and all its parts may get their old places. */
static bool is_current(const struct frame_reader *reader, const struct known_code *code,
		       struct code_stamp stamp)
{
	return code->function && !memcmp(&code->stamp, &stamp, sizeof(stamp)) &&
	       (code->generation == reader->generation || *code->file == '/');
}

static void read_code(struct frame_reader *reader, const struct raw_frame *frame,
		      struct known_code *code)
{
	scoped(strbuf__free) struct strbuf module = {}, name = {}, file = {}, class_name = {},
					   shown = {};
	struct remote *remote = reader->remote;
	const struct py_layout *layout = remote->layout;
	struct code_names names;
	struct py_string table;

	string__put(remote, dict__get(remote, frame->globals, "__name__"), &module);
	string__put(remote, remote__word(remote, frame->code, layout->code_file), &file);
	if (!string__put(remote, remote__word(remote, frame->code, layout->code_name), &name))
		strbuf__puts(&name, "<unreadable>");
	namesakes__put_class(remote, frame->code, namesakes__self_type(remote, frame->address),
			     &class_name);
	names = (struct code_names){ strbuf__str(&module), strbuf__str(&name), strbuf__str(&file),
				     class_name.data };
	names__put_shown(&shown, &names);

	strbuf__free(&code->line_table);
	*code = (struct known_code){
		.stamp = stamp_of(remote, frame),
		.generation = reader->generation,
		.function = intern__text(reader->strings, shown.data),
		.file = intern__text(reader->strings, file.data),
		.is_own = names__owner(&names, remote->pid) == CODE_OWN,
	};
	if (string__find(remote, remote__word(remote, frame->code, layout->code_line_table),
			 &table) &&
	    table.length <= MAX_LINE_TABLE &&
	    string__copy(remote, table, MAX_LINE_TABLE, &code->line_table))
		code->first_line = remote__u32(remote, frame->code, layout->code_first_line);
}

static void read_locals(struct frame_reader *reader, const struct raw_frame *frame,
			argument_list *locals)
{
	struct local_cursor cursor = {};

	if (!reader->types.remote)
		regions__read(proc__live_thread(reader->remote->pid), &reader->types.regions);
	reader->types.remote = reader->remote;
	while (locals__next(reader->remote, frame, &cursor)) {
		struct strbuf name = {}, value = {};

		string__put(reader->remote, cursor.name, &name);
		contents__put(&reader->types, cursor.value, &value);
		vec__push(locals,
			  (struct argument){ strbuf__detach(&name), strbuf__detach(&value), NULL });
	}
}

struct source_frame frame_reader__read(struct frame_reader *reader, const struct raw_frame *frame)
{
	struct known_code *code = hashmap__object(&reader->codes, frame->code, sizeof(*code));
	struct source_frame found = { .kind = "python", .raw = *frame };
	struct remote *remote = reader->remote;

	if (!is_current(reader, code, stamp_of(remote, frame)))
		read_code(reader, frame, code);
	found.function = code->function;
	found.file = code->file;
	found.is_own = code->is_own;
	if (reader->details.arguments)
		arguments__read(remote, frame, &found.arguments);
	if (reader->details.locals)
		read_locals(reader, frame, &found.locals);

	remote->budget -= (s64)code->line_table.len / 16;
	if (remote->budget > 0)
		found.line = lines__find(&remote->plan->version,
					 reader__of(code->line_table.data, code->line_table.len),
					 code->first_line, frame->offset);
	return found;
}

void frame_reader__forget(struct frame_reader *reader)
{
	hashmap__for_each(&reader->codes, entry)
		strbuf__free(&((struct known_code *)entry->pointer)->line_table);
	hashmap__free_all(&reader->codes);
}

void frame_reader__free(struct frame_reader *reader)
{
	frame_reader__forget(reader);
	py_types__free(&reader->types);
}
