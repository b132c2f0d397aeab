// SPDX-License-Identifier: MIT
/*
 * OTLP over HTTP: an ExportProfilesServiceRequest of profiles/v1development, with a resource for
 * each service. The types of samples are those of OpenTelemetry's own profiler, which servers know.
 */
#include "agent/protocol.h"
#include "base/alloc.h"
#include "export/gzip.h"
#include "export/protobuf.h"

#define ID_SIZE	     16
#define SPAN_ID_SIZE 8

/* Field numbers, by message. */
/* clang-format off */
enum { REQUEST_RESOURCE_PROFILES = 1, REQUEST_DICTIONARY };
enum { RESPONSE_PARTIAL_SUCCESS = 1 };
enum { PARTIAL_REJECTED = 1, PARTIAL_MESSAGE };
enum { STATUS_MESSAGE = 2 };
enum { PROFILES_RESOURCE = 1, PROFILES_SCOPE_PROFILES };
enum { RESOURCE_ATTRIBUTES = 1 };
enum { SCOPED_SCOPE = 1, SCOPED_PROFILES };
enum { SCOPE_NAME = 1, SCOPE_VERSION };
enum { PAIR_KEY = 1, PAIR_VALUE };
enum { ANY_STRING = 1 };
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLES, PROFILE_TIME, PROFILE_DURATION,
       PROFILE_PERIOD_TYPE, PROFILE_PERIOD, PROFILE_ID };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_STACK = 1, SAMPLE_ATTRIBUTES, SAMPLE_VALUES = 4 };
enum { STACK_LOCATIONS = 1 };
enum { LOCATION_LINES = 3, LOCATION_ATTRIBUTES };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 1, FUNCTION_FILE = 3, FUNCTION_START_LINE };
enum { LINK_TRACE_ID = 1, LINK_SPAN_ID };
enum table { MAPPINGS = 1, LOCATIONS, FUNCTIONS, LINKS, STRINGS, ATTRIBUTES, STACKS, NR_TABLES };
/* clang-format on */

/* Each table has its items as they are encoded, and so has none twice. */
struct dictionary {
	const struct catalog *catalog;
	struct intern tables[NR_TABLES];
	struct hashmap locations; /* by frame */
};

static void dictionary__free(struct dictionary *dictionary)
{
	for (enum table table = MAPPINGS; table < NR_TABLES; table++)
		intern__free(&dictionary->tables[table]);
	hashmap__drop(&dictionary->locations);
}

static u32 add(struct dictionary *dictionary, enum table table, const struct strbuf *item)
{
	return intern__add(&dictionary->tables[table], strbuf__str(item), item->len);
}

static u32 add_string(struct dictionary *dictionary, const char *text)
{
	return intern__add(&dictionary->tables[STRINGS], text, strlen(text));
}

/* Item 0 of each table stands for none. */
static void add_zeroes(struct dictionary *dictionary)
{
	scoped(strbuf__free) struct strbuf link = {};

	protobuf__bytes(&link, LINK_TRACE_ID, (u8[ID_SIZE]){}, ID_SIZE);
	protobuf__bytes(&link, LINK_SPAN_ID, (u8[ID_SIZE]){}, SPAN_ID_SIZE);
	for (enum table table = MAPPINGS; table < NR_TABLES; table++)
		add(dictionary, table, table == LINKS ? &link : &(struct strbuf){});
}

static void put_value(struct strbuf *out, const char *text)
{
	size_t nested = protobuf__open(out, PAIR_VALUE);

	protobuf__string(out, ANY_STRING, text);
	protobuf__close(out, nested);
}

static u32 add_attribute(struct dictionary *dictionary, const char *key, const char *value)
{
	scoped(strbuf__free) struct strbuf item = {};

	protobuf__uint(&item, PAIR_KEY, add_string(dictionary, key));
	put_value(&item, value);
	return add(dictionary, ATTRIBUTES, &item);
}

static u32 add_function(struct dictionary *dictionary, const struct function *function)
{
	scoped(strbuf__free) struct strbuf item = {};

	protobuf__uint(&item, FUNCTION_NAME, add_string(dictionary, function->name));
	protobuf__uint(&item, FUNCTION_FILE, add_string(dictionary, function->file));
	protobuf__uint(&item, FUNCTION_START_LINE, function->line);
	return add(dictionary, FUNCTIONS, &item);
}

static u32 add_location(struct dictionary *dictionary, struct frame frame)
{
	const struct function *function = catalog__function(dictionary->catalog, frame.function);
	u64 *index =
		&hashmap__slot(&dictionary->locations, hashmap__pair(frame.function, frame.line))
			 ->value;
	scoped(strbuf__free) struct strbuf item = {};
	size_t nested;

	if (*index)
		return *index;
	nested = protobuf__open(&item, LOCATION_LINES);
	protobuf__uint(&item, LINE_FUNCTION, add_function(dictionary, function));
	protobuf__uint(&item, LINE_NUMBER, frame.line ?: function->line);
	protobuf__close(&item, nested);
	protobuf__uint(&item, LOCATION_ATTRIBUTES,
		       add_attribute(dictionary, "profile.frame.type", "cpython"));
	return *index = add(dictionary, LOCATIONS, &item);
}

static u32 add_stack(struct dictionary *dictionary, stack_ref ref)
{
	struct stack stack = catalog__stack(dictionary->catalog, ref);
	scoped(strbuf__free) struct strbuf item = {};
	size_t nested = protobuf__open(&item, STACK_LOCATIONS);

	while (stack.len--)
		strbuf__put_varint(&item, add_location(dictionary, stack.frames[stack.len]));
	protobuf__close(&item, nested);
	return add(dictionary, STACKS, &item);
}

static void put_type(struct strbuf *out, struct dictionary *dictionary, u32 field, const char *name,
		     const char *unit)
{
	size_t nested = protobuf__open(out, field);

	protobuf__uint(out, TYPE_NAME, add_string(dictionary, name));
	protobuf__uint(out, TYPE_UNIT, add_string(dictionary, unit));
	protobuf__close(out, nested);
}

static void put_sample(struct strbuf *out, struct dictionary *dictionary,
		       const struct window_sum *sum)
{
	size_t nested = protobuf__open(out, PROFILE_SAMPLES);

	protobuf__uint(out, SAMPLE_STACK, add_stack(dictionary, sum->stack));
	if (sum->reason)
		protobuf__uint(out, SAMPLE_ATTRIBUTES,
			       add_attribute(dictionary, "reason", sum->reason));
	protobuf__uint(out, SAMPLE_VALUES, sum->reason ? sum->ns : sum->count);
	protobuf__close(out, nested);
}

static void put_profile(struct strbuf *out, struct dictionary *dictionary,
			const struct window *window, struct window_part part)
{
	size_t nested = protobuf__open(out, SCOPED_PROFILES);
	u8 id[ID_SIZE];

	if (part.time == TIME_ON_CPU) {
		put_type(out, dictionary, PROFILE_SAMPLE_TYPE, "samples", "count");
		put_type(out, dictionary, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
		protobuf__uint(out, PROFILE_PERIOD, window->context->period_ns);
	} else {
		put_type(out, dictionary, PROFILE_SAMPLE_TYPE, "off_cpu", "nanoseconds");
	}
	protobuf__fixed64(out, PROFILE_TIME, window->unix_start_ns);
	protobuf__uint(out, PROFILE_DURATION, window->duration_ns);
	arc4random_buf(id, sizeof(id));
	protobuf__bytes(out, PROFILE_ID, id, sizeof(id));
	for (size_t i = 0; i < part.len; i++)
		put_sample(out, dictionary, &part.sums[i]);
	protobuf__close(out, nested);
}

static void put_pair(struct strbuf *out, const char *key, const char *value)
{
	size_t nested = protobuf__open(out, RESOURCE_ATTRIBUTES);

	protobuf__string(out, PAIR_KEY, key);
	put_value(out, value);
	protobuf__close(out, nested);
}

static bool is_given(const label_list *labels, const char *key)
{
	vec__for_each(labels, label)
		if (!strcmp(label->key, key))
			return true;
	return false;
}

static void put_resource(struct strbuf *out, const struct window_context *context,
			 const struct identity *identity)
{
	const struct placement *in = &identity->placement;
	cleanup(free) char *service = identity__service_name(identity);
	const char *const pairs[][2] = {
		{ "service.name", labels__find(context->labels, "service_name") ?: service },
		{ "host.name", labels__find(context->labels, "host") ?: context->host },
		{ "program", identity->program },
		{ "systemd.unit", in->unit },
		{ in->pod ? "k8s.container.name" : "container.name", in->container },
		{ "k8s.pod.name", in->pod },
		{ "k8s.namespace.name", in->namespace },
	};
	size_t nested = protobuf__open(out, PROFILES_RESOURCE);

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (pairs[i][1] && !is_given(context->labels, pairs[i][0]))
			put_pair(out, pairs[i][0], pairs[i][1]);
	vec__for_each(context->labels, label)
		put_pair(out, label->key, label->value);
	protobuf__close(out, nested);
}

/* Moves `part` past those of its service. False if none is left. */
static bool put_service(struct strbuf *out, struct dictionary *dictionary,
			const struct window *window, struct window_part *part)
{
	const struct service *service = part->sums->service;
	size_t whole = protobuf__open(out, REQUEST_RESOURCE_PROFILES), profiles, scope;
	bool more;

	put_resource(out, window->context, &service->identity);
	profiles = protobuf__open(out, PROFILES_SCOPE_PROFILES);
	scope = protobuf__open(out, SCOPED_SCOPE);
	protobuf__string(out, SCOPE_NAME, "pybpftrace");
	protobuf__string(out, SCOPE_VERSION, VERSION);
	protobuf__close(out, scope);
	do
		put_profile(out, dictionary, window, *part);
	while ((more = window__next_part(window, part)) && part->sums->service == service);
	protobuf__close(out, profiles);
	protobuf__close(out, whole);
	return more;
}

static void encode(const struct window *window, struct strbuf *body)
{
	scoped(dictionary__free) struct dictionary dictionary = {
		.catalog = window->context->catalog
	};
	cleanup(gzip__free) struct gzip *gzip = gzip__new();
	scoped(strbuf__free) struct strbuf plain = {};
	struct window_part part = {};
	size_t nested;

	add_zeroes(&dictionary);
	for (bool more = window__next_part(window, &part); more;)
		more = put_service(&plain, &dictionary, window, &part);
	nested = protobuf__open(&plain, REQUEST_DICTIONARY);
	for (enum table table = MAPPINGS; table < NR_TABLES; table++)
		vec__for_each(&dictionary.tables[table].all, item)
			protobuf__bytes(&plain, table, item->data, item->size);
	protobuf__close(&plain, nested);
	gzip__finish(gzip, &plain, body);
}

static int prepare(struct http_endpoint *endpoint)
{
	const char *own = "OTEL_EXPORTER_OTLP_PROFILES_HEADERS";
	header_list *headers = &endpoint->headers;

	return headers__add(headers, "Content-Type", "application/x-protobuf", "")
		       ?: headers__add(headers, "Content-Encoding", "gzip", "")
		       ?: headers__read_variable(headers, getenv(own) ? own : "OTEL_EXPORTER_OTLP_HEADERS");
}

/* The bytes of a field, or none. */
static struct reader field_of(struct reader message, u32 field, u64 *number)
{
	struct reader bytes;

	if (protobuf__find(&message, field, number, &bytes))
		return bytes;
	*number = 0;
	return (struct reader){};
}

/* The protocol forbids another try after any other status, 500 among them. */
static enum upload_result judge(const struct http_answer *answer)
{
	struct reader body = reader__of(answer->body.data, answer->body.len);
	u32 status = answer->status;
	u64 size, rejected;

	if (status / 100 == 2) {
		struct reader partial = field_of(body, RESPONSE_PARTIAL_SUCCESS, &size);

		field_of(partial, PARTIAL_REJECTED, &rejected);
		protocol__explain(answer, field_of(partial, PARTIAL_MESSAGE, &size));
		return rejected ? UPLOAD_REFUSED : UPLOAD_SENT;
	}
	field_of(body, STATUS_MESSAGE, &size);
	protocol__explain(answer, size ? field_of(body, STATUS_MESSAGE, &size) : body);
	return status == 429 || (status >= 502 && status <= 504) ? UPLOAD_RETRIED : UPLOAD_REFUSED;
}

const struct protocol otlp_protocol = { "otlp", "/v1development/profiles", prepare, encode, judge };
