// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "etm_rig.h"

#define LARGE_BUDGET	1000000000L

static size_t read_code(void *ctx, u64 ip, u8 *buf, size_t size)
{
	const struct etm_input *input = ((struct etm_rig *)ctx)->input;
	u64 offset = ip - input->base;

	size = offset < input->code_size ? min_t(size_t, size, input->code_size - offset) : 0;
	if (size)
		memcpy(buf, input->code + offset, size);
	return size;
}

static void count(void *ctx, const struct bt_record *record)
{
	pt_counts_add(&((struct etm_rig *)ctx)->counts, record->kind, record->from, record->to,
		      record->count);
}

static long new_budget(struct pt_manner *manner)
{
	return manner->max_budget ? 1 + pt_random(&manner->seed, manner->max_budget) : LARGE_BUDGET;
}

static bool work(struct etm_rig *rig, struct bt_etm *etm, struct pt_manner *manner,
		 bool (*job)(struct bt_etm *etm, long *budget))
{
	long budget = new_budget(manner);
	bool done = job(etm, &budget);

	rig->worst_overrun = max(rig->worst_overrun, -budget);
	return done;
}

void etm_rig_decode(struct etm_rig *rig, const struct etm_input *input, struct pt_manner manner)
{
	size_t size = manner.memory ? manner.memory - BT_PT_MIN_MEMORY + BT_ETM_MIN_MEMORY :
				      ETM_RIG_MEMORY;
	/* As near the end as can be, where the sanitizers see an overrun. */
	void *memory = (void *)ALIGN_DOWN((unsigned long)rig->memory + sizeof(rig->memory) - size,
					  SMP_CACHE_BYTES);
	struct bt_etm_config config = {
		.read_code = read_code, .count = count, .ctx = rig, .no_step_cache = manner.plain,
	};
	struct bt_etm *etm;

	bt_etm_unit_init(&config.unit, &input->regs);
	etm = bt_etm_init(memset(memory, 0, size), size, &config);
	rig->input = input;
	rig->stats = bt_etm_stats(etm);
	rig->worst_overrun = 0;
	pt_counts_init(&rig->counts);

	for (size_t done = 0; done < input->trace_size;) {
		long budget = new_budget(&manner);

		size = input->trace_size - done;
		if (manner.max_cut)
			size = min_t(size_t, size, 1 + pt_random(&manner.seed, manner.max_cut));
		done += bt_etm_decode(etm, input->trace + done, size, &budget);
		rig->worst_overrun = max(rig->worst_overrun, -budget);
		if (manner.upset_odds && !pt_random(&manner.seed, manner.upset_odds))
			work(rig, etm, &manner, bt_etm_flush);
	}
	while (!work(rig, etm, &manner, bt_etm_end))
		;
	while (!work(rig, etm, &manner, bt_etm_flush))
		;
}

bool etm_rigs_agree(const struct etm_rig *a, const struct etm_rig *b)
{
	if (memcmp(a->stats->loss, b->stats->loss, sizeof(a->stats->loss)) ||
	    a->counts.full != b->counts.full)
		return false;
	return a->counts.full || (!pt_counts_excess(&a->counts, &b->counts) &&
				  !pt_counts_excess(&b->counts, &a->counts));
}

u64 etm_rig_losses(const struct etm_rig *rig)
{
	u64 sum = 0;

	for (unsigned int i = 0; i < BT_NR_LOSSES; i++)
		sum += rig->stats->loss[i];
	return sum;
}

u64 etm_rig_instructions(const struct etm_rig *rig)
{
	const struct bt_tally *tally = &rig->counts.tally;
	u64 sum = 0;

	for (const struct bt_record *r = tally->records; r < tally->records + tally->nr; r++)
		sum += r->kind >= BT_RUN ? hweight64(r->to) * r->count : 0;
	return sum;
}

void etm_rig_edges(const struct etm_rig *rig, struct pt_counts *edges)
{
	const struct bt_tally *tally = &rig->counts.tally;

	pt_counts_init(edges);
	for (const struct bt_record *r = tally->records; r < tally->records + tally->nr; r++)
		if (r->kind <= BT_LAST_EDGE)
			pt_counts_add(edges, BT_JUMP, r->from, r->to, r->count);
}

u64 etm_hex(const char **text)
{
	static const char digits[] = "0123456789abcdef";
	u64 value = 0;

	while (**text && strchr(digits, **text))
		value = value << 4 | (strchr(digits, *(*text)++) - digits);
	return value;
}

void etm_put_address(u8 *to, u64 address)
{
	put_unaligned_le64(address, to);
	to[0] = address >> (address & 1 ? 1 : 2) & 0x7f;
	if (!(address & 1))
		to[1] = address >> 9 & 0x7f;
}

static u8 *put(u8 *at, const char *bytes, size_t size)
{
	return (u8 *)memcpy(at, bytes, size) + size;
}

static u8 *put_address(u8 *at, u8 header, const char **script)
{
	u64 address = etm_hex(script);

	*at = header + (address & 1);
	etm_put_address(at + 1, address);
	return at + 9;
}

size_t etm_assemble(u8 *trace, const char *script)
{
	u8 *at = trace;

	while (*script) {
		char word = *script++;

		switch (word) {
		case ' ':
			break;
		case 'A':
		case 'S':
			at = put(at, "\0\0\0\0\0\0\0\0\0\0\0\x80\x01\0", word == 'S' ? 14 : 12);
			break;
		case 'W':
		case 'X':
			at = put(at, word == 'W' ? "\x81\x10" : "\x81\0", 2);
			break;
		case 'E':
		case 'N':
			*at++ = word == 'E' ? 0xf7 : 0xf6;
			break;
		case '!':
			at = put(at, "\x06\x1d", 2);
			fallthrough;
		case '@':
			at = put_address(at, 0x9d, &script);
			break;
		case '<':
			at = put_address(at, 0xb8, &script);
			break;
		default:
			script--;
			*at++ = etm_hex(&script);
		}
	}
	return at - trace;
}
