/* SPDX-License-Identifier: GPL-2.0 */
/* What brtally exports to other modules. Every call is safe in any context, NMI included. */
#ifndef BRTALLY_H
#define BRTALLY_H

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

#endif
