// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "sources/label.h"

#include "core/emit.h"
#include "records/label.h"

#define MAX_PART	    256
#define MAX_PARTS	    256
#define MAX_ADDRESS	    128
#define PIPEFS_MAGIC	    0x50495045
#define ANON_INODE_FS_MAGIC 0x09041934

enum {
	AF_UNIX = 1,
	AF_INET = 2,
	AF_INET6 = 10
};

/* A struct sockaddr_in or sockaddr_in6. */
struct inet_address {
	__u16 family;
	__be16 port;
	__be32 v4;
	__u32 v6[4];
};

struct draft {
	struct record head;
	__u64 size;
	__u8 bytes[MAX_PATH_LABEL + MAX_PART];
};

ARRAY_MAP(drafts, BPF_MAP_TYPE_PERCPU_ARRAY, struct draft, NR_LABEL_PROGRAMS);

static __always_inline struct draft *new_draft(const struct thread *thread, __u32 program)
{
	struct draft *draft = thread ? bpf_map_lookup_elem(&drafts, &program) : NULL;

	if (draft) {
		draft->head = record__head(RECORD_LABEL, &thread->who);
		draft->size = 0;
	}
	return draft;
}

static __always_inline bool send(struct draft *draft, enum label_form form)
{
	__u64 size = draft->size;

	barrier_var(size);
	draft->head.detail = form;
	return size <= sizeof(draft->bytes) &&
	       !bpf_ringbuf_output(busy_ring(), draft, offsetof(struct draft, bytes) + size,
				   BPF_RB_NO_WAKEUP);
}

struct ascent {
	struct draft *draft;
	struct dentry *dentry, *root;
	void *mount;
};

static __always_inline struct vfsmount *vfsmount_of(void *mount)
{
	return mount + bpf_core_field_offset(struct mount, mnt);
}

/* Clears `dentry` at the top. bpf_d_path() is not open to a tracepoint. */
static long ascend(__u32 index, struct ascent *at)
{
	struct dentry *dentry = at->dentry, *parent = BPF_CORE_READ(dentry, d_parent);
	struct vfsmount *vfsmount = vfsmount_of(at->mount);
	struct mount *mount = at->mount;
	__u64 size = at->draft->size;
	long added;

	if (dentry == BPF_CORE_READ(vfsmount, mnt_root)) {
		at->mount = BPF_CORE_READ(mount, mnt_parent);
		at->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
		if (dentry == at->root || at->mount == mount)
			at->dentry = NULL;
		return !at->dentry;
	}
	barrier_var(size);
	if (size > MAX_PATH_LABEL)
		return 1;
	added = bpf_probe_read_kernel_str(at->draft->bytes + size, MAX_PART,
					  BPF_CORE_READ(dentry, d_name.name));
	if (added <= 0)
		return 1;
	at->draft->size += added;
	at->dentry = parent == dentry || parent == at->root ? NULL : parent;
	return !at->dentry;
}

static __always_inline enum label_form put_path(struct draft *draft, struct file *file)
{
	struct task_struct *task = current;
	struct ascent at = { draft, BPF_CORE_READ(file, f_path.dentry),
			     BPF_CORE_READ(task, fs, root.dentry),
			     (void *)BPF_CORE_READ(file, f_path.mnt) -
				     bpf_core_field_offset(struct mount, mnt) };

	repeat(MAX_PARTS, ascend, &at, dentry);
	if (at.dentry)
		return LABEL_CUT;
	return BPF_CORE_READ(file, f_inode, i_nlink) ? LABEL_DENTRY : LABEL_DELETED;
}

/* The server's end has the name, whichever end this is. */
static __always_inline bool put_unix_peer(struct draft *draft, struct unix_sock *socket)
{
	struct unix_sock *peer = (void *)BPF_CORE_READ(socket, peer);
	struct unix_address *address = BPF_CORE_READ(peer, addr) ?: BPF_CORE_READ(socket, addr);

	draft->size = (__u32)BPF_CORE_READ(address, len) % MAX_ADDRESS;
	return address && !bpf_probe_read_kernel(draft->bytes, MAX_ADDRESS, &address->name);
}

static __always_inline bool put_peer(struct draft *draft, struct socket *socket)
{
	struct sock_common *common = (void *)BPF_CORE_READ(socket, sk);
	struct inet_address *address = (void *)draft->bytes;

	address->family = BPF_CORE_READ(common, skc_family);
	if (address->family == AF_UNIX && bpf_core_type_exists(struct unix_sock))
		return put_unix_peer(draft, (void *)common);
	address->port = BPF_CORE_READ(common, skc_dport);
	address->v4 = BPF_CORE_READ(common, skc_daddr);
	if (bpf_core_field_exists(common->skc_v6_daddr))
		bpf_core_read(address->v6, sizeof(address->v6), &common->skc_v6_daddr);
	draft->size = sizeof(*address);
	return (address->family == AF_INET || address->family == AF_INET6) && address->port;
}

__noinline bool label__send_descriptor(struct thread *thread, __u32 descriptor,
				       enum label_program program)
{
	struct file *file = syscall__file(descriptor);
	__u64 filesystem = BPF_CORE_READ(file, f_inode, i_sb, s_magic);
	bool is_socket = file__type(file) == S_IFSOCK;
	struct draft *draft = new_draft(thread, program);
	enum label_form form;

	if (!draft || !file)
		return false;
	if (is_socket && put_peer(draft, BPF_CORE_READ(file, private_data))) {
		form = LABEL_ADDRESS;
	} else if (is_socket || filesystem == PIPEFS_MAGIC) {
		*(__u64 *)draft->bytes = BPF_CORE_READ(file, f_inode, i_ino);
		draft->size = sizeof(__u64);
		form = is_socket ? LABEL_SOCKET : LABEL_PIPE;
	} else {
		form = put_path(draft, file);
	}
	return send(draft, filesystem == ANON_INODE_FS_MAGIC ? LABEL_ANONYMOUS : form);
}

__noinline bool label__send_path(struct thread *thread, __u64 address)
{
	struct draft *draft = new_draft(thread, LABEL_AT_RETURN);
	long size;

	if (!draft)
		return false;
	size = bpf_probe_read_user_str(draft->bytes, MAX_PATH_LABEL, (const void *)address);
	draft->size = size - 1;
	return size > 1 && send(draft, LABEL_BYTES);
}

__noinline bool label__send_address(struct thread *thread, __u64 address, __u32 size)
{
	struct draft *draft = new_draft(thread, LABEL_AT_RETURN);
	__u64 bounded = size;

	barrier_var(bounded);
	if (!draft || bounded > MAX_ADDRESS)
		return false;
	draft->size = bounded;
	return !bpf_probe_read_user(draft->bytes, bounded, (const void *)address) &&
	       send(draft, LABEL_ADDRESS);
}

__noinline int label__send_name(struct thread *thread, const struct text *text)
{
	struct label_record *record;
	struct record head;
	__u64 size;

	if (!thread || !text)
		return -EINVAL;
	head = record__head(RECORD_LABEL, &thread->who);
	size = MIN(text->size, MAX_NAME_LABEL);
	thread->fault = text->data;
	peek__fault_in(thread);
	record = bpf_ringbuf_reserve(busy_ring(), sizeof(*record) + MAX_NAME_LABEL, 0);
	if (!record) {
		emit__lose(thread, 1);
		return -ENOSPC;
	}
	head.detail = text->width ? LABEL_LATIN1 + text->width / 2 : LABEL_BYTES;
	record->head = head;
	barrier_var(size);
	if (size && size <= MAX_NAME_LABEL)
		bpf_probe_read_user(record->bytes, size, (const void *)text->data);
	else
		size = bpf_probe_read_user_str(record->bytes, MAX_NAME_LABEL,
					       (const void *)text->data) -
		       1;
	record->size = size <= MAX_NAME_LABEL ? size : 0;
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}
