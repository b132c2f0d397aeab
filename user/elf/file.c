// SPDX-License-Identifier: MIT
#include "elf/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"

#define CHUNK_SIZE (UINT64_C(32) << 10)

/* A sparse file can claim any size at no cost to its maker. Real ones stay far below these. */
#define MAX_FILE_SIZE (UINT64_C(16) << 30)
#define MAX_READ_SIZE (UINT64_C(256) << 20)
#define MAX_SEGMENTS  256
#define MAX_SECTIONS  4096
#define MAX_NAME_SIZE 4096

DEFINE_CLEANUP(Elf *, elf_end)

static bool copy_chunk(struct elf_file *elf, u64 chunk)
{
	u64 offset = chunk * CHUNK_SIZE;
	ssize_t size = (ssize_t)MIN(CHUNK_SIZE, elf->size - offset);

	elf->copied[chunk] =
		TEMP_FAILURE_RETRY(pread(elf->fd, elf->image + offset, size, offset)) == size;
	return elf->copied[chunk];
}

struct reader elf_file__bytes(struct elf_file *elf, u64 offset, u64 size)
{
	if (offset > elf->size || size > elf->size - offset || size > MAX_READ_SIZE)
		return (struct reader){ .failed = true };
	for (u64 chunk = offset / CHUNK_SIZE; chunk * CHUNK_SIZE < offset + size; chunk++)
		if (!elf->copied[chunk] && !copy_chunk(elf, chunk))
			return (struct reader){ .failed = true };
	return reader__of(elf->image + offset, size);
}

const char *elf_file__string(struct elf_file *elf, const GElf_Shdr *table, u64 index)
{
	struct reader text;

	if (index >= table->sh_size)
		return "";
	text = elf_file__bytes(elf, table->sh_offset + index,
			       MIN(table->sh_size - index, MAX_NAME_SIZE));
	return reader__string(&text);
}

/* This comes before libelf, which allocates for as many headers as a file claims to have. */
static int check_header(struct elf_file *elf, bool native)
{
	struct reader bytes = elf_file__bytes(elf, 0, sizeof(Elf64_Ehdr));
	const Elf64_Ehdr *header = reader__bytes(&bytes, sizeof(*header));

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return fail(-ENOEXEC, "not an ELF file");
	elf->isa = isa__of(header->e_machine);
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    !elf->isa || (native && elf->isa != &ARCH_ISA))
		return fail(-ENOEXEC, "not an ELF file for %s%s", ARCH_ISA.name,
			    native ? "" : ", nor for another processor that is known");
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return fail(-ENOEXEC, "neither an executable nor a shared library");
	if (header->e_phnum > MAX_SEGMENTS || header->e_shnum > MAX_SECTIONS ||
	    (header->e_shoff && !header->e_shnum))
		return fail(-ENOEXEC, "the ELF file has over %d segments or %d sections",
			    MAX_SEGMENTS, MAX_SECTIONS);
	if (header->e_shnum &&
	    elf_file__bytes(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)).failed)
		return fail(-ENOEXEC, "the ELF file is cut short");
	return 0;
}

static int damaged(void)
{
	return fail(-ENOEXEC, "the ELF file is damaged: %s", elf_errmsg(-1));
}

static int read_segments(struct elf_file *elf, Elf *handle)
{
	size_t count;

	if (elf_getphdrnum(handle, &count))
		return damaged();
	for (size_t i = 0; i < MIN(count, MAX_SEGMENTS); i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(handle, (int)i, &segment))
			return damaged();
		if (segment.p_type == PT_LOAD && segment.p_filesz &&
		    (segment.p_offset > elf->size ||
		     segment.p_filesz > elf->size - segment.p_offset))
			return fail(-ENOEXEC, "the ELF file is cut short");
		vec__push(&elf->segments, segment);
	}
	return 0;
}

static enum section_kind kind_of(const GElf_Shdr *header)
{
	if (!(header->sh_flags & SHF_ALLOC) || header->sh_flags & SHF_TLS)
		return SECTION_OTHER;
	if (header->sh_type != SHT_PROGBITS)
		return header->sh_type == SHT_NOBITS ? SECTION_ZEROES : SECTION_OTHER;
	if (header->sh_flags & SHF_EXECINSTR)
		return SECTION_CODE;
	return header->sh_flags & SHF_WRITE ? SECTION_VARIABLES : SECTION_CONSTANTS;
}

static const GElf_Shdr *first_of_type(const struct elf_file *elf, u32 type)
{
	vec__for_each(&elf->sections, section)
		if (section->header.sh_type == type)
			return &section->header;
	return NULL;
}

static int read_sections(struct elf_file *elf, Elf *handle)
{
	u64 totals[NR_SECTION_KINDS] = {};
	size_t count, names;

	if (elf_getshdrnum(handle, &count) || elf_getshdrstrndx(handle, &names))
		return damaged();
	for (size_t i = 0; i < MIN(count, MAX_SECTIONS); i++) {
		struct elf_section section = { .name = "" };

		if (!gelf_getshdr(elf_getscn(handle, i), &section.header))
			return damaged();
		/* Sections may overlap, so the limit on what is searched is for their sum. */
		section.kind = kind_of(&section.header);
		if (section.header.sh_size > MAX_READ_SIZE - totals[section.kind])
			section.kind = SECTION_OTHER;
		else
			totals[section.kind] += section.header.sh_size;
		vec__push(&elf->sections, section);
	}
	if (names < elf->sections.len)
		vec__for_each(&elf->sections, section)
			section->name = elf_file__string(elf, &elf->sections.items[names].header,
							 section->header.sh_name);
	elf->symbol_tables[0] = first_of_type(elf, SHT_DYNSYM);
	elf->symbol_tables[1] = first_of_type(elf, SHT_SYMTAB);
	return 0;
}

static int read_headers(struct elf_file *elf)
{
	cleanup(elf_end) Elf *handle = NULL;

	elf_version(EV_CURRENT);
	handle = elf_begin(elf->fd, ELF_C_READ, NULL);
	if (!handle)
		return damaged();
	return read_segments(elf, handle) ?: read_sections(elf, handle);
}

static int reserve_image(struct elf_file *elf)
{
	struct stat status;
	void *image;

	if (fstat(elf->fd, &status))
		return fail_errno("cannot examine the file");
	if (!S_ISREG(status.st_mode))
		return fail(-ENOEXEC, "not a regular file");
	if (!status.st_size)
		return fail(-ENOEXEC, "not an ELF file");
	if ((u64)status.st_size > MAX_FILE_SIZE)
		return fail(-ENOEXEC, "the file is larger than %d GiB", (int)(MAX_FILE_SIZE >> 30));
	image = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (image == MAP_FAILED)
		return fail_errno("cannot reserve memory for the file");
	elf->image = image;
	elf->size = status.st_size;
	elf->copied = xcalloc(elf->size / CHUNK_SIZE + 1, sizeof(*elf->copied));
	return 0;
}

static int open_file(int fd, bool native, struct elf_file **result)
{
	cleanup(elf_file__free) struct elf_file *elf = xnew(struct elf_file);
	int err;

	elf->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (elf->fd < 0)
		return fail_errno("cannot keep the file open");
	err = reserve_image(elf) ?: check_header(elf, native) ?: read_headers(elf);
	if (err)
		return err;
	*result = take(elf);
	return 0;
}

int elf_file__open(int fd, struct elf_file **result)
{
	return open_file(fd, true, result);
}

int elf_file__open_any(int fd, struct elf_file **result)
{
	return open_file(fd, false, result);
}

void elf_file__free(struct elf_file *elf)
{
	if (!elf)
		return;
	if (elf->image)
		munmap(elf->image, elf->size);
	close_guard(&elf->fd);
	vec__free(&elf->segments);
	vec__free(&elf->sections);
	vec__free(&elf->functions);
	hashmap__drop(&elf->imports);
	if (elf->decoder)
		elf->isa->free_decoder(elf->decoder);
	free(elf->copied);
	free(elf);
}

const GElf_Phdr *elf_file__find_segment(const struct elf_file *elf, u32 type)
{
	vec__for_each(&elf->segments, segment)
		if (segment->p_type == type)
			return segment;
	return NULL;
}

const GElf_Phdr *elf_file__segment_at(const struct elf_file *elf, u64 address)
{
	vec__for_each(&elf->segments, segment)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return segment;
	return NULL;
}

const GElf_Shdr *elf_file__find_section(const struct elf_file *elf, const char *name)
{
	vec__for_each(&elf->sections, section)
		if (!strcmp(section->name, name))
			return &section->header;
	return NULL;
}

static struct elf_range range_of(const GElf_Shdr *section)
{
	if (!section || section->sh_addr + section->sh_size < section->sh_addr)
		return (struct elf_range){};
	return (struct elf_range){ section->sh_addr, section->sh_addr + section->sh_size };
}

struct elf_range elf_file__named_section(const struct elf_file *elf, const char *name)
{
	return range_of(elf_file__find_section(elf, name));
}

struct elf_range elf_file__padding_after(const struct elf_file *elf, u64 address)
{
	const GElf_Phdr *segment = elf_file__segment_at(elf, address);
	struct elf_range padding = {};

	if (!segment || segment->p_filesz != segment->p_memsz)
		return padding;
	padding.start = segment->p_vaddr + segment->p_filesz;
	padding.end = roundup(padding.start, ARCH_PAGE_SIZE);
	vec__for_each(&elf->segments, other)
		if (other->p_type == PT_LOAD && elf_range__has(padding, other->p_vaddr))
			return (struct elf_range){};
	return padding;
}

u64 elf_file__first_finalizer(struct elf_file *elf)
{
	vec__for_each(&elf->sections, section)
		if (section->header.sh_type == SHT_FINI_ARRAY && section->header.sh_size)
			return elf_file__pointer(elf, section->header.sh_addr);
	return 0;
}

bool elf_file__next_section(const struct elf_file *elf, enum section_kind kind, size_t *cursor,
			    struct elf_range *range)
{
	while (*cursor < elf->sections.len) {
		const struct elf_section *section = &elf->sections.items[(*cursor)++];

		if (section->kind == kind) {
			*range = range_of(&section->header);
			return true;
		}
	}
	return false;
}

const char *elf_file__interp(struct elf_file *elf)
{
	const GElf_Phdr *segment = elf_file__find_segment(elf, PT_INTERP);
	struct reader bytes;
	const char *path;

	if (!segment)
		return NULL;
	bytes = elf_file__bytes(elf, segment->p_offset, MIN(segment->p_filesz, MAX_NAME_SIZE));
	path = reader__string(&bytes);
	return *path ? path : NULL;
}

bool elf_file__offset_of(const struct elf_file *elf, u64 address, u64 *offset)
{
	const GElf_Phdr *segment = elf_file__segment_at(elf, address);

	if (segment)
		*offset = address - segment->p_vaddr + segment->p_offset;
	return segment;
}

bool elf_file__address_of(const struct elf_file *elf, u64 offset, u64 *address)
{
	vec__for_each(&elf->segments, segment) {
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool elf_file__is_code(const struct elf_file *elf, u64 address)
{
	const GElf_Phdr *segment = elf_file__segment_at(elf, address);

	return segment && segment->p_flags & PF_X;
}

u64 elf_file__load_bias(const struct elf_file *elf, u64 mapping_start, u64 mapping_offset)
{
	const GElf_Phdr *mapped = NULL;
	u64 page_size = getpagesize();

	vec__for_each(&elf->segments, segment) {
		struct elf_range pages = { segment->p_offset & -page_size,
					   segment->p_offset + segment->p_filesz };

		/* The mapping at offset 0 is the first segment's, whichever shares its page. */
		if (segment->p_type == PT_LOAD && elf_range__has(pages, mapping_offset) &&
		    (!mapped || (mapping_offset && segment->p_flags & PF_X)))
			mapped = segment;
	}
	return mapping_start - mapping_offset - (mapped ? mapped->p_vaddr - mapped->p_offset : 0);
}

struct reader elf_file__read(struct elf_file *elf, u64 address, u64 size)
{
	const GElf_Phdr *segment = elf_file__segment_at(elf, address);
	u64 skipped;

	if (!segment)
		return (struct reader){ .failed = true };
	skipped = address - segment->p_vaddr;
	return elf_file__bytes(elf, segment->p_offset + skipped,
			       MIN(size, segment->p_filesz - skipped));
}
