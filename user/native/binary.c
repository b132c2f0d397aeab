// SPDX-License-Identifier: MIT
#include "native/binary.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/insn.h"
#include "native/demangle.h"
#include "native/symbols.h"

#define MAX_PLACES	  16384
#define MAX_EH_FRAME_SIZE (UINT64_C(256) << 20)

struct binary {
	struct hashmap *shared; /* NULL if it is not listed there */
	dev_t device;
	ino_t inode;
	size_t users;
	int fd;
	char *path;

	bool loaded;
	struct elf_file *elf; /* NULL if it cannot be read */
	Elf *handle;
	Dwarf_CFI *cfi;
	enum code_role role;
	struct elf_range eval_loop;
	struct hashmap places;

	bool symbols_loaded;
	struct elf_file *debug_file;
	struct symbols symbols;
};

static u64 key_of(dev_t device, ino_t inode)
{
	return inode ^ device << 40;
}

struct binary *binary__get(struct hashmap *shared, int fd, const char *path)
{
	struct stat file = {};
	bool is_open = fd >= 0 && !fstat(fd, &file);
	struct binary *listed = hashmap__get(shared, key_of(file.st_dev, file.st_ino));
	scoped(strbuf__free) struct strbuf valid_path = {};
	struct binary *binary;

	if (listed && listed->device == file.st_dev && listed->inode == file.st_ino) {
		close(fd);
		return binary__hold(listed);
	}
	text__put_bytes(&valid_path, path, strlen(path));
	binary = xnew(struct binary);
	*binary = (struct binary){ .device = file.st_dev, .inode = file.st_ino, .fd = fd };
	binary->path = strbuf__detach(&valid_path);
	if (is_open && !listed) {
		binary->shared = shared;
		hashmap__slot(shared, key_of(file.st_dev, file.st_ino))->pointer = binary;
	}
	return binary__hold(binary);
}

struct binary *binary__hold(struct binary *binary)
{
	binary->users++;
	return binary;
}

static void forget_places(struct binary *binary)
{
	hashmap__for_each(&binary->places, entry) {
		free(((struct place *)entry->pointer)->rules);
		free(entry->pointer);
	}
	hashmap__free(&binary->places);
}

void binary__release(struct binary *binary)
{
	if (--binary->users)
		return;
	if (binary->shared)
		hashmap__remove(binary->shared, key_of(binary->device, binary->inode));
	forget_places(binary);
	symbols__free(&binary->symbols);
	if (binary->cfi)
		dwarf_cfi_end(binary->cfi);
	elf_end(binary->handle);
	elf_file__free(binary->debug_file);
	elf_file__free(binary->elf);
	close_guard(&binary->fd);
	free(binary->path);
	free(binary);
}

static enum code_role role_by_name(const char *name)
{
	static const struct {
		const char *prefix;
		enum code_role role;
	} known[] = {
		{ "libc.so", CODE_LIBC },	 { "libc-2.", CODE_LIBC },
		{ "libpthread", CODE_LIBC },	 { "ld-musl-", CODE_LIBC },
		{ "_ctypes.", CODE_GLUE },	 { "libffi", CODE_GLUE },
		{ "_cffi_backend.", CODE_GLUE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (text__starts_with(name, known[i].prefix))
			return known[i].role;
	return CODE_OTHER;
}

static void load(struct binary *binary)
{
	struct elf_symbol eval;
	struct elf_range tables;

	if (binary->loaded)
		return;
	binary->loaded = true;
	binary->role = role_by_name(basename(binary->path));
	if (binary->fd < 0 || elf_file__open(binary->fd, &binary->elf))
		return;
	if (elf_file__symbol(binary->elf, "_PyEval_EvalFrameDefault", &eval) ||
	    elf_file__symbol(binary->elf, "PyEval_EvalFrameEx", &eval)) {
		binary->role = CODE_INTERPRETER;
		binary->eval_loop = (struct elf_range){ eval.address, eval.address + eval.size };
	}
	/* Read, not mapped: a file that shrinks must raise no SIGBUS. */
	binary->handle = elf_begin(binary->fd, ELF_C_READ, NULL);
	tables = elf_file__section(binary->elf, ".eh_frame");
	if (tables.start && tables.end - tables.start <= MAX_EH_FRAME_SIZE)
		binary->cfi = dwarf_getcfi_elf(binary->handle);
}

u64 binary__address(struct binary *binary, u64 offset)
{
	u64 address = offset;

	load(binary);
	if (binary->elf)
		elf_file__address_of(binary->elf, offset, &address);
	return address;
}

/* A stripped file does not name the loop's cold part, but nothing else branches into that. */
static bool is_in_eval_loop(struct binary *binary, u64 address)
{
	scoped(vec__release) address_vec branches = {};
	struct elf_function function;

	if (elf_range__has(binary->eval_loop, address))
		return true;
	if (elf_file__function_at(binary->elf, address, &function) && function.is_fragment)
		insn__scan_branches(binary->elf, binary->eval_loop, function.range, &branches);
	return branches.len;
}

struct place *binary__place(struct binary *binary, u64 address)
{
	struct place *place = hashmap__get(&binary->places, address);

	if (place)
		return place;
	if (binary->places.len == MAX_PLACES)
		forget_places(binary);
	load(binary);
	place = xnew(struct place);
	place->role = binary->role;
	if (place->role == CODE_INTERPRETER && is_in_eval_loop(binary, address))
		place->role = CODE_EVAL_LOOP;
	if (binary->cfi && dwarf_cfi_addrframe(binary->cfi, address, &place->rules))
		place->rules = NULL;
	hashmap__slot(&binary->places, address)->pointer = place;
	return place;
}

static const char *find_symbol(struct binary *binary, u64 address, const struct file_source *files)
{
	if (binary->handle && !binary->symbols_loaded) {
		binary->symbols_loaded = true;
		symbols__add_file(&binary->symbols, binary->elf);
		binary->debug_file = debuginfo__find(binary->handle, binary->path, files);
		if (binary->debug_file)
			symbols__add_file(&binary->symbols, binary->debug_file);
	}
	return symbols__find(&binary->symbols, address);
}

static function_ref describe(struct binary *binary, u64 address, bool exact,
			     const struct file_source *files, struct catalog *catalog)
{
	const char *symbol = find_symbol(binary, address, files);
	scoped(strbuf__free) struct strbuf name = {};
	struct elf_function around;

	if (symbol) {
		demangle__put(&name, symbol);
	} else {
		if (!exact && binary->elf && elf_file__function_at(binary->elf, address, &around))
			address = around.range.start;
		strbuf__printf(&name, "%s+0x%" PRIx64, basename(binary->path), address);
	}
	return catalog__add_function(catalog, &(struct function){ .name = name.data,
								  .file = binary->path,
								  .kind = FRAME_NATIVE,
								  .origin = ORIGIN_LIBRARY });
}

function_ref binary__function(struct binary *binary, u64 address, bool exact,
			      const struct file_source *files, struct catalog *catalog)
{
	struct place *place = binary__place(binary, address);

	if (exact)
		return describe(binary, address, true, files, catalog);
	if (!place->function)
		place->function = describe(binary, address, false, files, catalog);
	return place->function;
}
