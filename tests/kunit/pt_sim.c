// SPDX-License-Identifier: GPL-2.0
/* This follows the SDM by itself: it uses neither the length decoder nor the packet parser. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "pt_sim.h"

#define CPU_STACK	64
#define MAX_NESTING	4
#define MAX_DEFERRED	8
/* More than one instruction can add to the trace. */
#define TRACE_MARGIN	512

enum {
	NOP, LONG_NOP, JCC, JMP, CALL, CALL_NEXT, JMP_MEM, CALL_MEM, RETURN, IRET, SYSRET, INT3,
	JMP_REG, LFENCE, SET_RETURN
};

static const struct {
	u8 size;
	u8 bytes[9];
} encodings[] = {
	[NOP] = { 1, { 0x90 } },
	[LONG_NOP] = { 9, { 0x66, 0x0f, 0x1f, 0x84 } },
	[JCC] = { 6, { 0x0f, 0x85 } },
	[JMP] = { 5, { 0xe9 } },
	[CALL] = { 5, { 0xe8 } },
	[CALL_NEXT] = { 5, { 0xe8 } },
	[JMP_MEM] = { 2, { 0xff, 0x20 } },
	[CALL_MEM] = { 2, { 0xff, 0x10 } },
	[RETURN] = { 1, { 0xc3 } },
	[IRET] = { 2, { 0x48, 0xcf } },
	[SYSRET] = { 3, { 0x48, 0x0f, 0x07 } },
	[INT3] = { 1, { 0xcc } },
	[JMP_REG] = { 2, { 0xff, 0xe0 } },
	[LFENCE] = { 3, { 0x0f, 0xae, 0xe8 } },
	[SET_RETURN] = { 4, { 0x48, 0x89, 0x04, 0x24 } },
};

/* The program starts with these, whose targets are absolute. */
static const struct pt_sim_insn thunks[] = {
	{ .type = JMP_REG },
	{ .type = LFENCE }, { .type = JMP_REG },
	{ .type = CALL, .target = 5 }, { .type = INT3 }, { .type = SET_RETURN },
	{ .type = RETURN },
	/* With call-depth accounting, and the return thunk that goes with it. */
	{ .type = LONG_NOP }, { .type = CALL, .target = 10 }, { .type = INT3 },
	{ .type = SET_RETURN }, { .type = JMP, .target = 12 },
	{ .type = JCC, .target = 14, .bias = 4 }, { .type = RETURN },
	{ .type = CALL, .target = 16 }, { .type = INT3 }, { .type = NOP }, { .type = RETURN },
};

static const u8 thunk_starts[] = { 0, 1, 3, 7 };

#define FIRST_PLAIN	ARRAY_SIZE(thunks)
#define SWITCH_INSN	(FIRST_PLAIN + 5)

struct position {
	unsigned int at;
	bool by_jump;
	u64 site;		/* that entered the thunk at @at */
};

struct cpu {
	struct pt_sim *sim;
	u64 seed;
	unsigned int nr_insns;
	struct position now, frames[MAX_NESTING];
	unsigned int nr_frames;
	u16 calls[CPU_STACK];	/* the program's stack, as a ring */
	unsigned int top, nr_compressible;

	bool compresses, defers, long_tnts;
	unsigned int noise_odds, interrupt_odds, psb_period;
	unsigned int muted;	/* instructions until an overflow ends */
	size_t size, last_psb;
	u64 last_ip, tnt;
	u64 deferred[MAX_DEFERRED];
	unsigned int nr_deferred;
};

static bool chance(struct cpu *cpu, unsigned int odds)
{
	return odds && !pt_random(&cpu->seed, odds);
}

static unsigned int any_plain(struct cpu *cpu)
{
	return FIRST_PLAIN + pt_random(&cpu->seed, cpu->nr_insns - FIRST_PLAIN);
}

static u64 address(const struct cpu *cpu, unsigned int at)
{
	return cpu->sim->input.base + cpu->sim->insns[at].offset;
}

static struct pt_sim_insn make_insn(struct cpu *cpu, unsigned int at)
{
	static const u8 types[] = { NOP, NOP, NOP, LONG_NOP, LONG_NOP, LONG_NOP, JCC, JCC, JCC, JCC,
				    JCC, JMP, CALL, CALL, CALL, RETURN, RETURN, RETURN, CALL_MEM,
				    JMP_MEM, IRET };
	static const u8 rare[] = { CALL_NEXT, SYSRET, INT3 };
	struct pt_sim_insn insn = {
		.type = chance(cpu, 30) ? rare[pt_random(&cpu->seed, ARRAY_SIZE(rare))] :
					  types[pt_random(&cpu->seed, ARRAY_SIZE(types))],
		.target = any_plain(cpu),
		.bias = chance(cpu, 3) ? 8 : 15,
	};

	if (at + 2 >= cpu->nr_insns)
		insn.type = RETURN;
	else if (at == SWITCH_INSN)
		insn.type = NOP;
	else if (at >= 100 && at < 112)
		insn.type = LONG_NOP;	/* longer than a run */

	if (insn.type == CALL_NEXT)
		insn.target = at + 1;
	else if (insn.type == JMP || insn.type == CALL)	/* forwards, or it could loop unseen */
		insn.target = at + 2 + pt_random(&cpu->seed, cpu->nr_insns - at - 2);
	if (insn.type >= JCC && insn.type <= CALL && chance(cpu, 5))
		insn.target = thunk_starts[pt_random(&cpu->seed, ARRAY_SIZE(thunk_starts))];
	return insn;
}

static void make_program(struct cpu *cpu)
{
	struct pt_sim *sim = cpu->sim;
	size_t size = 0;

	for (unsigned int at = 0; at < cpu->nr_insns; at++) {
		struct pt_sim_insn *insn = &sim->insns[at];

		*insn = at < FIRST_PLAIN ? thunks[at] : make_insn(cpu, at);
		insn->offset = size;
		insn->size = encodings[insn->type].size;
		memcpy(sim->code + size, encodings[insn->type].bytes, insn->size);
		size += insn->size;
	}
	for (const struct pt_sim_insn *in = sim->insns; in < sim->insns + cpu->nr_insns; in++) {
		size_t end = in->offset + in->size, to = sim->insns[in->target].offset;

		if (in->type >= JCC && in->type <= CALL_NEXT)
			put_unaligned_le32(to - end, sim->code + end - 4);
	}
	sim->input.code_size = size;
}

static void put(struct cpu *cpu, u64 bytes, unsigned int size)
{
	if (cpu->muted)
		return;
	put_unaligned_le64(bytes, cpu->sim->trace + cpu->size);
	cpu->size += size;
}

static void put_noise(struct cpu *cpu)
{
	static const struct {
		u64 bytes;
		u8 size;
	} noise[] = {
		{ 0, 1 }, { 0, 3 }, { 0, 8 },		/* PAD */
		{ 0x0259, 2 },				/* MTC */
		{ 0x53, 1 }, { 0x0c27, 2 }, { 0x020337, 3 },	/* CYC */
		{ 0x8202820211223319, 8 },		/* TSC */
		{ 0x00200302, 4 },			/* CBR */
		{ 0x0000001234564302, 8 },		/* PIP */
	};

	while (chance(cpu, cpu->noise_odds)) {
		unsigned int i = pt_random(&cpu->seed, ARRAY_SIZE(noise));

		put(cpu, noise[i].bytes, noise[i].size);
	}
}

static void put_ip(struct cpu *cpu, u8 opcode, u64 ip)
{
	static const u8 sizes[] = { 0, 2, 4, 6, 6, 0, 8 };
	u64 change = ip ^ cpu->last_ip;
	unsigned int form = change >> 32 ? 3 : change >> 16 ? 2 : 1;

	if (chance(cpu, 8))
		form = change >> 48 || chance(cpu, 2) ? 6 : 4;
	put_noise(cpu);
	put(cpu, opcode | form << 5, 1);
	put(cpu, ip, sizes[form]);
	cpu->last_ip = ip;
}

static void flush_branches(struct cpu *cpu)
{
	if (cpu->tnt > 1)
		put_noise(cpu);
	if (cpu->tnt >= BIT(7))
		put(cpu, cpu->tnt << 16 | 0xa302, 8);
	else if (cpu->tnt > 1)
		put(cpu, cpu->tnt << 1, 1);
	cpu->tnt = 1;
	for (unsigned int i = 0; i < cpu->nr_deferred; i++)
		put_ip(cpu, 0x0d, cpu->deferred[i]);
	cpu->nr_deferred = 0;
}

static void put_bit(struct cpu *cpu, bool taken)
{
	cpu->tnt = cpu->tnt << 1 | taken;
	if (cpu->tnt >= BIT_ULL(cpu->long_tnts ? 47 : 6))
		flush_branches(cpu);
}

static void put_tip(struct cpu *cpu, unsigned int to, bool may_defer)
{
	cpu->deferred[cpu->nr_deferred++] = address(cpu, to);
	if (!may_defer || !cpu->defers || cpu->tnt == 1 || cpu->nr_deferred == MAX_DEFERRED)
		flush_branches(cpu);
}

static void put_fup(struct cpu *cpu)
{
	flush_branches(cpu);
	put_ip(cpu, 0x1d, address(cpu, cpu->now.at));
}

static void put_psb(struct cpu *cpu, bool enabled)
{
	flush_branches(cpu);
	put(cpu, 0x8202820282028202, 8);
	put(cpu, 0x8202820282028202, 8);
	cpu->last_psb = cpu->size;
	cpu->last_ip = 0;
	cpu->nr_compressible = 0;
	if (enabled) {
		put(cpu, 0x0199, 2);
		put_fup(cpu);
	}
	put(cpu, 0x2302, 2);
}

static void enter(struct cpu *cpu, unsigned int at)
{
	cpu->now = (struct position){ .at = at };
	pt_counts_add(&cpu->sim->truth, BT_ENTRY, 0, address(cpu, at), 1);
}

static void disable(struct cpu *cpu)
{
	flush_branches(cpu);
	put(cpu, 0x01, 1);
	cpu->nr_compressible = 0;
}

static void enable(struct cpu *cpu, unsigned int at)
{
	if (chance(cpu, 20))
		put_psb(cpu, false);
	if (chance(cpu, 2))
		put(cpu, 0x0199, 2);
	put_ip(cpu, 0x11, address(cpu, at));
	enter(cpu, at);
}

static void interrupt(struct cpu *cpu, bool returns)
{
	put_fup(cpu);
	if (returns)
		cpu->frames[cpu->nr_frames++] = cpu->now;
	enter(cpu, any_plain(cpu));
	put_tip(cpu, cpu->now.at, false);
}

static void take_edge(struct cpu *cpu, u8 kind, unsigned int to)
{
	struct position *now = &cpu->now;
	struct pt_sim *sim = cpu->sim;
	u64 from = address(cpu, now->at);

	if (now->at < FIRST_PLAIN) {
		if (to >= FIRST_PLAIN)
			pt_counts_add(&cpu->sim->truth,
				      now->by_jump ? BT_THUNK_JUMP : BT_THUNK_CALL,
				      now->site, address(cpu, to), 1);
		kind |= BT_IN_THUNK;
	} else if (to < FIRST_PLAIN && kind != BT_FAR_RETURN) {
		now->site = from;
		now->by_jump = kind != BT_CALL;
		kind |= BT_INTO_THUNK;
	}
	pt_counts_add(&sim->truth, kind, from, address(cpu, to), 1);
	if (sim->path_size < PT_SIM_PATH) {
		sim->path[sim->path_size].from = sim->insns[now->at].offset;
		sim->path[sim->path_size++].to = sim->insns[to].offset;
	}
	now->at = to;
}

static void call(struct cpu *cpu, unsigned int to)
{
	cpu->calls[++cpu->top % CPU_STACK] = cpu->now.at + 1;
	cpu->nr_compressible = min_t(unsigned int, cpu->nr_compressible + 1, CPU_STACK);
	take_edge(cpu, BT_CALL, to);
}

/* Goes to @to if that is not 0, else back to the caller. */
static void ret(struct cpu *cpu, unsigned int to)
{
	unsigned int caller = cpu->calls[cpu->top-- % CPU_STACK];

	if (!to)
		to = caller >= FIRST_PLAIN ? caller : any_plain(cpu);
	if (cpu->compresses && cpu->nr_compressible && to == caller)
		put_bit(cpu, true);
	else
		put_tip(cpu, to, false);
	cpu->nr_compressible -= !!cpu->nr_compressible;
	take_edge(cpu, BT_RETURN, to);
}

static void far_return(struct cpu *cpu)
{
	struct position back = { .at = any_plain(cpu) };

	if (cpu->nr_frames)
		back = cpu->frames[--cpu->nr_frames];
	put_tip(cpu, back.at, false);
	take_edge(cpu, BT_FAR_RETURN, back.at);
	cpu->now = back;
}

static void execute(struct cpu *cpu)
{
	unsigned int at = cpu->now.at;
	const struct pt_sim_insn *insn = &cpu->sim->insns[at];
	bool usual = pt_random(&cpu->seed, 16) < insn->bias;
	unsigned int somewhere = usual ? insn->target : any_plain(cpu);

	if (insn->type == INT3) {
		interrupt(cpu, false);
		return;
	}
	cpu->sim->completed[insn->offset + insn->size - 1]++;
	for (unsigned int i = 0; at == SWITCH_INSN && i < cpu->nr_frames; i++)
		cpu->frames[i] = (struct position){ .at = cpu->frames[i].at };

	switch (insn->type) {
	case JCC:
		put_bit(cpu, usual);
		take_edge(cpu, usual ? BT_TAKEN : BT_NOT_TAKEN, usual ? insn->target : at + 1);
		break;
	case JMP:
	case CALL_NEXT:
		take_edge(cpu, insn->type == JMP ? BT_JUMP : BT_CALL, insn->target);
		break;
	case CALL:
		call(cpu, insn->target);
		break;
	case JMP_MEM:
	case JMP_REG:
		put_tip(cpu, somewhere, true);
		take_edge(cpu, BT_JUMP, somewhere);
		break;
	case CALL_MEM:
		put_tip(cpu, somewhere, true);
		call(cpu, somewhere);
		break;
	case RETURN:
		ret(cpu, at < FIRST_PLAIN || chance(cpu, 30) ? somewhere : 0);
		break;
	case IRET:
		far_return(cpu);
		break;
	case SYSRET:
		disable(cpu);
		enable(cpu, somewhere);
		break;
	default:
		cpu->now.at++;
	}
}

/* What can happen between two instructions. */
static void disturb(struct cpu *cpu, bool overflows)
{
	if (cpu->muted == 1) {
		flush_branches(cpu);
		cpu->muted = 0;
		cpu->nr_compressible = 0;
		cpu->last_ip = 0;
		put(cpu, 0xf302, 2);
		put_fup(cpu);
		cpu->sim->nr_overflows++;
	} else if (cpu->muted) {
		cpu->muted--;
	} else if (overflows && chance(cpu, 300)) {
		cpu->muted = 1 + pt_random(&cpu->seed, 20);
	}
	if (cpu->size - cpu->last_psb > cpu->psb_period)
		put_psb(cpu, true);
	if (cpu->nr_frames < MAX_NESTING && chance(cpu, cpu->interrupt_odds))
		interrupt(cpu, true);
	if (cpu->now.at >= FIRST_PLAIN && chance(cpu, cpu->interrupt_odds * 2)) {
		put_fup(cpu);
		disable(cpu);
		enable(cpu, cpu->now.at);
	}
}

void pt_simulate(struct pt_sim *sim, u64 seed, unsigned int nr_steps, bool overflows)
{
	static const u64 bases[] = { 0xffffffff8100fe00, 0x7ffefffffe00, 0x401000 };
	struct cpu cpu = { .sim = sim, .seed = seed, .tnt = 1 };

	cpu.nr_insns = chance(&cpu, 2) ? PT_SIM_INSNS : FIRST_PLAIN + 30;
	cpu.compresses = chance(&cpu, 2);
	cpu.defers = chance(&cpu, 3);
	cpu.long_tnts = chance(&cpu, 5);
	cpu.noise_odds = chance(&cpu, 2) ? 0 : 4;
	cpu.interrupt_odds = chance(&cpu, 2) ? 20 : 400;
	cpu.psb_period = chance(&cpu, 2) ? 200 : PT_SIM_TRACE;

	sim->input = (struct pt_input){
		.base = bases[pt_random(&cpu.seed, ARRAY_SIZE(bases))],
		.code = sim->code,
		.trace = sim->trace,
		.config.no_ret_compression = !cpu.compresses && chance(&cpu, 2),
	};
	sim->nr_overflows = 0;
	sim->path_size = 0;
	memset(sim->completed, 0, sizeof(sim->completed));
	pt_counts_init(&sim->truth);
	make_program(&cpu);
	sim->input.switch_ip = address(&cpu, SWITCH_INSN);

	put_psb(&cpu, false);
	enable(&cpu, FIRST_PLAIN);
	while ((nr_steps || cpu.muted) && cpu.size < PT_SIM_TRACE - TRACE_MARGIN) {
		nr_steps -= !!nr_steps;
		execute(&cpu);
		disturb(&cpu, overflows);
	}
	put_fup(&cpu);
	disable(&cpu);
	sim->input.trace_size = cpu.size;
}
