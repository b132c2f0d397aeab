/* SPDX-License-Identifier: MIT */
/*
 * Loads the BPF object on two CPUs, since most of a capture's start is the kernel's verifier.
 * libbpf loads an object's programs one by one. So the skeleton loads only the maps, and each of
 * two copies of it takes those over and loads a share of the programs.
 */
#pragma once

struct bpf_program;
struct parallel_load;
struct tracer_bpf;

/* In place of tracer_bpf__open(). The skeleton belongs to `load`. */
int parallel_load__open(struct parallel_load **load, struct tracer_bpf **bpf);

/* In place of tracer_bpf__load(). Afterwards the skeleton's `progs` are those of the copies. */
int parallel_load__run(struct parallel_load *load);

/*
 * Loads one more program in the middle of a capture, so that the many that never need it do not
 * wait for the verifier. Replaces `program` by its twin, which lasts until the next call.
 */
int parallel_load__add(struct parallel_load *load, struct bpf_program **program);

void parallel_load__free(struct parallel_load *load);
