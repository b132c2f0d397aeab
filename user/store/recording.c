// SPDX-License-Identifier: MIT
#include "store/recording.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"
#include "store/decode.h"

struct recording {
	char *path;
	struct chunk_reader reader;
	struct name_table names;
	struct chunk chunk, digest;
	bool has_digest; /* of the chunk that comes next */
	u64 chunk_offset;

	struct recording_opts opts;
	struct time_span window;
	u64 start_ts, last_ts;
	bool started, ended;
	int sink_error;
	struct recording_state state;
};

/* Puts a sentence from below into one that names the file and says which kind of fault it is. */
static int explain(const struct recording *recording, int err)
{
	const char *path = recording->path;

	switch (err) {
	case -E_FOREIGN:
		return fail_within(err, "%s is not a pybpftrace recording", path);
	case -E_NEWER:
		error__remedy("read it with a newer pybpftrace");
		return fail_within(err, "%s was recorded by a newer version", path);
	case -E_DAMAGED:
		return fail_within(err, "%s is damaged at byte %" PRIu64, path,
				   recording->chunk_offset);
	case -E_CUT_SHORT:
		return fail(err, "%s is cut short before its first event", path);
	default:
		return fail_within(err, "cannot read %s", path);
	}
}

int recording__open(const char *path, const struct recording_opts *opts, struct catalog *catalog,
		    struct recording **out)
{
	cleanup(recording__free) struct recording *recording = xnew(struct recording);
	struct stat status;
	int err;

	recording->path = xstrdup(path);
	recording->opts = *opts;
	recording->names.catalog = catalog;
	recording->reader.file = fopen(path, "re");
	if (!recording->reader.file)
		return fail_errno("cannot open %s", path);
	if (!fstat(fileno(recording->reader.file), &status) && S_ISREG(status.st_mode))
		recording->state.size = status.st_size;
	err = chunk_reader__begin(&recording->reader);
	if (err)
		return explain(recording, err);
	*out = take(recording);
	return 0;
}

static void start(struct recording *recording, struct event *event)
{
	recording->started = true;
	recording->start_ts = event->ts;
	recording->window = time_range__resolve(&recording->opts.range, event->start.unix_time_ns);
	if (recording->opts.ignores_evidence)
		event->start.pricing = (struct pricing){};
}

static int push_events(struct recording *recording, const struct chunk *chunk, struct sink *sink)
{
	scoped(decoder__free) struct decoder decoder = decoder__of(chunk, &recording->names);
	struct event event;
	int result = 0;

	while (!recording->ended && (result = decoder__next(&decoder, &event)) > 0) {
		if ((event.kind == EVENT_START) == recording->started ||
		    event.ts < recording->last_ts)
			return fail(-E_DAMAGED, "an event is out of place");
		if (!recording->started)
			start(recording, &event);
		recording->ended = event.kind == EVENT_END;
		recording->last_ts = event.ts;
		recording->sink_error = sink__push(sink, &event);
		if (recording->sink_error < 0)
			return recording->sink_error;
	}
	recording->state.unknown += decoder.unknown;
	return MIN(result, 0);
}

static bool outside_window(const struct recording *recording, const struct chunk_header *header)
{
	const struct time_span *window = &recording->window;

	return recording->started &&
	       (header->last_ts - recording->start_ts < window->from_ns ||
		(window->to_ns && header->first_ts - recording->start_ts > window->to_ns));
}

static int read_events(struct recording *recording, bool has_digest, struct sink *sink)
{
	const struct chunk_header *header = &recording->chunk.header;
	const struct chunk *digest = &recording->digest;

	if (!has_digest || !outside_window(recording, header))
		return chunk_reader__load(&recording->reader, &recording->chunk)
			       ?: push_events(recording, &recording->chunk, sink);
	recording->state.skipped += header->events - MIN(header->events, digest->header.events);
	return chunk_reader__skip(&recording->reader, header)
		       ?: push_events(recording, digest, sink);
}

static int read_chunk(struct recording *recording, struct sink *sink)
{
	struct chunk *chunk = &recording->chunk;
	bool has_digest = recording->has_digest;
	int err;

	recording->chunk_offset = recording->reader.offset;
	err = chunk_reader__next(&recording->reader, &chunk->header);
	if (err)
		return err;
	recording->has_digest = chunk->header.kind == CHUNK_DIGEST;
	switch (chunk->header.kind) {
	case CHUNK_NAMES:
		return chunk_reader__load(&recording->reader, chunk)
			       ?: name_table__load(&recording->names, chunk);
	case CHUNK_EVENTS:
		return read_events(recording, has_digest, sink);
	case CHUNK_DIGEST:
		recording->digest.header = chunk->header;
		return chunk_reader__load(&recording->reader, &recording->digest);
	default:
		return chunk_reader__skip(&recording->reader, &chunk->header);
	}
}

/* Closes the stream where the readable part of the file ends. */
static int end_early(struct recording *recording, int fault, struct sink *sink)
{
	cleanup(free) char *sentence = xstrdup(error__message());
	struct event end = { .kind = EVENT_END, .ts = recording->last_ts };
	int err;

	if (!recording->started)
		return explain(recording, fault);
	recording->ended = true;
	recording->state.cut_short = fault == -E_CUT_SHORT;
	err = sink__push(sink, &end);
	if (err < 0 || recording->state.cut_short)
		return MIN(err, 0);
	return explain(recording, fail(fault, "%s", sentence));
}

int recording__read(struct recording *recording, struct sink *sink)
{
	int err = recording->ended ? 0 : read_chunk(recording, sink);

	if (err && recording->sink_error >= 0)
		return end_early(recording, err, sink);
	return err ?: !recording->ended;
}

struct recording_state recording__state(const struct recording *recording)
{
	struct recording_state state = recording->state;

	state.offset = recording->reader.offset;
	state.length_ns = recording->last_ts - recording->start_ts;
	return state;
}

void recording__free(struct recording *recording)
{
	if (recording->reader.file)
		fclose(recording->reader.file);
	chunk_reader__free(&recording->reader);
	name_table__free(&recording->names);
	strbuf__free(&recording->chunk.payload);
	strbuf__free(&recording->digest.payload);
	free(recording->path);
	free(recording);
}
