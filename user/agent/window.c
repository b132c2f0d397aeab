// SPDX-License-Identifier: MIT
#include "agent/window.h"

#include "export/pprof_writer.h"

#define STATE_BITS 4
_Static_assert(NR_WAIT_REASONS < 1 << STATE_BITS, "a key has room for each reason, and for none");

void window__free(struct window *window)
{
	vec__for_each(&window->sums, sum)
		sum->service->users--;
	vec__free(&window->sums);
	hashmap__drop(&window->owners);
	hashmap__drop(&window->index);
}

void window__begin(struct window *window, u64 now)
{
	window__free(window);
	window->start_ns = now;
	window->unix_start_ns = clock__read(CLOCK_REALTIME) - (clock__now() - now);
}

static stack_ref stack_of(struct catalog *catalog, function_ref mark)
{
	return catalog__add_stack(catalog, &(struct frame){ mark, 0 }, 1);
}

/* NULL if it is new, and may not be added. */
static struct window_sum *find(struct window *window, const struct window_sum *like, u32 state,
			       bool may_add)
{
	u64 who = (uintptr_t)like->service * 0x9e3779b97f4a7c15 + like->pid;
	u64 owner = hashmap__value(&window->owners, who) ?: window->owners.len + 1;
	u64 key = hashmap__pair(owner << STATE_BITS | state, like->stack);
	u64 number = hashmap__value(&window->index, key);

	if (number)
		return &window->sums.items[number - 1];
	if (!may_add)
		return NULL;
	vec__push(&window->sums, *like);
	like->service->users++;
	hashmap__slot(&window->owners, who)->value = owner;
	hashmap__slot(&window->index, key)->value = window->sums.len;
	return vec__last(&window->sums);
}

void window__add(struct window *window, struct service *service, const struct event *event)
{
	static const struct function no_room = { .name = "<too many stacks>" };
	const struct sample_event *sample = &event->sample;
	struct catalog *catalog = window->context->catalog;
	u32 state = sample->idle ? sample->reason : NR_WAIT_REASONS;
	struct window_sum like = { service, window->by_process ? event->pid : 0, event->stack,
				   .reason = sample->idle ? wait_reason__name(state) : NULL };
	struct window_sum *sum;

	if (!(window->time & (sample->idle ? TIME_OFF_CPU : TIME_ON_CPU)))
		return;
	like.stack = like.stack ?: stack_of(catalog, catalog__outside_mark(catalog));
	sum = find(window, &like, state, window->sums.len < MAX_WINDOW_SUMS);
	if (!sum) {
		like.pid = 0;
		like.stack = stack_of(catalog, catalog__add_function(catalog, &no_room));
		sum = find(window, &like, state, true);
		window->context->folded++;
	}
	sum->count++;
	sum->ns += sample->weight_ns;
}

static int compare_sums(const void *left, const void *right)
{
	const struct window_sum *a = left, *b = right;

	return COMPARE((uintptr_t)a->service, (uintptr_t)b->service)
		       ?: COMPARE(!!a->reason, !!b->reason);
}

void window__end(struct window *window, u64 now)
{
	window->duration_ns = now - window->start_ns;
	vec__sort(&window->sums, compare_sums);
}

void window__keep(const struct window *window)
{
	vec__for_each(&window->sums, sum)
		catalog__keep_stack(window->context->catalog, sum->stack);
}

bool window__next_part(const struct window *window, struct window_part *part)
{
	size_t first = part->sums ? part->sums - window->sums.items + part->len : 0;

	if (first == window->sums.len)
		return false;
	part->sums = window->sums.items + first;
	part->time = part->sums->reason ? TIME_OFF_CPU : TIME_ON_CPU;
	for (part->len = 1; first + part->len < window->sums.len; part->len++)
		if (compare_sums(part->sums, part->sums + part->len))
			break;
	return true;
}

typedef VEC(struct pprof_label) pprof_label_list;

static void list_labels(const struct window *window, const struct window_sum *sum,
			pprof_label_list *labels)
{
	for (size_t i = 0; i < NR_IDENTITY_LABELS; i++) {
		const char *value = identity__value(&sum->service->identity, i);

		if (value)
			vec__push(labels, (struct pprof_label){ identity_keys[i], .text = value });
	}
	vec__for_each(window->context->labels, label)
		vec__push(labels, (struct pprof_label){ label->plain, .text = label->value });
	if (sum->pid)
		vec__push(labels, (struct pprof_label){ "pid", .number = sum->pid });
}

static struct pprof_writer begin_pprof(const struct window *window, enum window_time time)
{
	static const char *const names[] = {
		[TIME_ON_CPU] = "cpu", [TIME_OFF_CPU] = "off_cpu", [TIME_WALL] = "wall"
	};
	struct pprof_header header = {
		.unix_time_ns = window->unix_start_ns,
		.duration_ns = window->duration_ns,
		.count = { time == TIME_ON_CPU ? "samples" : NULL, "count" },
		.amount = { names[time], "nanoseconds" },
		.period = time == TIME_OFF_CPU ? 1 : window->context->period_ns,
	};

	return pprof_writer__begin(window->context->catalog, &header);
}

void window__put_pprof(const struct window *window, struct window_part part, bool labelled,
		       struct strbuf *out)
{
	scoped(pprof_writer__free) struct pprof_writer writer = begin_pprof(window, part.time);
	scoped(vec__release) pprof_label_list labels = {};
	scoped(vec__release) VEC(u64) path = {};

	for (size_t i = 0; i < part.len; i++) {
		const struct window_sum *sum = &part.sums[i];
		struct stack stack = catalog__stack(window->context->catalog, sum->stack);

		path.len = labels.len = 0;
		for (size_t depth = 0; depth < stack.len; depth++)
			vec__push(&path, pprof_writer__location(&writer, stack.frames[depth]));
		if (labelled)
			list_labels(window, sum, &labels);
		if (sum->reason)
			vec__push(&labels, (struct pprof_label){ "reason", .text = sum->reason });
		pprof_writer__sample(&writer,
				     &(struct pprof_sample){ path.items, path.len, sum->count,
							     sum->ns, labels.items, labels.len });
	}
	pprof_writer__end(&writer);
	strbuf__put(out, writer.out.data, writer.out.len);
}
