// SPDX-License-Identifier: GPL-2.0
/* The files in options/. */
#include <linux/threads.h>

#include "control.h"
#include "error_log.h"
#include "fs.h"
#include "hw/caps.h"
#include "parse.h"
#include "scope/gate.h"
#include "scope/scope.h"
#include "trace/cpu.h"
#include "trace/session.h"

#define ANY_CPU	BT_NR_CAPS

static int policy_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%d\n", *(const bool *)control->data);
	return 0;
}

static int policy_store(const char *text, const struct bt_control *control)
{
	bool on;
	int err = bt_control_switch(control, text, &on);

	if (err)
		return err;
	WRITE_ONCE(*(bool *)control->data, on);
	bt_session_apply_options();
	return 0;
}

static int gated_store(const char *text, const struct bt_control *control)
{
	int err = policy_store(text, control);

	if (!err)
		bt_gate_reset();
	return err;
}

/* A field of RTIT_CTL: a switch, or a period. */
struct packet_option {
	size_t offset;		/* of its byte in struct bt_scope */
	enum bt_cap cap;	/* whether the CPU has the switch, or which periods it has */
};

static int packet_show(struct seq_file *m, const struct bt_control *control)
{
	const struct packet_option *option = control->data;

	seq_printf(m, "%u\n", ((const u8 *)&bt_scope)[option->offset]);
	return 0;
}

static int set_packet_option(const struct bt_control *control, u64 value, u32 allowed)
{
	const struct packet_option *option = control->data;
	struct bt_scope scope = bt_scope;
	unsigned long values = allowed;

	if (value >= BITS_PER_TYPE(allowed) || !(allowed & BIT(value)))
		return bt_error(-EINVAL, "%s: this CPU does not take %llu; it takes %*pbl",
				control->name, value, (int)BITS_PER_TYPE(allowed), &values);
	((u8 *)&scope)[option->offset] = value;
	return bt_scope_set(&scope, control->name);
}

static int switch_store(const char *text, const struct bt_control *control)
{
	const struct packet_option *option = control->data;
	bool on, possible = option->cap == ANY_CPU || bt_cap(option->cap);

	return bt_control_switch(control, text, &on) ?:
	       set_packet_option(control, on, BIT(0) | BIT(possible));
}

static int period_store(const char *text, const struct bt_control *control)
{
	const struct packet_option *option = control->data;
	/* A CPU without the feature has a field that must be 0. */
	unsigned long allowed = bt_cap(option->cap) ?: BIT(0);
	u64 value;

	if (bt_parse_number(text, &value))
		return bt_error(-EINVAL, "%s: \"%*pE\" is not a number; this CPU takes %*pbl",
				control->name, bt_quotable(text), text, BITS_PER_LONG, &allowed);
	return set_packet_option(control, value, allowed);
}

static int cr3_filter_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%d\n", bt_scope.cr3.pid);
	return 0;
}

static int cr3_filter_store(const char *text, const struct bt_control *control)
{
	u64 pid;
	bool on;

	if (!bt_parse_switch(text, &on) && !on)
		pid = 0;
	else if (bt_parse_number(text, &pid) || pid > PID_MAX_LIMIT)
		return bt_control_refuse(control, text, "a PID, or 0");
	return bt_scope_set_cr3(pid);
}

#define POLICY(field)	{ #field, policy_show, policy_store, .data = &bt_options.field }
#define PACKETS(field, store, cap) \
	{ #field, packet_show, store, \
	  .data = &(const struct packet_option){ offsetof(struct bt_scope, packets.field), cap } }

static const struct bt_control options[] = {
	POLICY(drop),
	POLICY(poll),
	POLICY(halt_counters),
	{ "gated", policy_show, gated_store, .data = &bt_gate_starts_closed },
	PACKETS(ret_compression, switch_store, ANY_CPU),
	PACKETS(tsc, switch_store, ANY_CPU),
	PACKETS(mtc, switch_store, BT_CAP_MTC),
	PACKETS(mtc_period, period_store, BT_CAP_MTC_PERIODS),
	PACKETS(cyc, switch_store, BT_CAP_PSB_CYC),
	PACKETS(cyc_threshold, period_store, BT_CAP_CYCLE_THRESHOLDS),
	PACKETS(psb_period, period_store, BT_CAP_PSB_PERIODS),
	PACKETS(ptwrite, switch_store, BT_CAP_PTWRITE),
	PACKETS(power_events, switch_store, BT_CAP_POWER_EVENTS),
	{ "cr3_filter", cr3_filter_show, cr3_filter_store },
};

void bt_fs_add_options(struct dentry *dir)
{
	bt_controls_add(dir, options, ARRAY_SIZE(options));
}
