// SPDX-License-Identifier: MIT
/* A profile as pprof's gzipped profile.proto. Its fields may come in any order: tables go last. */
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "export/aggregate.h"
#include "export/formats.h"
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
	LABEL_TEXT = 2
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

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define PIECE_SIZE	 (64 << 10)

struct pprof {
	const struct profile *profile;
	bool in_bytes;
	struct spool *spool;
	z_stream zip;
	struct strbuf plain; /* not yet compressed */
	struct intern strings;
	struct hashmap locations; /* their ids, by function and line */
	VEC(bool) has_function;
};

static int compress_piece(struct pprof *pprof, int flush)
{
	struct strbuf *out = &pprof->spool->buf;

	if (flush == Z_NO_FLUSH && pprof->plain.len < PIECE_SIZE)
		return pprof->spool->err;
	pprof->zip.next_in = (const Bytef *)pprof->plain.data;
	pprof->zip.avail_in = pprof->plain.len;
	do {
		pprof->zip.next_out = (Bytef *)strbuf__reserve(out, PIECE_SIZE);
		pprof->zip.avail_out = PIECE_SIZE;
		deflate(&pprof->zip, flush);
		strbuf__truncate(out, out->len + PIECE_SIZE - pprof->zip.avail_out);
	} while (!pprof->zip.avail_out);
	strbuf__truncate(&pprof->plain, 0);
	return spool__drain(pprof->spool);
}

static void put_string_ref(struct pprof *pprof, u32 field, const char *text)
{
	protobuf__uint(&pprof->plain, field, intern__add(&pprof->strings, text, strlen(text)));
}

static void put_value_type(struct pprof *pprof, u32 field, const char *type, const char *unit)
{
	size_t nested = protobuf__open(&pprof->plain, field);

	put_string_ref(pprof, VALUE_TYPE, type);
	put_string_ref(pprof, VALUE_UNIT, unit);
	protobuf__close(&pprof->plain, nested);
}

static void put_header(struct pprof *pprof, const struct aggregate *aggregate)
{
	const struct summary *summary = aggregate->summary;
	bool sampled = pprof->profile->mode == CALLS_SAMPLED;
	const char *time = aggregate__counts_samples(aggregate) ? "cpu" : "wall";
	cleanup(free) char *comment = aggregate__describe(aggregate);

	intern__add(&pprof->strings, "", 0);
	put_string_ref(pprof, PROFILE_COMMENT, comment);
	protobuf__uint(&pprof->plain, PROFILE_TIME_NANOS, summary->start.unix_time_ns);
	protobuf__uint(&pprof->plain, PROFILE_DURATION_NANOS, summary->last_ts - summary->start_ts);
	if (pprof->in_bytes)
		return put_value_type(pprof, PROFILE_SAMPLE_TYPE, "inuse_space", "bytes");
	put_value_type(pprof, PROFILE_SAMPLE_TYPE, sampled ? "samples" : "calls", "count");
	put_value_type(pprof, PROFILE_SAMPLE_TYPE, time, "nanoseconds");
	put_string_ref(pprof, PROFILE_DEFAULT_SAMPLE_TYPE, time);
	put_value_type(pprof, PROFILE_PERIOD_TYPE, time, "nanoseconds");
	protobuf__uint(&pprof->plain, PROFILE_PERIOD,
		       sampled ? NS_PER_SEC / MAX(summary->start.sample_hz, 1) : 1);
}

/* With no system name, pprof does not take "<module>" for C++ and strip it. */
static void put_function(struct pprof *pprof, function_ref ref)
{
	const struct function *function = catalog__function(pprof->profile->catalog, ref);
	size_t nested = protobuf__open(&pprof->plain, PROFILE_FUNCTION);

	protobuf__uint(&pprof->plain, FUNCTION_ID, ref + 1);
	put_string_ref(pprof, FUNCTION_NAME, function->name);
	put_string_ref(pprof, FUNCTION_FILE, function->file);
	protobuf__uint(&pprof->plain, FUNCTION_START_LINE, function->line);
	protobuf__close(&pprof->plain, nested);
}

/* The id of the node's location, which is written if it is new. */
static u64 put_location(struct pprof *pprof, const struct node *node)
{
	u32 line = node->line ?: catalog__function(pprof->profile->catalog, node->function)->line;
	u64 *id = &hashmap__slot(&pprof->locations, hashmap__pair(node->function, line))->value;
	bool *has_function = vec__slot(&pprof->has_function, node->function);
	struct strbuf *out = &pprof->plain;
	size_t location, nested;

	if (*id)
		return *id;
	if (!*has_function)
		put_function(pprof, node->function);
	*has_function = true;
	*id = pprof->locations.len;
	location = protobuf__open(out, PROFILE_LOCATION);
	protobuf__uint(out, LOCATION_ID, *id);
	nested = protobuf__open(out, LOCATION_LINE);
	protobuf__uint(out, LINE_FUNCTION, node->function + 1);
	protobuf__uint(out, LINE_NUMBER, line);
	protobuf__close(out, nested);
	protobuf__close(out, location);
	return *id;
}

/* `path` has the ids of `depth` locations, outermost first. */
static void put_sample(struct pprof *pprof, node_ref ref, const u64 *path, u32 depth,
		       const char *process)
{
	const struct profile *profile = pprof->profile;
	u64 count = profile->mode == CALLS_SAMPLED ? profile__self_samples(profile, ref)
						   : profile__node(profile, ref)->stats.calls;
	u64 self_ns = profile__self_ns(profile, ref);
	struct strbuf *out = &pprof->plain;
	size_t sample, nested;

	if (!count && !self_ns)
		return;
	sample = protobuf__open(out, PROFILE_SAMPLE);
	nested = protobuf__open(out, SAMPLE_LOCATION);
	while (depth--)
		strbuf__put_varint(out, path[depth]);
	protobuf__close(out, nested);
	protobuf__uint(out, SAMPLE_VALUE, count);
	if (!pprof->in_bytes)
		protobuf__uint(out, SAMPLE_VALUE, self_ns);
	nested = protobuf__open(out, SAMPLE_LABEL);
	put_string_ref(pprof, LABEL_KEY, "process");
	put_string_ref(pprof, LABEL_TEXT, process);
	protobuf__close(out, nested);
	protobuf__close(out, sample);
}

static void put_tree(struct pprof *pprof, const struct profile_root *root)
{
	scoped(strbuf__free) struct strbuf process = {};
	scoped(vec__release) VEC(u64) path = {};
	node_ref ref = root->node;
	u32 depth = 0;

	aggregate__put_root(&process, root);
	while (!compress_piece(pprof, Z_NO_FLUSH) &&
	       (ref = profile__next(pprof->profile, root->node, ref, &depth))) {
		path.len = MIN(path.len, depth - 1);
		vec__push(&path, put_location(pprof, profile__node(pprof->profile, ref)));
		put_sample(pprof, ref, path.items, path.len, strbuf__str(&process));
	}
}

static void pprof__free(struct pprof *pprof)
{
	deflateEnd(&pprof->zip);
	strbuf__free(&pprof->plain);
	intern__free(&pprof->strings);
	hashmap__drop(&pprof->locations);
	vec__free(&pprof->has_function);
}

static int write_pprof(const struct aggregate *aggregate, struct spool *spool)
{
	scoped(pprof__free) struct pprof pprof = { aggregate->profile, aggregate->in_bytes,
						   .spool = spool };

	if (deflateInit2(&pprof.zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fail(-ENOMEM, "cannot start to compress the profile");
	put_header(&pprof, aggregate);
	vec__for_each(&pprof.profile->roots, root)
		put_tree(&pprof, root);
	vec__for_each(&pprof.strings.all, string)
		protobuf__string(&pprof.plain, PROFILE_STRING, string->data);
	return compress_piece(&pprof, Z_FINISH);
}

struct sink *pprof__open(struct catalog *catalog, FILE *out)
{
	return aggregate__open(catalog, out, write_pprof, true);
}
