// SPDX-License-Identifier: MIT
#include "store/excerpt.h"

#include "model/checkpoint.h"
#include "store/decode.h"
#include "store/recorder.h"

struct transcript {
	struct sink sink; /* takes what the file is to hold */
	const struct excerpt *excerpt;
	struct sink *recorder;
	struct name_table names;
	struct checkpoint *before; /* what precedes the stretch */
	size_t segments;
	bool begun, ended;
	struct strbuf room;
};

/* Times that are summed up must not reach back beyond the stretch. */
static int push(struct sink *sink, const struct event *original)
{
	struct transcript *transcript = container_of(sink, struct transcript, sink);
	u64 elapsed = original->ts - transcript->excerpt->from_ts;
	struct event event = *original;

	if (event.kind == EVENT_START)
		event.start.unix_time_ns = event.ts + transcript->excerpt->unix_offset_ns;
	else if (event.kind == EVENT_GAP)
		event.gap.duration_ns = MIN(event.gap.duration_ns, elapsed);
	else if (event.kind == EVENT_SAMPLE && event.sample.idle)
		event.sample.weight_ns = MIN(event.sample.weight_ns, elapsed);
	transcript->ended |= event.kind == EVENT_END;
	return sink__push(transcript->recorder, &event);
}

static int begin(struct transcript *transcript)
{
	const struct excerpt *excerpt = transcript->excerpt;
	struct event note = { EVENT_NOTE, .ts = excerpt->from_ts,
			      .loss = { 1, excerpt->shortfall } };
	int err;

	if (transcript->begun)
		return 0;
	transcript->begun = true;
	err = checkpoint__push_all(transcript->before, excerpt->from_ts, &transcript->sink);
	return err || !excerpt->shortfall ? err : push(&transcript->sink, &note);
}

static int copy_events(struct transcript *transcript, const struct chunk *chunk, bool is_checkpoint)
{
	scoped(decoder__free) struct decoder decoder = decoder__of(chunk, &transcript->names);
	struct event event;
	int result;

	while ((result = decoder__next(&decoder, &event)) > 0) {
		if (is_checkpoint || event.kind == EVENT_START ||
		    event.ts < transcript->excerpt->from_ts) {
			checkpoint__track(transcript->before, &event);
			continue;
		}
		result = begin(transcript) ?: push(&transcript->sink, &event);
		if (result)
			break;
	}
	return result;
}

static int copy_block(struct transcript *transcript, const struct block *block)
{
	struct chunk names, events;
	int err = block__unpack(block, &transcript->room, &names, &events);

	if (block->opens_segment) {
		name_table__free(&transcript->names);
		transcript->names.cost = 0;
		transcript->segments++;
	}
	err = err ?: name_table__load(&transcript->names, &names);
	/* A later checkpoint only repeats what has been copied. */
	if (err || (block->is_checkpoint && transcript->segments > 1))
		return err;
	return copy_events(transcript, &events, block->is_checkpoint);
}

int excerpt__write(struct excerpt *excerpt, int fd)
{
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	cleanup(sink__free) struct sink *recorder = recorder__new(catalog, fd, true);
	cleanup(checkpoint__free) struct checkpoint *before = checkpoint__new();
	struct transcript transcript = {
		{ .push = push }, excerpt, recorder, { .catalog = catalog }, .before = before
	};
	struct event end = { EVENT_END, .ts = excerpt->to_ts };
	int err = 0;

	vec__for_each(&excerpt->blocks, block) {
		err = err ?: copy_block(&transcript, *block);
		block__put(*block);
	}
	vec__free(&excerpt->blocks);
	if (!err && !transcript.ended)
		err = begin(&transcript) ?: push(&transcript.sink, &end);
	name_table__free(&transcript.names);
	strbuf__free(&transcript.room);
	return err;
}

void excerpt__free(struct excerpt *excerpt)
{
	vec__for_each(&excerpt->blocks, block)
		block__put(*block);
	vec__free(&excerpt->blocks);
	free(take(excerpt->shortfall));
}
