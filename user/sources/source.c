// SPDX-License-Identifier: MIT
#include "sources/source.h"

static void free_part(const struct source_part *part, void *state)
{
	if (state && part->release)
		part->release(state);
	free(state);
}

void *source__thread(struct source_state *self, u32 tid)
{
	return hashmap__object(&self->threads, tid, self->source->thread.size);
}

void *source__image(struct source_state *self, u32 number)
{
	return hashmap__object(&self->images, number, self->source->image.size);
}

void source__forget_thread(struct source_state *self, u32 tid)
{
	free_part(&self->source->thread, hashmap__remove(&self->threads, tid));
}

int source__forget_lost(struct source_state *self, const struct record *record)
{
	source__forget_thread(self, record->who.tid);
	return 0;
}

int sources__end_thread(struct sources *sources, const struct record *record)
{
	int err = sources__call(sources, thread_ended, record);

	vec__for_each(&sources->chosen, each)
		source__forget_thread(*each, record->who.tid);
	return err;
}

int sources__end_image(struct sources *sources, struct known_image *image, u64 now)
{
	int err = sources__call(sources, image_ended, image, now);

	vec__for_each(&sources->chosen, each)
		free_part(&(*each)->source->image,
			  hashmap__remove(&(*each)->images, image->number));
	return err;
}

void source__free(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		free_part(&self->source->thread, entry->pointer);
	hashmap__for_each(&self->images, entry)
		free_part(&self->source->image, entry->pointer);
	hashmap__drop(&self->threads);
	hashmap__drop(&self->images);
	free_part(&self->source->own, self->own);
	free(self);
}
