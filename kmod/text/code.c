// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>
#include <asm/text-patching.h>

#include "code.h"
#include "flight/ring.h"
#include "journal.h"
#include "scope/filter.h"
#include "stats.h"
#include "trace/counts.h"
#include "trace/service.h"

#define NR_CHANGES	1024
#define NR_TRAPS	512	/* above the kernel's batch size, or each tail costs a drain */

u64 bt_code_switch_ip;

/* Slices take this, so everyone else takes it with interrupts off. */
static DEFINE_RAW_SPINLOCK(code_lock);

/* The latest changes, for decoders to drop from their caches. */
static u64 nr_changes;
static struct change {
	u64 first, last;
} changes[NR_CHANGES];

/* Where the latest write removes a trap, else 0. It may be yet to land. */
static u64 leaving_trap;

/*
 * The latest traps. Those after the first @nr_shown are hidden until the next
 * drain, since the trace may hold the instructions under them. The counters
 * change only under text_mutex.
 */
static u64 nr_traps, nr_shown;
static unsigned int trap_cursor;
static struct trap {
	u64 addr;
	u8 old_byte;
} traps[NR_TRAPS];

size_t bt_code_read_live(u64 addr, u8 *buf, size_t size)
{
	size_t done = 0;

	/* Elsewhere a wild address could reach a device, and reading would disturb it. */
	while (done < size && addr >= __START_KERNEL_map && addr < MODULES_END) {
		size_t part = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(addr));

		if (copy_from_kernel_nofault(buf + done, (void *)(unsigned long)addr, part))
			break;
		done += part;
		addr += part;
	}
	return done;
}

static bool is_trap(u64 addr)
{
	u8 byte;

	return bt_code_read_live(addr, &byte, 1) && byte == INT3_INSN_OPCODE;
}

static u64 nr_hidden(void)
{
	return READ_ONCE(nr_traps) - READ_ONCE(nr_shown);
}

size_t bt_code_read(void *ctx, u64 ip, u8 *buf, size_t size)
{
	u64 i;

	size = bt_code_read_live(ip, buf, size);
	/* A trap is listed before it is written; pairs with the unlock in add_trap(). */
	smp_rmb();
	if (!nr_hidden())
		return size;

	raw_spin_lock(&code_lock);
	for (i = nr_shown; i < nr_traps; i++) {
		const struct trap *trap = &traps[i % NR_TRAPS];
		u64 offset = trap->addr - ip;

		if (offset < size && buf[offset] == INT3_INSN_OPCODE)
			buf[offset] = trap->old_byte;
	}
	raw_spin_unlock(&code_lock);
	return size;
}

void bt_code_catch_up(struct bt_code_cursor *cursor, struct bt_pt *decoder)
{
	if (cursor->changes == READ_ONCE(nr_changes) && !cursor->leaving_trap)
		return;

	raw_spin_lock(&code_lock);
	if (nr_changes - cursor->changes > NR_CHANGES) {
		bt_pt_code_changed(decoder, 0, U64_MAX);
		cursor->changes = nr_changes;
	}
	for (; cursor->changes < nr_changes; cursor->changes++) {
		const struct change *change = &changes[cursor->changes % NR_CHANGES];

		bt_pt_code_changed(decoder, change->first, change->last);
	}
	/* Until that write lands, the decoder may cache the trap again. */
	if (cursor->leaving_trap)
		bt_pt_code_changed(decoder, cursor->leaving_trap, cursor->leaving_trap);
	cursor->leaving_trap = is_trap(leaving_trap) ? leaving_trap : 0;
	raw_spin_unlock(&code_lock);
}

static void add_change(u64 first, u64 last)
{
	lockdep_assert_held(&code_lock);
	changes[nr_changes % NR_CHANGES] = (struct change){ first, last };
	WRITE_ONCE(nr_changes, nr_changes + 1);
}

/* A debugger writes text with interrupts off and the other CPUs halted. */
static bool can_follow_change(void)
{
	if (in_task() && !irqs_disabled())
		return true;
	bt_stat_add(BT_LOSS_TEXT, 1);
	bt_journal_forget();
	return false;
}

/* All listed traps have landed, so after a drain no trace has what was under them. */
static void drain_and_show_traps(void)
{
	bt_service_drain(0);
	bt_journal_end_traps();
	bt_rings_note_text();
	raw_spin_lock_irq(&code_lock);
	WRITE_ONCE(nr_shown, nr_traps);
	raw_spin_unlock_irq(&code_lock);
}

static void add_trap(u64 addr)
{
	struct trap trap = { .addr = addr };

	if (nr_hidden() == NR_TRAPS)
		drain_and_show_traps();
	bt_code_read_live(addr, &trap.old_byte, 1);
	bt_journal_add_trap(addr);

	raw_spin_lock_irq(&code_lock);
	traps[nr_traps % NR_TRAPS] = trap;
	WRITE_ONCE(nr_traps, nr_traps + 1);
	leaving_trap = 0;
	raw_spin_unlock_irq(&code_lock);
}

/* Whether a write is to the tail of an instruction that a trap keeps from running. */
static bool is_guarded(u64 addr, size_t size)
{
	unsigned int i;

	if (size > POKE_MAX_OPCODE_SIZE || !is_trap(addr - 1))
		return false;
	/* Tails come in the order of their traps. */
	for (i = 0; i < NR_TRAPS; i++) {
		trap_cursor = (trap_cursor + 1) % NR_TRAPS;
		if (READ_ONCE(traps[trap_cursor].addr) == addr - 1)
			return true;
	}
	return false;
}

void bt_code_will_write(u64 addr, size_t size, u8 first_byte)
{
	bool removes_trap = size == 1 && is_trap(addr);

	bt_stat_add(BT_STAT_TEXT_WRITES, 1);
	if (!can_follow_change())
		return;
	if (size == 1 && first_byte == INT3_INSN_OPCODE) {
		bt_filter_will_trap(addr);
		add_trap(addr);
		return;
	}
	if (nr_hidden())
		drain_and_show_traps();

	/* Anything else replaces code that no longer runs, such as a BPF program. */
	if (!removes_trap && !is_guarded(addr, size))
		bt_code_will_vanish(addr, addr + size - 1, NULL, false);

	raw_spin_lock_irq(&code_lock);
	leaving_trap = removes_trap ? addr : 0;
	/* Decoded blocks end at a trap, so this covers the new tail too. */
	if (removes_trap)
		add_change(addr, addr);
	raw_spin_unlock_irq(&code_lock);
}

void bt_code_will_vanish(u64 first, u64 last, const char *name, bool may_sleep)
{
	unsigned int i;

	if (!can_follow_change())
		return;
	bt_service_drain(BT_DRAIN_FLUSH | (may_sleep ? BT_DRAIN_MAY_SLEEP : 0));
	bt_counts_retire(first, last, name);
	bt_journal_add_vanishing(first, last, name, may_sleep);
	bt_rings_note_text();

	raw_spin_lock_irq(&code_lock);
	add_change(first, last);
	for (i = 0; i < NR_TRAPS; i++)
		if (traps[i].addr >= first && traps[i].addr <= last)
			WRITE_ONCE(traps[i].addr, 0);
	if (leaving_trap >= first && leaving_trap <= last)
		leaving_trap = 0;
	raw_spin_unlock_irq(&code_lock);
}

void bt_code_forget_all(void)
{
	raw_spin_lock_irq(&code_lock);
	add_change(0, U64_MAX);
	raw_spin_unlock_irq(&code_lock);
}
