// SPDX-License-Identifier: GPL-2.0
/*
 * The counting rule on libipt's instruction decoder. A branch stays open until
 * the next instruction or event tells where it went, or that this is not known.
 */
#include <linux/bitops.h>

#include "ipt.h"
#include "lib/counts.h"
#include "lib/program.h"
#include "lib/progress.h"

/*
 * With wrong code, or a return stack that differs from the CPU's, libipt can walk
 * a loop that uses no trace. It has stalled if it stays at one offset for this
 * many steps, and after so many stalls the rest of the trace is given up.
 */
#define STALL_STEPS	BIT(20)
#define MAX_STALLS	16
#define STALLED		(-1000)		/* no status of libipt's */

struct walk {
	struct pt_insn_decoder *decoder;
	const struct bt_ipt_code *code;
	struct bt_tally *counts;
	struct bt_outcome *outcome;
	struct pt_insn insn;		/* the latest */
	bool open;			/* @insn is a branch that awaits its target */
	u64 ip;				/* of the latest attempt at an instruction */
	u64 steps;
	u64 watched_offset;
};

static int read_code(u8 *buffer, size_t size, const struct pt_asid *asid, uint64_t ip,
		     void *context)
{
	const struct bt_ipt_code *code = context;

	return (int)code->read(code->ctx, ip, buffer, size) ?: -pte_nomap;
}

static u64 offset_of(const struct walk *walk)
{
	uint64_t offset = 0;

	pt_insn_get_offset(walk->decoder, &offset);
	return offset;
}

static void arrive(struct walk *walk, u64 to)
{
	struct bt_record edge = { .from = walk->insn.ip, .to = to, .count = 1, .kind = BT_JUMP };

	if (walk->open)
		bt_counts_add(walk->counts, &edge);
	walk->open = false;
}

/* The trace withholds the target, but a direct JMP or CALL names its own. */
static void arrive_unseen(struct walk *walk)
{
	const struct pt_insn *insn = &walk->insn;
	unsigned int opcode = 0, i;
	u64 distance = 0;

	if (insn->iclass != ptic_jump && insn->iclass != ptic_call)
		return;
	/* Of the bytes of such a branch, the opcode is the first of e8, e9, eb and ff. */
	while (opcode < insn->size && (insn->raw[opcode] & 0xfc) != 0xe8 &&
	       insn->raw[opcode] != 0xff)
		opcode++;
	if (opcode + 1 >= insn->size || insn->raw[opcode] == 0xff)
		return;
	for (i = insn->size - 1; i > opcode; i--)
		distance = distance << 8 | insn->raw[i];
	distance = sign_extend64(distance, (insn->size - opcode - 1) * 8 - 1);
	arrive(walk, insn->ip + insn->size + distance);
}

static int take_event(struct walk *walk)
{
	struct pt_event event;
	int status = pt_insn_event(walk->decoder, &event, sizeof(event));

	if (status < 0)
		return status;
	switch (event.type) {
	case ptev_async_branch:
		arrive(walk, event.variant.async_branch.from);
		break;
	case ptev_async_disabled:
		arrive(walk, event.variant.async_disabled.at);
		break;
	case ptev_disabled:
		if (event.ip_suppressed)
			arrive_unseen(walk);
		else
			arrive(walk, event.variant.disabled.ip);
		break;
	case ptev_overflow:
		walk->outcome->loss[BT_LOSS_OVERFLOW]++;
		break;
	case ptev_stop:
		break;
	case ptev_mnt:
		if (walk->code->take_mnt)
			walk->code->take_mnt(walk->code->ctx, event.variant.mnt.payload);
		return status;
	default:
		/* Timing, paging and the like leave the flow alone. */
		return status;
	}
	walk->open = false;
	return status;
}

static int take_insn(struct walk *walk, bool trace_ended)
{
	struct pt_insn next = { .iclass = ptic_error };
	int status;

	if (trace_ended && !walk->open)
		return -pte_eos;
	status = pt_insn_next(walk->decoder, &next, sizeof(next));
	walk->ip = next.ip;
	/* The address is good even if the code there is missing, or never ran. */
	if (next.iclass != ptic_error || status == -pte_nomap || status == -pte_bad_insn ||
	    trace_ended)
		arrive(walk, next.ip);
	if (trace_ended)
		return -pte_eos;

	walk->insn = next;
	walk->open = next.iclass != ptic_error && next.iclass != ptic_other &&
		     next.iclass != ptic_ptwrite;
	return status;
}

static bool has_stalled(struct walk *walk)
{
	u64 before = walk->watched_offset;

	if (++walk->steps % STALL_STEPS)
		return false;
	walk->watched_offset = offset_of(walk);
	bt_progress_add(walk->watched_offset - before);
	return walk->watched_offset == before;
}

/* Decodes from the next sync point to an error or the end, and returns that status. */
static int follow(struct walk *walk)
{
	int status = pt_insn_sync_forward(walk->decoder);

	walk->open = false;
	walk->ip = 0;
	while (status >= 0) {
		if (has_stalled(walk))
			return STALLED;
		if (status & pts_event_pending)
			status = take_event(walk);
		else
			status = take_insn(walk, status & pts_eos);
	}
	return status;
}

static void note_error(struct walk *walk, int status, bool giving_up)
{
	const char *error = "libipt loops without using trace";

	if (giving_up)
		error = "gave up, as libipt keeps looping without using trace";
	else if (status != STALLED)
		error = pt_errstr(pt_errcode(status));
	bt_outcome_error(walk->outcome, status == -pte_nomap ? BT_LOSS_NO_CODE : BT_LOSS_BAD_TRACE,
			 error, offset_of(walk), walk->ip);
}

void bt_ipt_walk(const struct pt_config *config, const struct bt_ipt_code *code,
		 struct bt_tally *counts, struct bt_outcome *outcome)
{
	struct walk walk = { .code = code, .counts = counts, .outcome = outcome };
	uint64_t sync = UINT64_MAX;
	unsigned int stalls = 0;
	int status;

	walk.decoder = bt_need(pt_insn_alloc_decoder(config));
	pt_image_set_callback(pt_insn_get_image(walk.decoder), read_code, (void *)code);

	while (stalls < MAX_STALLS && (status = follow(&walk)) != -pte_eos) {
		uint64_t previous = sync;

		stalls += status == STALLED;
		note_error(&walk, status, stalls == MAX_STALLS);
		/* A sync point that libipt cannot get past is the end too. */
		if (pt_insn_get_sync_offset(walk.decoder, &sync) < 0 || sync == previous)
			break;
	}
	bt_progress_add(config->end - config->begin - walk.watched_offset);
	pt_insn_free_decoder(walk.decoder);
}

static size_t read_image(void *image, u64 ip, u8 *buf, size_t size)
{
	return bt_image_read(image, ip, buf, size);
}

void bt_ipt_count_edges(const struct bt_trace *trace, struct bt_tally *counts,
			struct bt_outcome *outcome)
{
	const struct bt_ipt_code code = { .read = read_image, .ctx = (void *)&trace->image };
	struct pt_config config;

	bt_ipt_configure(&config, trace);
	bt_progress_begin("decoding", config.end - config.begin);
	bt_ipt_walk(&config, &code, counts, outcome);
	bt_progress_end();
}
