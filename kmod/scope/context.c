// SPDX-License-Identifier: GPL-2.0
#include <linux/bsearch.h>
#include <linux/preempt.h>
#include <linux/sort.h>
#include <asm/desc.h>
#include <asm/irq_vectors.h>
#include <asm/trapnr.h>

#include "compat/compat.h"
#include "context.h"
#include "decode/pt_note.h"
#include "error_log.h"
#include "hook/function.h"

/* A call lands at most this far before the ftrace site: on an ENDBR, or in call-depth padding. */
#define MAX_LEAD	15

/* What an interrupted task does for itself before the interrupt returns. */
static struct bt_hook task_work[] = {
	{ "schedule", .needed = true },
	{ "preempt_schedule_irq", .needed = IS_ENABLED(CONFIG_PREEMPTION) },
	{ "arch_do_signal_or_restart", .needed = true },
	{ "task_work_run", .needed = true },
	{ "uprobe_notify_resume" },
	{ "__rseq_handle_notify_resume" },
	{ "mem_cgroup_handle_over_high" },
	{ "__mem_cgroup_handle_over_high" },
};

static struct bt_hook_set task_work_set = BT_HOOK_SET(task_work);

static u64 irq_entries[IDT_ENTRIES];
static unsigned int nr_irq_entries;

static int compare_addresses(const void *left, const void *right)
{
	u64 a = *(const u64 *)left, b = *(const u64 *)right;

	return (a > b) - (a < b);
}

static void read_idt(void)
{
	const gate_desc *gates;
	unsigned int vector;
	struct desc_ptr idt;

	store_idt(&idt);
	gates = (const gate_desc *)idt.address;
	for (vector = 0; vector < IDT_ENTRIES; vector++) {
		if (vector == X86_TRAP_NMI || vector == X86_TRAP_MC ||
		    (vector >= FIRST_EXTERNAL_VECTOR && vector != IA32_SYSCALL_VECTOR))
			irq_entries[nr_irq_entries++] = gate_offset(&gates[vector]);
	}
	sort(irq_entries, nr_irq_entries, sizeof(*irq_entries), compare_addresses, NULL);
}

int bt_context_prepare(void)
{
	const char *missing;

	if (nr_irq_entries)
		return 0;
	if (bt_uses_fred())
		return bt_error(-EOPNOTSUPP,
				"contexts: under FRED, interrupts and faults share an entry; boot with fred=off");
	bt_hook_set_attach(&task_work_set);
	missing = bt_hook_set_missing(&task_work_set);
	if (missing)
		return bt_error(-ENOENT, "contexts: cannot find %s(); are kprobes enabled?",
				missing);
	read_idt();
	return 0;
}

enum bt_role bt_context_role(u64 ip)
{
	const struct bt_hook *function;

	if (__inline_bsearch(&ip, irq_entries, nr_irq_entries, sizeof(ip), compare_addresses))
		return BT_ROLE_IRQ_ENTRY;
	for (function = task_work; function < task_work + ARRAY_SIZE(task_work); function++)
		if (function->addr && function->addr - ip <= MAX_LEAD)
			return BT_ROLE_TASK_WORK;
	return BT_ROLE_NONE;
}

u64 bt_context_now(void)
{
	/* nmi_enter() adds to the count of hardware interrupts too. */
	u64 handlers = min_t(u64, hardirq_count() >> HARDIRQ_SHIFT, BT_NOTE_IN_IRQS);

	/* Nothing tells whether a softirq runs on the exit of an interrupt. */
	return handlers | (in_serving_softirq() ? BT_NOTE_IN_UNKNOWN : 0);
}
