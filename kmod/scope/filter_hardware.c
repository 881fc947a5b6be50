// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU may compare the IP with its ranges only at a taken branch. So each range is
 * widened until execution cannot fall across either end.
 */
#include <linux/mm.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <asm/text-patching.h>

#include "decode/block.h"
#include "filter_hardware.h"
#include "hw/caps.h"
#include "ild/x86.h"
#include "text/code.h"
#include "text/lookup.h"

/* No code lies below this, and it is canonical with any number of page-table levels. */
#define KERNEL_START	(U64_MAX << 47)

/* The most symbols in a row that fall into each other. */
#define MAX_CHAIN	64

#define OP_NOP		0x90

static bool is_filler(const u8 *insn, size_t len)
{
	/* Long NOPs have these prefixes. */
	for (; len > 1 && (*insn == 0x66 || *insn == 0x2e); len--)
		insn++;
	if (len == 1)
		return *insn == OP_NOP || *insn == INT3_INSN_OPCODE;
	return insn[0] == 0x0f && insn[1] == 0x1f;
}

static bool is_always_taken(const struct bt_insn *insn, const u8 *bytes)
{
	bool is_ud2 = insn->len == 2 && bytes[0] == 0x0f && bytes[1] == 0x0b;

	return is_ud2 || (insn->class != BT_INSN_OTHER && insn->class != BT_INSN_COND);
}

/* If @symbol ends in a branch that is always taken, and filler: the address after the branch. */
static u64 dead_end_of(const struct bt_ksym *symbol)
{
	u64 addr = symbol->start, dead_end = 0;
	u8 bytes[BT_X86_MAX_LEN];
	struct bt_insn insn;

	for (; addr - symbol->start < symbol->size; addr += insn.len) {
		size_t size = min_t(u64, sizeof(bytes), symbol->start + symbol->size - addr);

		if (copy_from_kernel_nofault(bytes, (void *)(unsigned long)addr, size) ||
		    bt_x86_decode(&insn, bytes, size, addr, BT_X86_64))
			return 0;
		if (!is_filler(bytes, insn.len))
			dead_end = is_always_taken(&insn, bytes) ? addr + insn.len : 0;
	}
	return dead_end;
}

/* The code there comes and goes while the ranges stand. */
static bool is_in_module_area(u64 addr)
{
	return addr >= MODULES_VADDR && addr < MODULES_END;
}

static bool widen_down(u64 *first, char *text)
{
	struct bt_ksym symbol;
	unsigned int i;

	if (is_in_module_area(*first))
		*first = MODULES_VADDR;
	for (i = 0; i < MAX_CHAIN; i++) {
		u64 dead_end;

		if (!bt_lookup_address(*first - 1, &symbol, text))
			return true;
		dead_end = dead_end_of(&symbol);
		if (dead_end && dead_end <= *first) {
			*first = dead_end;
			return true;
		}
		*first = symbol.start;
	}
	return false;
}

static bool widen_up(u64 *last, char *text)
{
	struct bt_ksym symbol;
	unsigned int i;

	if (is_in_module_area(*last))
		*last = MODULES_END;
	for (i = 0; i < MAX_CHAIN; i++) {
		if (!bt_lookup_address(*last, &symbol, text))
			return true;
		*last = symbol.start + symbol.size - 1;
		if (dead_end_of(&symbol))
			return true;
		++*last;
	}
	return false;
}

void bt_filter_plan_ranges(struct bt_plan *plan, const struct bt_set *set, bool with_modules)
{
	struct bt_program *program = &plan->program;
	struct range ranges[BT_MAX_RANGES + 1], *range;
	struct bt_set cover = { ranges, .room = bt_caps_ranges() - program->nr_ranges + 1 };
	char text[KSYM_SYMBOL_LEN];
	size_t i;

	/* Contexts need the whole flow, and nothing tells where user code can fall into a range. */
	if (cover.room == 1 || plan->decoder.role ||
	    (program->user && set->nr && bt_is_user(set->ranges[0].start)))
		return;

	if (with_modules)
		bt_set_cover(&cover, MODULES_VADDR, MODULES_END);
	for (i = 0; i < set->nr; i++)
		if (set->ranges[i].end >= KERNEL_START)
			bt_set_cover(&cover, max(set->ranges[i].start, KERNEL_START),
				     set->ranges[i].end);
	for (range = ranges; range < ranges + cover.nr; range++)
		if (!widen_down(&range->start, text) || !widen_up(&range->end, text))
			return;
	bt_set_settle(&cover);
	/* Nothing would be cut, and a decoder can tell more without ranges. */
	if (cover.nr && ranges[0].start <= __START_KERNEL_map && ranges[0].end >= MODULES_END)
		return;

	for (i = 0; i < cover.nr; i++) {
		program->ranges[program->nr_ranges++] = ranges[i];
		plan->decoder.ranges[i].first = ranges[i].start;
		plan->decoder.ranges[i].last = ranges[i].end;
	}
	plan->decoder.nr_ranges = cover.nr;
}

bool bt_filter_leaves_for_thunk(const struct bt_record *edge)
{
	struct bt_program *program = &bt_plan.program;
	const struct bt_set traced = {
		program->ranges + program->nr_stops, program->nr_ranges - program->nr_stops
	};
	u8 kind = edge->kind & BT_KIND_MASK, stamp;
	struct bt_code code = { .read = bt_code_read, .stamps = &stamp };
	struct bt_block block;

	if (!traced.nr || bt_set_has(&traced, edge->to) ||
	    (kind != BT_CALL && kind != BT_JUMP && kind != BT_TAKEN))
		return false;
	return !bt_block_read(&block, &code, edge->to, BT_X86_64, false) &&
	       (block.marks & BT_BLOCK_THUNK);
}
