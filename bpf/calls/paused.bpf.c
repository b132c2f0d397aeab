// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/paused.h"

#include "calls/call_stack.h"

/* A generator may be freed without running again. Its entry stays until the address is reused. */
__noinline int paused__end_stretch(struct shadow *shadow, __u32 how, __u64 now)
{
	const struct shadow_frame *top;
	struct paused_call *call;
	struct paused_key key;

	if (!shadow)
		return -EINVAL;
	top = call_stack__slot(shadow, shadow->call_stack.depth - 1);
	key = (struct paused_key){ top->address, shadow->thread.who.image };
	shadow->times = (struct call_times){};
	if (!top->flags && how != END_YIELD)
		return 0;

	call = bpf_map_lookup_elem(&paused, &key);
	if (!top->flags) {
		struct paused_call begun = { top->start_ns, now, top->rejected };

		if (call)
			*call = begun;
		else if (bpf_map_update_elem(&paused, &key, &begun, BPF_ANY))
			count(COUNT_UNTIMED);
		return 0;
	}
	if (!call)
		return 0;

	/* In a gap, another generator may have taken the address. */
	if (top->flags == FRAME_RESUMED && call->start_ns > shadow->thread.image.gap_start_ns) {
		shadow->times.suspended_ns = top->start_ns - MIN(call->paused_ns, top->start_ns);
		call->paused_ns = now;
		if (how == END_YIELD)
			return 0;
		shadow->times.whole_ns = how == END_UNKNOWN ? 0 : now - call->start_ns;
	}
	bpf_map_delete_elem(&paused, &key);
	return 0;
}

__noinline int paused__pass(struct shadow *shadow, __u64 frame, int how)
{
	struct paused_call *call, begun = {};
	struct paused_key key;

	if (!shadow)
		return -EINVAL;
	key = (struct paused_key){ frame, shadow->thread.who.image };
	begun.start_ns = begun.paused_ns = shadow->now ?: bpf_ktime_get_ns();
	call = bpf_map_lookup_elem(&paused, &key);
	if (how == PAUSED_BEGINS && call)
		*call = begun;
	else if (how == PAUSED_BEGINS && bpf_map_update_elem(&paused, &key, &begun, BPF_ANY))
		count(COUNT_UNTIMED);
	else if (how == END_YIELD && call)
		call->paused_ns = begun.paused_ns;
	else if (how != PAUSED_BEGINS && call)
		bpf_map_delete_elem(&paused, &key);
	return call != NULL;
}

__noinline int paused__settle(struct shadow *shadow, struct recent_pause *recent)
{
	struct paused_call *call;
	struct paused_key key;

	if (!shadow || !recent)
		return -EINVAL;
	key = (struct paused_key){ recent->frame, shadow->thread.who.image };
	call = recent->changed ? bpf_map_lookup_elem(&paused, &key) : NULL;
	if (call)
		call->paused_ns = recent->ns;
	*recent = (struct recent_pause){};
	return 0;
}
