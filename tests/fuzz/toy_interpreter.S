/* SPDX-License-Identifier: MIT */
/*
 * As much of a CPython as the planner looks at, in a few kilobytes; it cannot run. It is the
 * fuzzer's seed, and with these macros it has what the builds at hand do not:
 *
 *   MINOR=N		the version, 3.N; the code fits 3.10 and 3.11
 *   MERGED_TAIL	another handler jumps into the middle of RETURN_VALUE
 *   NO_TRACEBACK	PyTraceBack_Here is never called
 *   TWO_TABLES		a second array looks like the dispatch table
 *   TAIL_CALLS		each handler and each shared label is a function
 *   HIDDEN_LINK	the eval function of 3.10 links its frame by way of the stack
 */
#ifndef MINOR
#define MINOR 11
#endif

.macro function name
	.globl \name
	.type \name, @function
\name:	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

/* Code that is reached only by jumps. */
.macro block name
#ifdef TAIL_CALLS
	.cfi_endproc
	.cfi_startproc
#endif
\name:
.endm

.macro object name
	.globl \name
	.type \name, @object
	.balign 8
\name:
.endm

.macro dispatch
	movzbl (%r13), %eax
	jmp *(%r15, %rax, 8)
.endm

	.text
function Py_GetVersion
	lea .Lversion(%rip), %rax
	ret
end Py_GetVersion

function PyInterpreterState_Head
	mov _PyRuntime@GOTPCREL(%rip), %rax
	mov 0x28(%rax), %rax
	ret
end PyInterpreterState_Head

function PyTraceBack_Here
	endbr64
	push %rbx
	pop %rbx
	ret
end PyTraceBack_Here

function code_dealloc
	push %rbx
	pop %rbx
	ret
end code_dealloc

function _PyEval_EvalFrameDefault
	push %rbx
	mov %rsi, %rbx
	mov %rdi, %r12
#if MINOR < 11
#ifdef HIDDEN_LINK
	mov %rsi, -8(%rsp)
	mov -8(%rsp), %rsi
#endif
	mov %rsi, 0x18(%r12)
	test %edx, %edx
linked:	jne .Lleave
	dispatch
.Lleave:
	mov 0x18(%rbx), %rax
	mov %rax, 0x18(%r12)
	pop %rbx
unlinked:
	jmp PyTraceBack_Here@PLT
#else
	dispatch

block resume
	mov %r13, 0x38(%rbx)
	jmp .Lresumed
block resume_quick
	mov %r13, 0x38(%rbx)
.Lresumed:
	test %eax, %eax
resume_branch:
	jne .Lerror
	dispatch

block return_value
	mov %r13, 0x38(%rbx)
.Lreturning:
	cmpb $0, 0x44(%rbx)
return_branch:
	jne .Lto_c
	dispatch

block yield_value
	mov %r13, 0x38(%rbx)
	mov %rbx, %rbp
	mov 0x30(%rbx), %rbx
	mov %rbx, 8(%rsp)
yield_jump:
	jmp .Lto_c

block .Lerror
#ifndef NO_TRACEBACK
	call PyTraceBack_Here@PLT
#endif
#ifdef TAIL_CALLS
	jmp reraise
#endif
block reraise
	cmpb $0, 0x44(%rbx)
unwind_branch:
	jne .Lfailed
	dispatch
.Lfailed:
	xor %eax, %eax
.Lto_c:	mov %rdx, 0x38(%r12)
	pop %rbx
	ret

/* Each of the other opcodes gets two bytes. */
block .Lothers
#ifdef MERGED_TAIL
	jmp .Lreturning
#endif
	.rept 256
	jmp *%rax
	.endr
block .Lunknown
	ud2
#endif
end _PyEval_EvalFrameDefault

#if MINOR >= 11
.macro table
	opcode = 0
	.rept 256
	.if opcode == 83
	.quad return_value
	.elseif opcode == 86
	.quad yield_value
	.elseif opcode == 119
	.quad reraise
	.elseif opcode == 150
	.quad resume_quick
	.elseif opcode == 151
	.quad resume
	.elseif opcode > 180 && opcode < 255
	.quad .Lunknown
	.else
	.quad .Lothers + 2 * opcode
	.endif
	opcode = opcode + 1
	.endr
.endm

	.section .data.rel.ro, "aw"
	.balign 8
	table
#ifdef TWO_TABLES
	table
#endif

object Py_Version
	.quad 0x030001f0 | MINOR << 16
#endif

	.section .rodata
.Lversion:
	.asciz "3.10.1"

	.data
object PyCode_Type
	.zero 48
	.quad code_dealloc
object _PyRuntime
	.zero 1024
	.size _PyRuntime, 1024

	.section .note.GNU-stack, "", @progbits
