// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/text.h"

#include "identity.h"

__noinline int text__of_known(struct thread *thread, __u64 object, bool is_bytes, struct text *text)
{
	return thread && text && object ? text__find(thread, object, is_bytes, text) : -EINVAL;
}

__noinline int text__of(struct thread *thread, __u64 object, struct text *text)
{
	const struct py_layout *layout;
	__u64 word;

	if (!thread || !text || !object)
		return -EINVAL;
	layout = &thread->image.layout;
	if (peek(thread, &word, sizeof(word), object + layout->object_type) ||
	    peek(thread, &word, sizeof(word), word + layout->type_flags))
		return -EFAULT;
	if (word & TYPE_IS_BYTES || (word & TYPE_IS_STR && layout->str_state != ABSENT))
		return text__find(thread, object, word & TYPE_IS_BYTES, text);
	*text = (struct text){};
	return -EINVAL;
}

/* How much of `size` bytes falls into piece number `index`. */
static __always_inline __u64 piece_size(__u32 size, __u32 index, const __u64 piece)
{
	__u64 left = size - index * piece;

	barrier_var(left);
	return left < piece ? left : piece;
}

#define HASH_WORDS 8
#define HASH_PIECE (HASH_WORDS * sizeof(__u64))

struct hashing {
	struct thread *thread;
	__u64 *hash;
	__u64 data;
	__u32 size;
	int err;
};

static long hash_piece(__u32 index, struct hashing *job)
{
	__u64 words[HASH_WORDS] = {}, hash = *job->hash;

	job->err = peek(job->thread, words, piece_size(job->size, index, HASH_PIECE),
			job->data + index * HASH_PIECE);
	for (int i = 0; i < HASH_WORDS; i++)
		hash = identity__mix(hash, words[i]);
	*job->hash = hash;
	return job->err != 0;
}

__noinline int text__hash(struct thread *thread, const struct text *text, __u32 limit, __u64 *hash)
{
	struct hashing job = { .thread = thread, .hash = hash };

	if (!thread || !text || !hash)
		return -EINVAL;
	job.data = text->data;
	job.size = text->size < limit ? text->size : limit;
	*hash += text->size;
	repeat((job.size + HASH_PIECE - 1) / HASH_PIECE, hash_piece, &job, data);
	return job.err;
}

struct sending {
	const struct who *who;
	struct text *text;
	__u32 function, part;
	int err;
};

static long send_piece(__u32 index, struct sending *job)
{
	__u64 size = piece_size(job->text->size, index, TEXT_PIECE), ts = bpf_ktime_get_ns();
	struct text_record *record = bpf_ringbuf_reserve(&quiet_ring, sizeof(*record), 0);

	if (!record) {
		job->err = -ENOSPC;
		return 1;
	}
	if (bpf_probe_read_user(record->data, size, (const void *)job->text->data)) {
		bpf_ringbuf_discard(record, BPF_RB_NO_WAKEUP);
		job->err = -EFAULT;
		return 1;
	}
	record->head = (struct record){ ts, *job->who, RECORD_TEXT, .detail = size };
	record->function = job->function;
	record->part = job->part;
	record->width = job->text->width;
	record->cut = job->text->cut;
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	job->text->data += size;
	return 0;
}

__noinline int text__send(const struct who *who, struct text *text, __u32 function,
			  enum text_part part)
{
	struct sending job = { who, text, function, part, 0 };

	if (!who || !text)
		return -EINVAL;
	repeat((text->size + TEXT_PIECE - 1) / TEXT_PIECE, send_piece, &job, function);
	return job.err;
}
