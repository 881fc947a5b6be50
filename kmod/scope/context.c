// SPDX-License-Identifier: GPL-2.0
#include <linux/bsearch.h>
#include <linux/glob.h>
#include <linux/preempt.h>
#include <linux/sort.h>
#include <asm/desc.h>
#include <asm/irq_vectors.h>
#include <asm/trapnr.h>

#include "compat/compat.h"
#include "context.h"
#include "decode/pt_note.h"
#include "error_log.h"
#include "text/lookup.h"

/* A branch lands this far around a function's start: in call-depth padding, or after an ENDBR. */
#define MAX_PADDING	(IS_ENABLED(CONFIG_CALL_THUNKS) ? 15 : 0)
#define ENDBR_SIZE	4

#define MAX_AREAS	128

static const struct function {
	const char *pattern;
	enum bt_role role;
} functions[] = {
	/* What an interrupted task does for itself before the interrupt returns. */
	{ "schedule", BT_ROLE_TASK_WORK },
	{ "schedule_idle", BT_ROLE_TASK_WORK },
	{ "preempt_schedule_irq", BT_ROLE_TASK_WORK },
	{ "arch_do_signal_or_restart", BT_ROLE_TASK_WORK },
	{ "task_work_run", BT_ROLE_TASK_WORK },
	{ "uprobe_notify_resume", BT_ROLE_TASK_WORK },
	{ "__rseq_handle_notify_resume", BT_ROLE_TASK_WORK },
	{ "mem_cgroup_handle_over_high", BT_ROLE_TASK_WORK },
	{ "__mem_cgroup_handle_over_high", BT_ROLE_TASK_WORK },
	/* What that work returns through. */
	{ "sysvec_*", BT_ROLE_IRQ_EXIT },
	{ "asm_sysvec_*", BT_ROLE_IRQ_EXIT },
	{ "common_interrupt", BT_ROLE_IRQ_EXIT },
	{ "asm_common_interrupt", BT_ROLE_IRQ_EXIT },
	{ "spurious_interrupt", BT_ROLE_IRQ_EXIT },
	{ "asm_spurious_interrupt", BT_ROLE_IRQ_EXIT },
};

/* Both are in the order of addresses. */
static u64 irq_entries[IDT_ENTRIES];
static struct area {
	u64 first, last;
	enum bt_role role;
} areas[MAX_AREAS];
static unsigned int nr_irq_entries, nr_areas;

static int compare_addresses(const void *left, const void *right)
{
	u64 a = *(const u64 *)left, b = *(const u64 *)right;

	return (a > b) - (a < b);
}

static int compare_to_area(const void *key, const void *item)
{
	const struct area *area = item;
	u64 ip = *(const u64 *)key;

	return (ip > area->last) - (ip < area->first);
}

static int add_area(const struct bt_ksym *symbol, void *unused)
{
	const struct function *function;

	for (function = functions; function < functions + ARRAY_SIZE(functions); function++) {
		u64 start = symbol->start;

		if (!glob_match(function->pattern, symbol->name))
			continue;
		if (nr_areas == MAX_AREAS)
			return -E2BIG;
		areas[nr_areas++] = function->role == BT_ROLE_TASK_WORK ?
			(struct area){ start - MAX_PADDING, start + ENDBR_SIZE, function->role } :
			(struct area){ start, start + symbol->size - 1, function->role };
	}
	return 0;
}

void bt_context_find_interrupts(void)
{
	const gate_desc *gates;
	unsigned int vector;
	struct desc_ptr idt;

	if (nr_irq_entries || bt_uses_fred())
		return;
	store_idt(&idt);
	gates = (const gate_desc *)idt.address;
	for (vector = 0; vector < IDT_ENTRIES; vector++) {
		if (vector == X86_TRAP_NMI || vector == X86_TRAP_MC ||
		    (vector >= FIRST_EXTERNAL_VECTOR && vector != IA32_SYSCALL_VECTOR))
			irq_entries[nr_irq_entries++] = gate_offset(&gates[vector]);
	}
	sort(irq_entries, nr_irq_entries, sizeof(*irq_entries), compare_addresses, NULL);
}

const u64 *bt_context_irq_entries(unsigned int *nr)
{
	*nr = nr_irq_entries;
	return irq_entries;
}

int bt_context_prepare(void)
{
	static bool prepared;
	int err;

	if (prepared)
		return 0;
	if (bt_uses_fred())
		return bt_error(-EOPNOTSUPP,
				"contexts: under FRED, interrupts and faults share an entry; boot with fred=off");
	nr_areas = 0;
	err = bt_lookup_kernel(add_area, NULL);
	if (err)
		return bt_error(err, "contexts: cannot find the kernel's interrupt code: %pe",
				ERR_PTR(err));
	bt_context_find_interrupts();
	prepared = true;
	return 0;
}

enum bt_role bt_context_role(u64 ip)
{
	const struct area *area;

	if (__inline_bsearch(&ip, irq_entries, nr_irq_entries, sizeof(ip), compare_addresses))
		return BT_ROLE_IRQ_ENTRY;
	area = __inline_bsearch(&ip, areas, nr_areas, sizeof(*areas), compare_to_area);
	return area ? area->role : BT_ROLE_NONE;
}

u64 bt_context_now(void)
{
	/* nmi_enter() adds to the count of hardware interrupts too. */
	u64 handlers = min_t(u64, hardirq_count() >> HARDIRQ_SHIFT, BT_NOTE_IN_IRQS);

	/* Nothing tells whether a softirq runs on the exit of an interrupt. */
	return handlers | (in_serving_softirq() ? BT_NOTE_IN_UNKNOWN : 0);
}
