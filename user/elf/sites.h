/* SPDX-License-Identifier: MIT */
/*
 * Where to probe native code. Sites are added to the caller's vector as file offsets, which is
 * what uprobes take, and lie on instructions that the kernel emulates wherever there is a choice.
 */
#pragma once

#include "elf/elf.h"

/* The site of one instruction. Fails with -ENOTSUP if the kernel cannot probe it. */
int elf_file__site_of(struct elf_file *elf, const struct insn *insn, u64 *offset);

/*
 * The site for the entry of the function at `address`, where its arguments and the stack pointer
 * are still as the caller left them. Fails with -ENOTSUP if the kernel cannot probe it.
 */
int elf_file__entry_site(struct elf_file *elf, u64 address, u64 *offset);

/* Such a site as an instruction, where only the registers with a bit in `kept` matter. */
int elf_file__entry_insn(struct elf_file *elf, u64 address, u32 kept, struct insn *insn);

/*
 * Every return of the function at `address` and every jump out of it, its cold part included. At
 * each, the stack pointer is what it was on entry. Fails with -ENOTSUP unless all were found.
 */
int elf_file__exit_sites(struct elf_file *elf, u64 address, address_vec *offsets);

/* Where a USDT note has its probe and its semaphore. Fails with -ENOTSUP unless it is plausible. */
int elf_file__usdt_site(struct elf_file *elf, const struct elf_usdt *usdt, u64 *offset,
			u64 *semaphore);

/*
 * In a libc or a static executable: fork() is back from the kernel, in the parent or the child, and
 * has run no handler yet. Fails with -ENOENT without such a place.
 */
int elf_file__fork_sites(struct elf_file *elf, address_vec *offsets);

/*
 * In the dynamic loader of glibc or musl: it is telling debuggers that the list of libraries is
 * about to change, or has changed and none of their code has run. Fails with -ENOENT in others.
 */
int elf_file__loader_sites(struct elf_file *elf, address_vec *offsets);
