/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The kernel's types, cut down to the fields that the BPF programs use. CO-RE finds each by name in
 * the running kernel, so order and offsets here mean nothing. bpf/arch defines struct pt_regs and
 * struct thread_struct before it includes this.
 */
#pragma once

/* libbpf's headers look for this, to pick the kernel's names for registers. */
#define __VMLINUX_H__

typedef signed char __s8;
typedef unsigned char __u8;
typedef short __s16;
typedef unsigned short __u16;
typedef int __s32;
typedef unsigned int __u32;
typedef long long __s64;
typedef unsigned long long __u64;
typedef __u16 __be16;
typedef __u32 __be32;
typedef __u32 __wsum;
typedef _Bool bool;

enum {
	false,
	true
};

enum {
	ENOENT = 2,
	EINTR = 4,
	E2BIG = 7,
	EAGAIN = 11,
	ENOMEM = 12,
	EFAULT = 14,
	EINVAL = 22,
	ENOSPC = 28,
	ESTALE = 116,
};

enum bpf_map_type {
	BPF_MAP_TYPE_HASH = 1,
	BPF_MAP_TYPE_ARRAY = 2,
	BPF_MAP_TYPE_PERCPU_ARRAY = 6,
	BPF_MAP_TYPE_RINGBUF = 27,
	BPF_MAP_TYPE_TASK_STORAGE = 29,
};

enum {
	BPF_ANY,
	BPF_NOEXIST,
	BPF_EXIST
};
enum {
	BPF_F_NO_PREALLOC = 1
};
enum {
	BPF_RB_AVAIL_DATA,
	BPF_RB_RING_SIZE
};
enum {
	BPF_RB_NO_WAKEUP = 1,
	BPF_RB_FORCE_WAKEUP = 2
};

#define PF_EXITING	  0x4
#define PF_KTHREAD	  0x200000
#define SIGNAL_GROUP_EXIT 0x4
#define SIGNAL_UNKILLABLE 0x40
#define MAX_PID_NS_LEVEL  32

#define __TASK_STOPPED	    0x4
#define __TASK_TRACED	    0x8
#define TASK_FROZEN	    0x8000
#define JOBCTL_STOP_PENDING (1UL << 17)
#define JOBCTL_TRAP_FREEZE  (1UL << 23)

struct bpf_perf_event_data {
	struct pt_regs regs;
	__u64 sample_period;
	__u64 addr;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

struct perf_event_attr {
	__u64 sig_data;
};

struct perf_event {
	struct perf_event_attr attr;
};

struct bpf_perf_event_data_kern {
	struct perf_event *event;
};

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct mm_struct {
	unsigned long exec_vm;
	unsigned long brk, start_stack;
	unsigned long arg_start, arg_end;
};

struct qstr {
	const unsigned char *name;
};

struct super_block {
	unsigned long s_magic;
};

struct inode {
	unsigned short i_mode;
	unsigned long i_ino;
	unsigned int i_nlink;
	struct super_block *i_sb;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	void *private_data;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct fs_struct {
	struct path root;
};

struct in6_addr {
	__u32 words[4];
};

struct sock_common {
	__be32 skc_daddr;
	__be16 skc_dport;
	unsigned short skc_family;
	struct in6_addr skc_v6_daddr;
};

struct socket {
	struct sock *sk;
};

struct unix_address {
	int len;
	struct sockaddr_un {
		unsigned short sun_family;
	} name[0];
};

struct unix_sock {
	struct unix_address *addr;
	struct sock *peer;
};

typedef struct {
	unsigned long sig[1];
} sigset_t;

struct sigpending {
	sigset_t signal;
};

struct signal_struct {
	struct sigpending shared_pending;
	atomic_t live;
	unsigned int flags;
	int group_exit_code;
	struct mm_struct *oom_mm;
	struct task_struct *group_exec_task;
};

struct sigaction {
	void (*sa_handler)(int);
	unsigned long sa_flags;
};

struct k_sigaction {
	struct sigaction sa;
};

struct sighand_struct {
	struct k_sigaction action[1];
};

/* The verifier's own. It has this member since it checks a callback for any number of rounds. */
struct bpf_func_state {
	unsigned int callback_depth;
};

struct sched_entity {
	__u64 sum_exec_runtime, prev_sum_exec_runtime;
};

struct task_struct {
	unsigned int __state, flags;
	struct sched_entity se;
	unsigned long jobctl;
	int pid, tgid;
	int exit_code;
	unsigned long min_flt, maj_flt;
	__u64 start_time;
	struct pid *thread_pid;
	struct task_struct *group_leader;
	struct mm_struct *mm;
	struct fs_struct *fs;
	struct files_struct *files;
	struct signal_struct *signal;
	struct sighand_struct *sighand;
	struct sigpending pending;
	sigset_t blocked;
	void *stack;
	int *clear_child_tid;
	struct thread_struct thread;
};

#pragma clang attribute pop
