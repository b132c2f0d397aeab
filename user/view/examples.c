// SPDX-License-Identifier: MIT
#include "view/examples.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/units.h"
#include "model/call_stacks.h"
#include "model/pairing.h"

#define MAX_EXAMPLES 100

struct example {
	u64 duration_ns;
	char *text; /* all that follows the name */
};

/* Slowest first. */
typedef VEC(struct example) example_list;

struct example_frame {
	struct open_frame frame;
	struct event *call; /* a copy, if it has values */
};

struct examples {
	struct sink sink;
	struct call_stacks call_stacks;
	struct hashmap by_function;
};

static void add(struct examples *examples, const struct event *call, const struct call_event *end)
{
	example_list *list = hashmap__object(&examples->by_function, end->function, sizeof(*list));
	u64 ns = call__whole_ns(end) ?: call__seen_ns(end);
	size_t rank = vec__count_while(list, other, other->duration_ns >= ns);
	struct strbuf text = {};

	if (rank == MAX_EXAMPLES)
		return;
	strbuf__putc(&text, '(');
	if (call)
		values__put_arguments(&text, &call->call.values);
	strbuf__puts(&text, end->values.len ? ") = " : ")");
	if (end->values.len)
		values__put_results(&text, &end->values);
	else if (end->how != HOW_RETURN)
		strbuf__puts(&text, end->how == HOW_EXCEPTION ? ", raised" : ", end not seen");
	if (list->len == MAX_EXAMPLES)
		free(list->items[--list->len].text);
	vec__push(list, (struct example){});
	memmove(list->items + rank + 1, list->items + rank,
		(list->len - 1 - rank) * sizeof(*list->items));
	list->items[rank] = (struct example){ ns, strbuf__detach(&text) };
}

static int push(struct sink *sink, const struct event *event)
{
	struct examples *examples = container_of(sink, struct examples, sink);
	struct example_frame *frame;

	if (event->kind == EVENT_CALL) {
		frame = call_stack__push(call_stacks__enter(&examples->call_stacks, event), event);
		frame->call = event->call.values.len ? event__copy(event) : NULL;
	} else if (event->kind == EVENT_RETURN) {
		frame = call_stack__pop(call_stacks__enter(&examples->call_stacks, event));
		if (frame && (frame->call || event->call.values.len) &&
		    event->call.how != HOW_YIELD)
			add(examples, frame->call, &event->call);
		if (frame)
			free(frame->call);
	} else {
		call_stacks__end(&examples->call_stacks, event, NULL, NULL);
	}
	return 0;
}

void examples__put(struct sink *sink, const struct catalog *catalog, function_ref function,
		   struct strbuf *out)
{
	const example_list *list =
		hashmap__get(&container_of(sink, struct examples, sink)->by_function, function);

	for (size_t i = 0; list && i < list->len; i++) {
		strbuf__printf(out, "%10s\t", units__time(list->items[i].duration_ns).text);
		text__put_printable(out, catalog__function(catalog, function)->name);
		text__put_printable(out, list->items[i].text);
		strbuf__putc(out, '\n');
	}
}

static void release(struct sink *sink)
{
	struct examples *examples = container_of(sink, struct examples, sink);

	hashmap__for_each(&examples->call_stacks.by_id, entry)
		for (struct example_frame *frame; (frame = call_stack__pop(entry->pointer));)
			free(frame->call);
	hashmap__for_each(&examples->by_function, entry) {
		example_list *list = entry->pointer;

		vec__for_each(list, example)
			free(example->text);
		vec__free(list);
	}
	hashmap__free_all(&examples->by_function);
	call_stacks__free(&examples->call_stacks);
	free(examples);
}

struct sink *examples__new(void)
{
	struct examples *examples = xnew(struct examples);

	examples->sink = (struct sink){ push, .free = release };
	call_stacks__init(&examples->call_stacks, sizeof(struct example_frame), 0);
	return &examples->sink;
}
