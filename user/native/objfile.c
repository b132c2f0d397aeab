// SPDX-License-Identifier: MIT
#include "native/objfile.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "arch/unwind.h"
#include "base/alloc.h"
#include "base/text.h"
#include "native/demangle.h"
#include "native/symbols.h"

#define MAX_ENTRY_CODE	  64
#define MAX_PROLOGUE	  256
#define MAX_PLACES	  16384
#define MAX_EH_FRAME_SIZE (UINT64_C(256) << 20)

struct objfile {
	struct hashmap *shared; /* NULL if it is not listed there */
	dev_t device;
	ino_t inode;
	u64 size;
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

struct objfile *objfile__get(struct hashmap *shared, int fd, const char *path)
{
	struct stat file = {};
	bool is_open = fd >= 0 && !fstat(fd, &file);
	struct objfile *listed = hashmap__get(shared, key_of(file.st_dev, file.st_ino));
	scoped(strbuf__free) struct strbuf valid_path = {};
	struct objfile *objfile;

	if (listed && listed->device == file.st_dev && listed->inode == file.st_ino) {
		close(fd);
		return objfile__hold(listed);
	}
	text__put_bytes(&valid_path, path, strlen(path));
	objfile = xnew(struct objfile);
	*objfile = (struct objfile){
		.device = file.st_dev, .inode = file.st_ino, .size = file.st_size, .fd = fd
	};
	objfile->path = strbuf__detach(&valid_path);
	if (is_open && !listed) {
		objfile->shared = shared;
		hashmap__slot(shared, key_of(file.st_dev, file.st_ino))->pointer = objfile;
	}
	return objfile__hold(objfile);
}

struct objfile *objfile__hold(struct objfile *objfile)
{
	objfile->users++;
	return objfile;
}

static void forget_places(struct objfile *objfile)
{
	hashmap__for_each(&objfile->places, entry)
		free(((struct code_place *)entry->pointer)->rules);
	hashmap__free_all(&objfile->places);
}

void objfile__release(struct objfile *objfile)
{
	if (--objfile->users)
		return;
	if (objfile->shared)
		hashmap__remove(objfile->shared, key_of(objfile->device, objfile->inode));
	forget_places(objfile);
	symbols__free(&objfile->symbols);
	if (objfile->cfi)
		dwarf_cfi_end(objfile->cfi);
	elf_end(objfile->handle);
	elf_file__free(objfile->debug_file);
	elf_file__free(objfile->elf);
	close_guard(&objfile->fd);
	free(objfile->path);
	free(objfile);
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

static void load(struct objfile *objfile)
{
	struct elf_symbol eval;
	struct elf_range tables;

	if (objfile->loaded)
		return;
	objfile->loaded = true;
	objfile->role = role_by_name(basename(objfile->path));
	if (objfile->fd < 0 || elf_file__open(objfile->fd, &objfile->elf))
		return;
	if (elf_file__symbol(objfile->elf, "_PyEval_EvalFrameDefault", &eval) ||
	    elf_file__symbol(objfile->elf, "PyEval_EvalFrameEx", &eval)) {
		objfile->role = CODE_INTERPRETER;
		objfile->eval_loop = (struct elf_range){ eval.address, eval.address + eval.size };
	}
	/* Read, not mapped: a file that shrinks must raise no SIGBUS. */
	objfile->handle = elf_begin(objfile->fd, ELF_C_READ, NULL);
	/* libdw reads the section of this name, or else from PT_GNU_EH_FRAME to the file's end. */
	tables = elf_file__named_section(objfile->elf, ".eh_frame");
	if ((tables.start ? tables.end - tables.start : objfile->size) <= MAX_EH_FRAME_SIZE)
		objfile->cfi = dwarf_getcfi_elf(objfile->handle);
}

u64 objfile__address(struct objfile *objfile, u64 offset)
{
	u64 address = offset;

	load(objfile);
	if (objfile->elf)
		elf_file__address_of(objfile->elf, offset, &address);
	return address;
}

/* A stripped file does not name the loop's cold part, but nothing else branches into that. */
static bool is_in_eval_loop(struct objfile *objfile, u64 address)
{
	scoped(vec__release) address_vec branches = {};
	struct elf_function function;

	if (elf_range__has(objfile->eval_loop, address))
		return true;
	if (elf_file__function_at(objfile->elf, address, &function) && function.is_fragment)
		elf_file__scan_branches(objfile->elf, objfile->eval_loop, function.range,
					&branches);
	return branches.len;
}

static bool is_entry_point(struct objfile *objfile, u64 address)
{
	const Elf64_Ehdr *header = elf64_getehdr(objfile->handle);

	return header && header->e_entry && address - header->e_entry < MAX_ENTRY_CODE;
}

struct code_place *objfile__place(struct objfile *objfile, u64 address)
{
	struct code_place *place = hashmap__get(&objfile->places, address);

	if (place)
		return place;
	if (objfile->places.len == MAX_PLACES)
		forget_places(objfile);
	load(objfile);
	place = hashmap__object(&objfile->places, address, sizeof(*place));
	place->role = objfile->role;
	if (place->role == CODE_INTERPRETER && is_in_eval_loop(objfile, address))
		place->role = CODE_EVAL_LOOP;
	if (objfile->cfi && dwarf_cfi_addrframe(objfile->cfi, address, &place->rules))
		place->rules = NULL;
	place->is_entry_point = !place->rules && is_entry_point(objfile, address);
	return place;
}

u64 objfile__frame_size(struct objfile *objfile, u64 address)
{
	struct elf_function around;

	if (!objfile->elf || !elf_file__function_at(objfile->elf, address, &around))
		return 0;
	return arch__frame_size(elf_file__read(objfile->elf, around.range.start,
					       MIN(address - around.range.start, MAX_PROLOGUE)));
}

static const char *find_symbol(struct objfile *objfile, u64 address,
			       const struct file_source *files)
{
	if (objfile->handle && !objfile->symbols_loaded) {
		objfile->symbols_loaded = true;
		symbols__add_file(&objfile->symbols, objfile->elf);
		objfile->debug_file = debuginfo__find(objfile->handle, objfile->path, files);
		if (objfile->debug_file)
			symbols__add_file(&objfile->symbols, objfile->debug_file);
	}
	return symbols__find(&objfile->symbols, address);
}

static function_ref describe(struct objfile *objfile, u64 address, bool exact,
			     const struct file_source *files, struct catalog *catalog)
{
	const char *symbol = find_symbol(objfile, address, files);
	scoped(strbuf__free) struct strbuf name = {};
	struct elf_function around;

	if (symbol) {
		demangle__put(&name, symbol);
	} else {
		if (!exact && objfile->elf && elf_file__function_at(objfile->elf, address, &around))
			address = around.range.start;
		strbuf__printf(&name, "%s+0x%" PRIx64, basename(objfile->path), address);
	}
	return catalog__add_function(catalog, &(struct function){ .name = name.data,
								  .file = objfile->path,
								  .kind = FRAME_NATIVE,
								  .origin = ORIGIN_LIBRARY });
}

function_ref objfile__function(struct objfile *objfile, u64 address, bool exact,
			       const struct file_source *files, struct catalog *catalog)
{
	struct code_place *place = objfile__place(objfile, address);

	if (exact)
		return describe(objfile, address, true, files, catalog);
	if (!place->function)
		place->function = describe(objfile, address, false, files, catalog);
	return place->function;
}
