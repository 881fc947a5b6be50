/* SPDX-License-Identifier: GPL-2.0 */
/* What brtally exports to other modules. Every call is safe in any context, NMI included. */
#ifndef BRTALLY_H
#define BRTALLY_H

#include <linux/types.h>

/**
 * brtally_start() - begin a bracket of code to trace
 *
 * The gate is open while any bracket is. This CPU traces when the call returns,
 * and the others after an IPI. All other settings still apply.
 *
 * Return: 0, or -ENODEV unless `enable` is 1.
 */
int brtally_start(void);

/**
 * brtally_stop() - end a bracket
 *
 * Closes the gate unless another bracket is open, also if none was begun.
 *
 * Return: 0, or -ENODEV unless `enable` is 1.
 */
int brtally_stop(void);

/**
 * brtally_freeze() - set the flight recorder off, whatever `stop_on` holds
 * @reason: shown as the cause; about 100 characters of it are kept
 *
 * In flight mode, keeps every CPU's history up to this call and logs the last
 * lines of this one's. In count mode, tracing stops until `enable` is written.
 *
 * Return: false if tracing is off, the rate limit skipped this call, or the log was busy.
 */
bool brtally_freeze(const char *reason);

#endif
