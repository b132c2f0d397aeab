// SPDX-License-Identifier: MIT
#include "cmd/flight/writer.h"

#include "base/threading.h"
#include "base/units.h"

/* More than a second's work. */
#define MANY_EVENTS 20000000

static int write_excerpt(void *excerpt, int fd)
{
	return excerpt__write(excerpt, fd);
}

static int add_file(struct flight_writer *writer)
{
	struct excerpt *excerpt = &writer->excerpt;
	struct series_entry entry = { excerpt->to_ts + excerpt->unix_offset_ns, writer->spare,
				      write_excerpt, excerpt };
	struct series *series = &writer->series;
	u64 size, events = 0;
	int err;

	vec__for_each(&excerpt->blocks, block)
		events += (*block)->header.events;
	if (events >= MANY_EVENTS)
		notify("writing the last stretch, which is long enough to take a while");
	err = series__add(series, &entry, &size);
	if (err)
		return err;
	notify("wrote %s%s, %s, the last %s: %s", series->folder, vec__last(&series->files)->name,
	       units__size(size).text, units__short_time(excerpt->to_ts - excerpt->from_ts).text,
	       writer->causes);
	if (excerpt->shortfall)
		notify("%s", excerpt->shortfall);
	series__prune(series);
	return 0;
}

static void *write_file(void *opaque)
{
	struct flight_writer *writer = opaque;

	if (add_file(writer)) {
		error__print();
		writer->lost++;
	}
	writer->busy = false;
	return NULL;
}

static void wait_for_file(struct flight_writer *writer)
{
	if (writer->started)
		pthread_join(writer->thread, NULL);
	writer->started = false;
	excerpt__free(&writer->excerpt);
	free(take(writer->causes));
}

int flight_writer__start(struct flight_writer *writer, struct excerpt excerpt, char *causes,
			 bool spare)
{
	int err;

	wait_for_file(writer);
	writer->excerpt = excerpt;
	writer->causes = causes;
	writer->spare = spare;
	writer->busy = true;
	err = thread__start(&writer->thread, "flight", write_file, writer);
	writer->started = !err;
	if (err)
		writer->busy = false;
	return err;
}

int flight_writer__finish(struct flight_writer *writer)
{
	wait_for_file(writer);
	if (!writer->lost)
		return 0;
	return fail(-EIO, "%s recording%s could not be written", units__count(writer->lost).text,
		    units__plural(writer->lost));
}

void flight_writer__free(struct flight_writer *writer)
{
	wait_for_file(writer);
	series__close(&writer->series);
}
