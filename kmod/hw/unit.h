/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's trace unit: taking it from perf, starting it and stopping it. */
#ifndef BRTALLY_HW_UNIT_H
#define BRTALLY_HW_UNIT_H

#include <linux/types.h>

#include "program.h"
#include "topa.h"

struct bt_unit {
	struct perf_event *claim;
	/* As found. perf caches most of them, and skips writes that look redundant. */
	u64 ctl, status, output_base, output_ptrs, cr3_match;
	u64 addresses[2 * BT_MAX_RANGES];
};

enum bt_unit_end {
	BT_UNIT_WHOLE,		/* all trace is in the ring */
	BT_UNIT_FULL,		/* output reached a STOP entry */
	BT_UNIT_TRACE_STOP,	/* execution reached a TraceStop range */
	BT_UNIT_FAILED,		/* an operational error, or something else stopped it */
};

/* Finds perf's PT driver. Without it, logs why and returns -ENODEV. */
int bt_unit_init(void);

/*
 * Keeps perf and us from using @cpu's unit at once; explains a failure in the
 * error log. Both calls sleep, and need @cpu to stay online.
 */
int bt_unit_claim(struct bt_unit *unit, unsigned int cpu);
void bt_unit_release(struct bt_unit *unit, unsigned int cpu);

/* The rest act on this CPU's claimed unit, and are safe in NMI context. */

/*
 * Starts tracing into @topa, which must have room. With @sync, which is required
 * unless the trace so far is whole and had this @program, it begins with a PSB.
 */
bool bt_unit_start(struct bt_topa *topa, const struct bt_program *program, bool sync);

/* Stops tracing, and moves the head of @topa past the new bytes. */
enum bt_unit_end bt_unit_stop(struct bt_topa *topa);

bool bt_unit_is_on(void);

/* Whether it traces the caller's context, IP filters aside. */
bool bt_unit_traces_here(void);

/*
 * Between these the unit writes nothing, and then it goes on as before. They change no
 * other state, so they may interrupt any call here, and each other. The first returns
 * whether the unit was on, which the second takes.
 */
bool bt_unit_hold(void);
void bt_unit_go_on(bool was_on);

/* Where the output of a held unit ended. Returns false after an error. */
bool bt_unit_locate(const struct bt_topa *topa, u64 *head);

/* Whether output to a circular ring has ended in a TraceStop range. */
bool bt_unit_met_trace_stop(void);

#endif
