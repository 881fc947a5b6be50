// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the instructions that run, a block at a time.  A block that faults counts whole, and
 * all of a block counts for the state in which it began.
 */
#include "unit.h"

void bt_instructions_add(struct bt_cpu *cpu, u32 count)
{
	struct bt_instructions *counted = &cpu->count.instructions;
	const struct bt_flow *flow = &cpu->flow;
	const CPUX86State *env = cpu->env;

	if (!flow->block_in_kernel)
		counted->user += count;
	else
		counted->kernel += count;
	if (flow->packet_en)
		counted->traced += count;
	if (env->hflags2 & HF2_NMI_MASK)
		counted->nmi += count;
	counted->irqs_off = env->eflags & IF_MASK ? 0 : counted->irqs_off + count;
	counted->longest_irqs_off = MAX(counted->longest_irqs_off, counted->irqs_off);
}

void bt_instructions_print(GString *out)
{
	struct bt_instructions sum = {};

	for (unsigned int i = 0; i < bt_cpus->len; i++) {
		const struct bt_instructions *counted = &bt_cpu(i)->count.instructions;

		sum.kernel += counted->kernel;
		sum.user += counted->user;
		sum.traced += counted->traced;
		sum.nmi += counted->nmi;
		sum.longest_irqs_off = MAX(sum.longest_irqs_off, counted->longest_irqs_off);
	}
	g_string_append_printf(out, "kernel %" PRIu64 "\nuser %" PRIu64 "\n", sum.kernel, sum.user);
	g_string_append_printf(out, "traced %" PRIu64 "\nnmi %" PRIu64 "\n", sum.traced, sum.nmi);
	g_string_append_printf(out, "longest_irqs_off %" PRIu64 "\n", sum.longest_irqs_off);
}
