// SPDX-License-Identifier: GPL-2.0
#include <linux/export.h>
#include <linux/irqflags.h>
#include <linux/kernel.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

#include "brtally.h"
#include "fire.h"

/* A bit for each context that is in a bracket: task, softirq, hardirq and NMI. */
static DEFINE_PER_CPU(u8, firing);

static bool begin_unless(u8 contexts, unsigned long *flags)
{
	preempt_disable_notrace();
	if (this_cpu_read(firing) & contexts) {
		preempt_enable_notrace();
		return false;
	}
	this_cpu_or(firing, 1 << interrupt_context_level());
	local_irq_save(*flags);
	return true;
}

bool bt_fire_begin(unsigned long *flags)
{
	return begin_unless(1 << interrupt_context_level(), flags);
}

void bt_fire_end(unsigned long flags)
{
	local_irq_restore(flags);
	this_cpu_and(firing, ~(1 << interrupt_context_level()));
	preempt_enable_notrace();
}

void bt_fire_if_idle(const struct bt_cause *cause)
{
	unsigned long flags;

	if (!begin_unless(U8_MAX, &flags))
		return;
	bt_flight_trigger(cause);
	bt_fire_end(flags);
}

bool brtally_freeze(const char *reason)
{
	char text[BT_CAUSE_SIZE];
	const struct bt_cause cause = {
		.text = text,
		.ending = BT_END_AT_CALL,
		.end_ip = (unsigned long)brtally_freeze,
	};
	unsigned long flags;
	bool kept;

	if (!bt_fire_begin(&flags))
		return false;
	reason = reason ?: "";
	snprintf(text, sizeof(text), "%s: %*pE", __func__, (int)strnlen(reason, sizeof(text)),
		 reason);
	kept = bt_flight_trigger(&cause);
	bt_fire_end(flags);
	return kept;
}
EXPORT_SYMBOL_GPL(brtally_freeze);
