// SPDX-License-Identifier: MIT
#include "export/pprof_writer.h"

#include "export/protobuf.h"

/* Field numbers, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum {
	VALUE_TYPE = 1,
	VALUE_UNIT = 2
};
enum {
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	LABEL_NUMBER = 3
};
enum {
	LOCATION_ID = 1,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
	FUNCTION_START_LINE = 5
};

static void put_string_ref(struct pprof_writer *writer, u32 field, const char *text)
{
	protobuf__uint(&writer->out, field, intern__add(&writer->strings, text, strlen(text)));
}

static void put_value_type(struct pprof_writer *writer, u32 field, struct pprof_type type)
{
	size_t nested = protobuf__open(&writer->out, field);

	put_string_ref(writer, VALUE_TYPE, type.name);
	put_string_ref(writer, VALUE_UNIT, type.unit);
	protobuf__close(&writer->out, nested);
}

struct pprof_writer pprof_writer__begin(const struct catalog *catalog,
					const struct pprof_header *header)
{
	struct pprof_writer writer = { .catalog = catalog, .has_count = header->count.name };

	intern__add(&writer.strings, "", 0);
	if (header->comment)
		put_string_ref(&writer, PROFILE_COMMENT, header->comment);
	protobuf__uint(&writer.out, PROFILE_TIME_NANOS, header->unix_time_ns);
	protobuf__uint(&writer.out, PROFILE_DURATION_NANOS, header->duration_ns);
	if (writer.has_count)
		put_value_type(&writer, PROFILE_SAMPLE_TYPE, header->count);
	put_value_type(&writer, PROFILE_SAMPLE_TYPE, header->amount);
	if (header->period) {
		put_string_ref(&writer, PROFILE_DEFAULT_SAMPLE_TYPE, header->amount.name);
		put_value_type(&writer, PROFILE_PERIOD_TYPE, header->amount);
		protobuf__uint(&writer.out, PROFILE_PERIOD, header->period);
	}
	return writer;
}

/* With no system name, pprof does not take "<module>" for C++ and strip it. */
static void put_function(struct pprof_writer *writer, function_ref ref)
{
	const struct function *function = catalog__function(writer->catalog, ref);
	size_t nested = protobuf__open(&writer->out, PROFILE_FUNCTION);

	protobuf__uint(&writer->out, FUNCTION_ID, ref + 1);
	put_string_ref(writer, FUNCTION_NAME, function->name);
	put_string_ref(writer, FUNCTION_FILE, function->file);
	protobuf__uint(&writer->out, FUNCTION_START_LINE, function->line);
	protobuf__close(&writer->out, nested);
}

u64 pprof_writer__location(struct pprof_writer *writer, struct frame frame)
{
	u32 line = frame.line ?: catalog__function(writer->catalog, frame.function)->line;
	u64 *id = &hashmap__slot(&writer->locations, hashmap__pair(frame.function, line))->value;
	struct strbuf *out = &writer->out;
	size_t location, nested;

	if (*id)
		return *id;
	if (!hashmap__slot(&writer->functions, frame.function)->value++)
		put_function(writer, frame.function);
	*id = writer->locations.len;
	location = protobuf__open(out, PROFILE_LOCATION);
	protobuf__uint(out, LOCATION_ID, *id);
	nested = protobuf__open(out, LOCATION_LINE);
	protobuf__uint(out, LINE_FUNCTION, frame.function + 1);
	protobuf__uint(out, LINE_NUMBER, line);
	protobuf__close(out, nested);
	protobuf__close(out, location);
	return *id;
}

static void put_label(struct pprof_writer *writer, const struct pprof_label *label)
{
	size_t nested = protobuf__open(&writer->out, SAMPLE_LABEL);

	put_string_ref(writer, LABEL_KEY, label->key);
	if (label->text)
		put_string_ref(writer, LABEL_TEXT, label->text);
	else
		protobuf__uint(&writer->out, LABEL_NUMBER, label->number);
	protobuf__close(&writer->out, nested);
}

void pprof_writer__sample(struct pprof_writer *writer, const struct pprof_sample *sample)
{
	struct strbuf *out = &writer->out;
	size_t whole = protobuf__open(out, PROFILE_SAMPLE);
	size_t nested = protobuf__open(out, SAMPLE_LOCATION);

	for (size_t i = sample->depth; i--;)
		strbuf__put_varint(out, sample->path[i]);
	protobuf__close(out, nested);
	if (writer->has_count)
		protobuf__uint(out, SAMPLE_VALUE, sample->count);
	protobuf__uint(out, SAMPLE_VALUE, sample->amount);
	for (size_t i = 0; i < sample->nr_labels; i++)
		put_label(writer, &sample->labels[i]);
	protobuf__close(out, whole);
}

void pprof_writer__end(struct pprof_writer *writer)
{
	vec__for_each(&writer->strings.all, string)
		protobuf__string(&writer->out, PROFILE_STRING, string->data);
}

void pprof_writer__free(struct pprof_writer *writer)
{
	strbuf__free(&writer->out);
	intern__free(&writer->strings);
	hashmap__drop(&writer->locations);
	hashmap__drop(&writer->functions);
}
