/* SPDX-License-Identifier: MIT */
/*
 * All the code that --patch puts into a target. Here it is only data: stubs.c copies it, and fills
 * in its offsets and addresses. It keeps every register and the red zone, and reads of the
 * interpreter only the running frame, its code, and the chain of frames before it.
 *
 * To be heard, a stub passes the gate: a branch in the interpreter's file that leads to a `ret`, and
 * has a uprobe on it. If the breakpoint is not there, neither is the tracer.
 */
#include "arch/x86_64/stubs.h"
#include "stub_area.h"

#define SYS_MMAP   9
#define READ_WRITE 3
#define READ_EXEC  5
#define ANONYMOUS  0x4022 /* private, and with no swap reserved */
#define FIXED	   0x10
#define BREAKPOINT 0xcc

#define RED_ZONE   128
#define LAST_OWNER 255

/* What the dispatch table points at. It gives `body` the frame in %rdi, and a role on the stack. */
.macro thunks body, switch
	.rept MAX_STUBS
0:	endbr64
	cmpq	$0, \switch(%rip)
	je	1f
	lea	-RED_ZONE(%rsp), %rsp
	push	$0
	.org	0b + THUNK_ROLE + 1
	push	%rdi
	.org	0b + THUNK_LOAD
	.skip	THUNK_LOAD_SIZE
	call	\body
	pop	%rdi
	lea	RED_ZONE + 8(%rsp), %rsp
1:	notrack jmp *2f(%rip)
	.org	0b + THUNK_HANDLER
2:	.quad	0
	.endr
.endm

/* From a code's address in %rdx to that of its bucket. */
.macro find_bucket
	shr	$2, %edx
	and	$(NR_BUCKETS - 1) * BUCKET_SIZE, %edx
	add	.Lbuckets(%rip), %rdx
.endm

/* With the reason in %edx. The gate's own address in %rcx tells this from its real use. */
.macro pass_gate address
	mov	\address(%rip), %rcx
	cmpb	$BREAKPOINT, (%rcx)
	jne	1f
	test	%rcx, %rcx
	notrack jmp *%rcx
1:
.endm

	.section .rodata
	.globl	stub_boot, stub_boot_thunks, stub_main, stub_main_thunks

/* This goes into the padding after the interpreter's code, and runs once: it maps the area. */
stub_boot:
	.quad	0				/* BOOT_AREA */
.Lboot_gate:
	.quad	0
.Lmay_map:
	.byte	0				/* BOOT_MAY_MAP */
.Lboot:
	.irp	register, rax, rcx, rdx, rsi, r8, r9, r10, r11
	push	%\register
	.endr
	mov	$STUB_ASKS, %edx
	call	.Lboot_tell
	cmpb	$0, .Lmay_map(%rip)
	je	.Lboot_done
	xor	%edi, %edi
	mov	$AREA_SIZE, %esi
	mov	$READ_WRITE, %edx
	mov	$ANONYMOUS, %r10d
	or	$-1, %r8
	xor	%r9d, %r9d
	mov	$SYS_MMAP, %eax
	syscall
	mov	%rax, %rdi			/* an error is no page's address, and fails again */
	mov	$AREA_SALT, %esi
	mov	$READ_EXEC, %dl
	or	$FIXED, %r10b
	mov	$SYS_MMAP, %eax
	syscall
	mov	%rax, %rsi
	mov	$STUB_MAPPED, %dl
	call	.Lboot_tell
.Lboot_done:
	.irp	register, r11, r10, r9, r8, rsi, rdx, rcx, rax
	pop	%\register
	.endr
	ret
.Lboot_tell:
	pass_gate .Lboot_gate
	ret
stub_boot_thunks:
	thunks	.Lboot, .Lboot_gate

/* This is the area's first page. */
	.balign	64
stub_main:
	.set	.Lsalt, stub_main + AREA_SALT
	.set	.Lsparse, stub_main + AREA_SPARSE
	.set	.Lfocus, stub_main + AREA_FOCUS
	.quad	0				/* AREA_MAGIC */
.Lgate:
	.quad	0
.Lbuckets:
	.quad	0
.Lslots:
	.quad	0

	/* The code's key goes to %rax, and its bucket to %rdx. Its version tells it from one that was
	   freed at that address. */
.Lmain:
	push	%rax
	push	%rdx
	mov	PLACEHOLDER_CODE(%rdi), %rdx
	and	$-8, %rdx
	mov	PLACEHOLDER_VERSION(%rdx), %eax
	shl	$40, %rax
	xor	%rdx, %rax
	xor	.Lsalt(%rip), %rax
	find_bucket
	cmp	(%rdx), %rax
	je	1f
	cmp	8(%rdx), %rax
	jne	.Lreport
1:	testb	$STUB_FRESH, 32(%rsp)
	jnz	.Lreport
	xor	%eax, %eax
	cmp	%rax, .Lsparse(%rip)
	je	.Lreport
	pop	%rdx
	pop	%rax
	ret

	/* From here on: the slot in %rsi, the key in %r8 unless the code is known, the bucket in %r9,
	   and the salt in %r10. */
#define ROLE 72(%rsp)
.Lreport:
	.irp	register, rcx, rsi, r8, r9, r10
	push	%\register
	.endr
	mov	%rax, %r8
	mov	%rdx, %r9
	mov	.Lsalt(%rip), %r10
	mov	%fs:0, %rdx
	mov	%rdx, %rsi
	shr	$12, %rsi
	imul	$0x61c88647, %esi, %esi
	shr	$32 - SLOT_BITS, %esi
	imul	$SLOT_SIZE, %esi, %esi
	add	.Lslots(%rip), %rsi
	cmp	%rdx, SLOT_OWNER(%rsi)
	jne	.Lclaim

	/* An event can wait if its code has a name, and its frame follows from the last event's. */
.Lhas_slot:
	test	%r8, %r8
	jnz	.Lat_once
	cmp	%r10, SLOT_SALT(%rsi)
	jne	.Lat_once
	mov	SLOT_TOP(%rsi), %rax
	mov	%rdi, %rdx
	testb	$STUB_RETURN, ROLE
	jnz	1f
	mov	PLACEHOLDER_PREVIOUS(%rdi), %rdx
	test	%rdx, %rdx
	jz	.Lat_once
	cmp	%rdx, %rax
	je	.Lfollows
	mov	$LAST_OWNER, %ecx			/* past a shim, if the version has any */
	cmp	$PLACEHOLDER_FIRST_SHIM, %ecx
	jb	.Lat_once
	mov	PLACEHOLDER_PREVIOUS(%rdx), %rdx
	test	%rdx, %rdx
	jz	.Lat_once
1:	cmp	%rdx, %rax
	jne	.Lat_once

.Lfollows:
	mov	.Lfocus(%rip), %rax
	test	%rax, %rax
	jnz	.Lselect
.Lappend:
	mov	SLOT_COUNT(%rsi), %r8d
	mov	%r8d, %ecx
	and	$BATCH_ENTRIES - 1, %ecx
	imul	$ENTRY_SIZE, %ecx, %ecx
	lea	SLOT_ENTRIES(%rsi, %rcx), %rcx
	rdtsc
	shl	$32, %rdx
	or	%rdx, %rax
	mov	%rax, (%rcx)
	mov	%rdi, 8(%rcx)
	mov	PLACEHOLDER_CODE(%rdi), %rax
	mov	%rax, 16(%rcx)
	mov	PLACEHOLDER_INSTRUCTION(%rdi), %eax
	mov	%eax, 24(%rcx)
	mov	ROLE, %eax
	mov	%eax, 28(%rcx)
	inc	%r8d
	mov	%r8d, SLOT_COUNT(%rsi)
	test	$BATCH_ENTRIES - 1, %r8d
	jz	.Lfull

.Lnote_top:
	mov	%rdi, %rax
	testb	$STUB_RETURN, ROLE
	jz	1f
	mov	PLACEHOLDER_PREVIOUS(%rdi), %rax
	test	%rax, %rax
	jz	1f
	movzbl	PLACEHOLDER_OWNER(%rax), %edx
	cmp	$PLACEHOLDER_FIRST_SHIM, %edx
	jb	1f
	mov	PLACEHOLDER_PREVIOUS(%rax), %rax
1:	mov	%rax, SLOT_TOP(%rsi)
.Ldone:
	.irp	register, r10, r9, r8, rsi, rcx, rdx, rax
	pop	%\register
	.endr
	ret

.Lfull:
	mov	$STUB_FULL, %edx
	call	.Ltell
	jmp	.Lnote_top

	/* Under -F only these count: the root, generators, and a frame with that mark and all that
	   it calls. */
.Lselect:
	cmp	%rdi, SLOT_ROOT(%rsi)
	je	.Lat_once
	mov	SLOT_FOCUS(%rsi), %rdx
	test	%rdx, %rdx
	jnz	1f
	cmp	%rax, BUCKET_FOCUS(%r9)
	je	2f
	mov	PLACEHOLDER_CODE(%rdi), %rax
	and	$-8, %rax
	testl	$STUB_GENERATOR_FLAGS, PLACEHOLDER_FLAGS(%rax)
	jz	.Lnote_top
	jmp	.Lappend
2:	testb	$STUB_RETURN, ROLE
	jnz	.Lappend
	mov	%rdi, SLOT_FOCUS(%rsi)
1:	cmp	%rdi, %rdx
	jne	.Lappend
	movq	$0, SLOT_FOCUS(%rsi)
	jmp	.Lappend

	/* A thread that finds no slot reports each event at once. */
.Lclaim:
	mov	$SLOT_TRIES, %ecx
1:	mov	SLOT_OWNER(%rsi), %rax
	cmp	%rdx, %rax
	je	.Lhas_slot
	test	%rax, %rax
	jnz	2f
	lock cmpxchg %rdx, SLOT_OWNER(%rsi)
	je	.Lhas_slot
2:	add	$SLOT_SIZE, %rsi
	loop	1b
	xor	%esi, %esi

.Lat_once:
	mov	ROLE, %edx
	call	.Ltell
	test	%r8, %r8
	jz	1f
	cmp	%r10, BUCKET_MARK(%r9)
	je	1f
	xchg	%r8, (%r9)
	cmp	%r8, (%r9)
	je	1f
	mov	%r8, 8(%r9)
1:	test	%rsi, %rsi
	jz	.Ldone
	mov	%r10, SLOT_SALT(%rsi)
	mov	.Lfocus(%rip), %r9
	test	%r9, %r9
	jz	.Lnote_top

	/* Those frames are now found anew. With no root left, the next event is at once too. */
	xor	%ecx, %ecx
	xor	%r8d, %r8d
	mov	%rdi, %rax
	testb	$STUB_RETURN, ROLE
	jnz	2f
1:	movzbl	PLACEHOLDER_OWNER(%rax), %edx
	cmp	$PLACEHOLDER_FIRST_SHIM, %edx
	jae	2f
	mov	%rax, %rcx
	mov	PLACEHOLDER_CODE(%rax), %rdx
	find_bucket
	cmp	%r9, BUCKET_FOCUS(%rdx)
	cmove	%rax, %r8
2:	mov	PLACEHOLDER_PREVIOUS(%rax), %rax
	test	%rax, %rax
	jnz	1b
	mov	%r8, SLOT_FOCUS(%rsi)
	mov	%rcx, SLOT_ROOT(%rsi)
	test	%rcx, %rcx
	jnz	.Lnote_top
	mov	%rcx, SLOT_SALT(%rsi)
	jmp	.Ldone

	/* Without a tracer the stubs switch themselves off, unless another has come meanwhile. */
.Ltell:
	mov	%r10, %rax
	pass_gate .Lgate
	xor	%ecx, %ecx
	lock cmpxchg %rcx, .Lsalt(%rip)
	ret
stub_main_thunks:
	thunks	.Lmain, .Lsalt

	.section .note.GNU-stack, "", @progbits
