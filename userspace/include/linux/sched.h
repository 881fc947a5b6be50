/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_SCHED_H
#define BRTALLY_LINUX_SCHED_H

static inline void cond_resched(void)
{
}

#endif
