// SPDX-License-Identifier: MIT
#include "python/live/namesakes.h"

#include "base/text.h"
#include "identity.h"
#include "python/live/objects.h"
#include "record.h"

static const char *field_text(struct remote *remote, u64 code, u16 field, struct strbuf *text)
{
	string__put(remote, remote__word(remote, code, field), text);
	return strbuf__str(text);
}

static bool is_generated(struct remote *remote, u64 code)
{
	scoped(strbuf__free) struct strbuf text = {};
	const char *file = field_text(remote, code, remote->layout->code_file, &text);

	return *file == '<' && !text__starts_with(file, "<frozen ");
}

static u64 mix_number(struct remote *remote, u64 hash, u64 object)
{
	const struct py_layout *layout = remote->layout;
	u32 flags = object__type_flags(remote, object);
	u64 word = remote__word(remote, object__type(remote, object),
				layout->type_name + NAME_TO_SIZE);

	hash = identity__mix(hash, word);
	if (!(flags & TYPE_HAS_SIZE) && word != layout->bytes_size + sizeof(word))
		return hash;
	word = remote__word(remote, object, layout->bytes_size);
	hash = identity__mix(hash, word);
	if (!(flags & TYPE_IS_LONG) || !word)
		return hash;
	return identity__mix(hash, remote__u32(remote, object, layout->bytes_size + sizeof(word)));
}

static u64 mix_object(struct remote *remote, u64 hash, u64 object)
{
	u64 words[BODY_WORDS] = {}, size;
	struct py_string string;

	if (!string__find(remote, object, &string))
		return mix_number(remote, hash, object);
	size = string.length * MAX(string.kind, 1);
	remote__read(remote, string.data, words, MIN(size, sizeof(words)));
	hash += MIN(size, MAX_TEXT);
	for (size_t i = 0; i < BODY_WORDS; i++)
		hash = identity__mix(hash, words[i]);
	return hash;
}

u64 namesakes__body(struct remote *remote, u64 code)
{
	const struct py_layout *layout = remote->layout;
	scoped(strbuf__free) struct strbuf text = {};
	const char *name = field_text(remote, code, layout->code_file + FILE_TO_NAME, &text);
	u64 hash;

	if (strcmp(name, "<module>") == 0 || (*name != '<' && !is_generated(remote, code)))
		return 0;
	hash = mix_object(remote, 0, remote__word(remote, code, layout->code_body));
	for (u64 field = 0; field < layout->code_tuple_count; field++) {
		u64 tuple = remote__item(remote, code, layout->code_tuples, field);

		for (u64 i = 0; i < MIN(tuple__length(remote, tuple), BODY_ITEMS); i++)
			hash = mix_object(remote, hash, tuple__item(remote, tuple, i));
	}
	return hash;
}

u64 namesakes__self_type(struct remote *remote, u64 frame)
{
	u64 self = remote__word(remote, frame, remote->layout->frame_locals);

	return object__type(remote, self & ~CODE_TAG_BITS);
}

static bool runs_code(struct remote *remote, u64 function, u64 code)
{
	const struct py_layout *layout = remote->layout;
	u64 cells = remote__word(remote, function, layout->function_closure);
	bool found = remote__word(remote, function, layout->function_code) == code;

	for (u64 i = 0; i < MIN(tuple__length(remote, cells), MAX_CELLS) && !found; i++) {
		function = remote__word(remote, tuple__item(remote, cells, i), layout->bytes_size);
		found = remote__word(remote, function, layout->function_code) == code;
	}
	return found;
}

void namesakes__put_class(struct remote *remote, u64 code, u64 self_type, struct strbuf *out)
{
	const struct py_layout *layout = remote->layout;
	scoped(strbuf__free) struct strbuf text = {};
	const char *name, *dot;
	u64 classes;

	if (!is_generated(remote, code) ||
	    !(remote__u32(remote, self_type, layout->type_flags) & TYPE_IS_HEAP))
		return;
	name = field_text(remote, code, layout->code_name, &text);
	dot = strrchr(name, '.');
	if (dot && !text__starts_with(name, "__create"))
		return;

	classes = remote__word(remote, self_type, layout->type_base + BASE_TO_MRO);
	for (u64 i = 0; i < MIN(tuple__length(remote, classes), MAX_CLASSES); i++) {
		u64 type = tuple__item(remote, classes, i);
		u64 dict = remote__word(remote, type, layout->type_base + BASE_TO_DICT);

		if (runs_code(remote, dict__get(remote, dict, dot ? dot + 1 : name), code)) {
			type__put_name(remote, type, out);
			return;
		}
	}
}
