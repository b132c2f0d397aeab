// SPDX-License-Identifier: MIT
#include "sources/values/picker.h"

#include "base/alloc.h"

#define LISTS_KNOWN (1U << MAX_READINGS)

struct picking {
	struct picker *picker;
	const struct value_request *request;
	const struct known_image *image;
	struct reader items;
	bool is_lost;
};

struct kept_values *kept_values__new(const struct values_record *record, size_t size)
{
	struct kept_values *kept = xcalloc(1, offsetof(struct kept_values, record) + size);

	kept->size = size;
	memcpy(&kept->record, record, size);
	return kept;
}

static u32 lists_of(struct picker *picker, const struct source_state *self, function_ref ref)
{
	const struct filter *filter = self->opts->filter;
	u16 *lists = vec__slot(&picker->lists, ref);
	const struct function *function;

	if (*lists)
		return *lists;
	function = catalog__function(self->stream->catalog, ref);
	*lists = LISTS_KNOWN;
	if (function->kind != FRAME_PYTHON)
		return *lists;
	*lists |= !!(filter__verdict(filter, function) & VERDICT_ONLY);
	for (size_t i = 0; i < filter->values.patterns.len; i++)
		*lists |= pattern__matches(filter->values.patterns.items[i], function) << (i + 1);
	return *lists;
}

bool picker__wants(struct picker *picker, const struct source_state *self, function_ref function)
{
	u32 lists = lists_of(picker, self, function);

	vec__for_each(&self->opts->filter->values.wants, want)
		if (lists >> want->list & 1)
			return true;
	return false;
}

/* Names and texts follow one another in `texts`. This ends a name that begins at `at`. */
static struct call_value *add_value(struct picker *picker, size_t at, bool unasked)
{
	struct strbuf *texts = &picker->texts;
	const char *name = strbuf__str(texts);

	vec__for_each(&picker->values, other) {
		if (!strcmp(name, strbuf__str(texts) + at)) {
			other->unasked &= unasked;
			strbuf__truncate(texts, at);
			return NULL;
		}
		name += strlen(name) + 1;
		name += strlen(name) + 1;
	}
	strbuf__putc(texts, '\0');
	vec__push(&picker->values, (struct call_value){ .unasked = unasked });
	return vec__last(&picker->values);
}

static void set_text(struct picking *job, struct call_value *value, const struct value_item *item,
		     const struct value_path *path)
{
	struct strbuf *texts = &job->picker->texts;
	bool unasked = value && value->unasked;

	if (!value)
		return;
	if (item)
		*value = item__decode(item, path, job->image, texts);
	else
		strbuf__puts(texts, job->is_lost ? "lost" : "no room for more values");
	value->unasked = unasked;
	strbuf__putc(texts, '\0');
}

static void add_named(struct picking *job, const char *name, const struct value_item *item,
		      const struct value_path *path, bool unasked)
{
	size_t at = job->picker->texts.len;

	strbuf__puts(&job->picker->texts, name);
	set_text(job, add_value(job->picker, at, unasked), item, path);
}

static void add_arguments(struct picking *job)
{
	const struct value_item *item, *name = NULL;
	struct strbuf *texts = &job->picker->texts;

	for (struct reader items = job->items; (item = items__next(&items)); name = item) {
		size_t at = texts->len;

		if (item->path == ITEM_OF_MORE)
			return add_named(job, "...", NULL, NULL, false);
		if (item->path != ITEM_OF_ARGUMENT || !name)
			continue;
		item__decode(name, NULL, job->image, texts);
		set_text(job, add_value(job->picker, at, false), item, NULL);
	}
	if (job->is_lost)
		add_named(job, "...", NULL, NULL, false);
}

static void add_path(struct picking *job, const struct value_want *want)
{
	const struct value_path *path = &job->request->paths.items[want->path];
	struct reader items = job->items;
	const struct value_item *item;

	while ((item = items__next(&items)) && item->path != want->path)
		;
	add_named(job, path->name, item, path, want->unasked);
}

value_list picker__pick(struct picker *picker, const struct source_state *self,
			function_ref function, const struct kept_values *kept, bool at_return)
{
	struct picking job = { picker, &self->opts->filter->values, .is_lost = !kept };
	u32 lists = lists_of(picker, self, function);
	const char *text;

	if (kept) {
		job.image = images__find(self->stream, kept->record.head.who.image);
		job.items = items__of(&kept->record, kept->size);
	}
	picker->values.len = picker->texts.len = 0;
	vec__for_each(&job.request->wants, want) {
		if (!(lists >> want->list & 1) || want->at_return != at_return)
			continue;
		if (want->path == EVERY_ARGUMENT)
			add_arguments(&job);
		else
			add_path(&job, want);
	}
	text = picker->texts.data;
	vec__for_each(&picker->values, value) {
		value->name = text;
		value->text = text + strlen(text) + 1;
		text = value->text + strlen(value->text) + 1;
	}
	return (value_list){ picker->values.len ? picker->values.items : NULL, picker->values.len };
}

void picker__free(struct picker *picker)
{
	vec__free(&picker->lists);
	vec__free(&picker->values);
	strbuf__free(&picker->texts);
}
