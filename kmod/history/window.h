/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window: what one CPU's circular buffer held at a freeze, and all else that it
 * takes to read that.
 *
 * Nothing in this folder allocates, sleeps or locks. Memory comes from the caller,
 * aligned to a cache line; it need not be zeroed. A window must stay as it is while
 * it is read, and any number of readers may share it.
 */
#ifndef BRTALLY_HISTORY_WINDOW_H
#define BRTALLY_HISTORY_WINDOW_H

#include <linux/types.h>

#include "decode/pt.h"
#include "decode/pt_time.h"

/* Longer strings of notes are cut short. */
#define BT_MAX_STRING	256

/* The symbol that holds an address. */
struct bt_name {
	u64 start;
	u32 size;
	const char *name;
	const char *module;	/* "" for the kernel itself */
	bool is_report;		/* it only reports bugs; the usual ones are known by name */
};

/*
 * Where the history ends. The calls and interrupts that count are those that had not
 * returned at the freeze. If there is no such place, nothing is cut off.
 */
enum bt_ending {
	BT_END_AT_FREEZE,
	/*
	 * At the outermost call of report code or of the function that holds @end_ip,
	 * within the innermost interrupt that is no trap or fault of such code. For panic(),
	 * KASAN, __warn_printk() and the like. An interrupt at @end_ip goes before that.
	 */
	BT_END_AT_CALL,
	/*
	 * Where the innermost interrupt, fault or trap struck; of those at @end_ip, unless
	 * that is 0. For UD2, an oops, and the NMI that freezes. Failing that, as above.
	 */
	BT_END_AT_INTERRUPT,
};

struct bt_window {
	/*
	 * It may start anywhere. It ends with tracing off, a BT_NOTE_TASK_OUT and a
	 * BT_NOTE_TEXT; trace after the last of those has no task, and @newest_version.
	 */
	const u8 *trace;
	size_t size;
	unsigned int cpu;

	/*
	 * How the CPU traced. @read_code, @count, @tap and @no_step_cache are not used.
	 * @role is optional: it helps to tell interrupts from faults. All callbacks get @ctx.
	 */
	struct bt_pt_config config;
	u64 switch_ip;			/* for bt_pt_set_switch_ip() */

	struct bt_pt_clock clock;
	u32 tsc_khz;			/* if 0, times are in ticks of the TSC */
	u64 anchor_tsc, anchor_ns;	/* one moment, by the TSC and by the kernel log's clock */

	/* Versions of kernel text only grow. Trace that ran before the oldest is cut off. */
	u64 oldest_version, newest_version;
	/* As in struct bt_pt_config. */
	size_t (*read_code)(void *ctx, u64 version, u64 ip, u8 *buf, size_t size);
	/* Fills in the zeroed @name, or returns false. The strings last until the next call. */
	bool (*name)(void *ctx, u64 version, u64 ip, struct bt_name *name);
	/* Optional: called every few milliseconds of work. With false, the window ends early. */
	bool (*go_on)(void *ctx);
	u64 max_work;			/* if not 0, it ends after so many units of a budget too */

	enum bt_ending ending;
	u64 end_ip;
};

/**
 * bt_window_count() - decode a whole window into counts; its ending is not used
 * @window: what to decode
 * @memory: for the decoder
 * @size: of @memory; at least BT_WINDOW_MIN_MEMORY, and more is faster
 * @count: as in struct bt_pt_config; @record's code is that of @version
 * @loss: is added to
 */
void bt_window_count(const struct bt_window *window, void *memory, size_t size,
		     void (*count)(void *ctx, u64 version, const struct bt_record *record),
		     u64 loss[BT_NR_LOSSES]);

#define BT_WINDOW_MIN_MEMORY	(BT_PT_MIN_MEMORY + (8UL << 10))

#endif
