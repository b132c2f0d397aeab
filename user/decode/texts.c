// SPDX-License-Identifier: MIT
#include "decode/texts.h"

#include "base/alloc.h"

void texts__add(struct hashmap *arriving, const struct text_record *piece)
{
	struct texts *texts = hashmap__object(arriving, piece->function, sizeof(*texts));
	struct raw_text *text = &texts->parts[piece->part];

	strbuf__put(&text->bytes, piece->data, piece->head.detail);
	text->width = piece->width;
	text->cut = piece->cut;
}

struct texts *texts__take(struct hashmap *arriving, u32 function)
{
	return hashmap__remove(arriving, function) ?: xnew(struct texts);
}

void texts__free(struct texts *texts)
{
	for (int i = 0; i < NR_TEXT_PARTS; i++)
		strbuf__free(&texts->parts[i].bytes);
	free(texts);
}
