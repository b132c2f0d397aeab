// SPDX-License-Identifier: MIT
#include "kernel/kernel_types.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/intern.h"

DEFINE_CLEANUP(struct btf *, btf__free)

struct excerpt {
	const struct btf *kernel;
	struct btf *btf;
	struct hashmap ids; /* from the kernel's to ours */
	int err;
};

/* Adding a type moves the others. */
static struct btf_type *copy_of(struct excerpt *excerpt, int id)
{
	return (struct btf_type *)btf__type_by_id(excerpt->btf, id);
}

/* With all that it contains. CO-RE takes any pointer for any other, so those point to void. */
static u32 copy_type(struct excerpt *excerpt, u32 kernel_id)
{
	const struct hashmap_entry *known = hashmap__find(&excerpt->ids, kernel_id);
	const struct btf_type *type = btf__type_by_id(excerpt->kernel, kernel_id);
	int id;

	if (known || !kernel_id)
		return known ? known->value : 0;
	id = btf__add_type(excerpt->btf, excerpt->kernel, type);
	if (id < 0) {
		excerpt->err = id;
		return 0;
	}
	hashmap__slot(&excerpt->ids, kernel_id)->value = id;

	if (btf_is_composite(type)) {
		for (int i = 0; i < btf_vlen(type); i++) {
			u32 member = copy_type(excerpt, btf_members(type)[i].type);

			btf_members(copy_of(excerpt, id))[i].type = member;
		}
	} else if (btf_is_array(type)) {
		struct btf_array array = *btf_array(type);

		array.type = copy_type(excerpt, array.type);
		array.index_type = copy_type(excerpt, array.index_type);
		*btf_array(copy_of(excerpt, id)) = array;
	} else if (btf_is_ptr(type) || btf_is_typedef(type) || btf_is_mod(type)) {
		u32 base = btf_is_ptr(type) ? 0 : copy_type(excerpt, type->type);

		copy_of(excerpt, id)->type = base;
	}
	return id;
}

/* The length of a name that a relocation can go by, without any ___flavor; else 0. */
static size_t essential_name(const struct btf *btf, u32 id, const char **name)
{
	const struct btf_type *type = btf__type_by_id(btf, id);
	const char *flavor;

	if (!btf_is_composite(type) && !btf_is_any_enum(type))
		return 0;
	*name = btf__name_by_offset(btf, type->name_off);
	flavor = strstr(*name, "___");
	return flavor ? (size_t)(flavor - *name) : strlen(*name);
}

static void copy_namesakes(struct excerpt *excerpt, const struct btf *wanted)
{
	scoped(intern__free) struct intern names = {};
	const char *name;

	for (u32 id = 1; id < btf__type_cnt(wanted); id++) {
		size_t length = essential_name(wanted, id, &name);

		if (length)
			intern__add(&names, name, length);
	}
	for (u32 id = 1, count = btf__type_cnt(excerpt->kernel); id < count; id++) {
		size_t length = essential_name(excerpt->kernel, id, &name);

		if (length && intern__has(&names, name, length))
			copy_type(excerpt, id);
	}
	hashmap__drop(&excerpt->ids);
}

/* Sysfs gives a page for each read(). Since Linux 6.16 it lets this file be mapped. */
static struct btf *read_kernel_btf(void)
{
	cleanup(close) int fd = open(KERNEL_BTF_PATH, O_RDONLY | O_CLOEXEC);
	struct stat file;
	struct btf *btf;
	void *data;

	data = fstat(fd, &file) ? MAP_FAILED
				: mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return btf__parse_raw(KERNEL_BTF_PATH);
	btf = btf__new(data, file.st_size);
	munmap(data, file.st_size);
	return btf;
}

int kernel_types__write(const struct btf *wanted, int fd)
{
	cleanup(btf__free) struct btf *kernel = read_kernel_btf();
	cleanup(btf__free) struct btf *btf = kernel ? btf__new_empty() : NULL;
	struct excerpt excerpt = { .kernel = kernel, .btf = btf };
	const void *data;
	u32 size;

	if (!btf)
		return -errno;
	copy_namesakes(&excerpt, wanted);
	data = excerpt.err ? NULL : btf__raw_data(btf, &size);
	return data && write(fd, data, size) == size ? 0 : -EIO;
}
