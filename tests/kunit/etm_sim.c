// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "etm_sim.h"

/* The code crosses a multiple of 4 GiB, so that every form of address occurs. */
#define BASE		(0xffff800100000000 - 2 * ETM_SIM_INSNS)
#define MAX_STEP_BYTES	256

enum kind { NOP, COND, JUMP, CALL, JUMP_REG, CALL_REG, RETURN, ISB, NR_KINDS };

static bool chance(struct etm_sim *sim, u32 odds)
{
	return !pt_random(&sim->seed, odds);
}

static u64 any_address(struct etm_sim *sim)
{
	return BASE + 4 * pt_random(&sim->seed, ETM_SIM_INSNS);
}

static void make_program(struct etm_sim *sim)
{
	static const u8 kinds[] = { NOP, NOP, NOP, NOP, NOP, NOP, COND, COND, COND, COND, JUMP,
				    CALL, CALL, JUMP_REG, CALL_REG, RETURN, RETURN, RETURN, ISB };
	static const u32 words[NR_KINDS] = { 0xd503201f, 0x54000001, 0x14000000, 0x94000000,
					     0xd61f0020, 0xd63f0020, 0xd65f03c0, 0xd5033fdf };
	u32 span = chance(sim, 2) ? ETM_SIM_INSNS : 64, nops = 0;

	for (u32 i = 0; i < ETM_SIM_INSNS; i++) {
		struct etm_sim_insn *insn = &sim->insns[i];
		u32 distance, word;

		nops = nops ? nops - 1 : chance(sim, 100) * 40;
		insn->kind = nops ? NOP : kinds[pt_random(&sim->seed, ARRAY_SIZE(kinds))];
		insn->kind = i == ETM_SIM_INSNS - 1 ? JUMP : insn->kind;
		insn->target = pt_random(&sim->seed, span);
		distance = insn->target - i;
		word = words[insn->kind];
		if (insn->kind == COND)
			word |= (distance & GENMASK(18, 0)) << 5;
		else if (insn->kind == JUMP || insn->kind == CALL)
			word |= distance & GENMASK(25, 0);
		put_unaligned_le32(word, sim->code + 4 * i);
	}
}

static void put(struct etm_sim *sim, u8 byte)
{
	sim->trace[sim->input.trace_size++] = byte;
}

static void deepen(struct etm_sim *sim, u32 nr)
{
	sim->depth = min(sim->depth + nr, sim->input.regs.idr8);
}

/* Returns how many of the @nr atoms the packet holds. */
static u32 put_atoms(struct etm_sim *sim, const char *atoms, u32 nr)
{
	static const struct {
		const char *atoms;
		u8 header;
	} patterns[] = {
		{ "NEEEE", 0xf5 }, { "NNNNN", 0xd5 }, { "NENEN", 0xd6 }, { "ENENE", 0xd7 },
		{ "NEEE", 0xdc }, { "NNNN", 0xdd }, { "NENE", 0xde }, { "ENEN", 0xdf },
	};
	static const u8 headers[] = { 0, 0xf6, 0xd8, 0xf8 };
	u32 run = 0, bits = 0;

	while (run < min(nr - 1, 23U) && atoms[run] == 'E')
		run++;
	if (run >= 3) {
		put(sim, (atoms[run] == 'E' ? 0xc0 : 0xe0) + run - 3);
		return run + 1;
	}
	for (u32 i = 0; i < ARRAY_SIZE(patterns); i++) {
		u32 length = strlen(patterns[i].atoms);

		if (length <= nr && !memcmp(atoms, patterns[i].atoms, length)) {
			put(sim, patterns[i].header);
			return length;
		}
	}
	nr = min(nr, 3U);
	for (u32 i = 0; i < nr; i++)
		bits |= (atoms[i] == 'E') << i;
	put(sim, headers[nr] | bits);
	return nr;
}

static void send_atoms(struct etm_sim *sim)
{
	for (u32 done = 0; done < sim->nr_atoms;)
		done += put_atoms(sim, sim->atoms + done, sim->nr_atoms - done);
	deepen(sim, sim->nr_atoms);
	sim->nr_atoms = 0;
}

static void add_atom(struct etm_sim *sim, bool taken)
{
	if (sim->nr_atoms == sizeof(sim->atoms))
		send_atoms(sim);
	sim->atoms[sim->nr_atoms++] = taken ? 'E' : 'N';
}

static void send(struct etm_sim *sim, u8 header)
{
	send_atoms(sim);
	put(sim, header);
}

static void send_address(struct etm_sim *sim, u64 address, bool is_source)
{
	u64 *history = sim->history, changed = address ^ history[0];
	u8 header, payload[8];
	u32 place = 0, size;

	while (place < 3 && history[place] != address)
		place++;
	etm_put_address(payload, address);
	if (place < 3) {
		header = (is_source ? 0xb0 : 0x90) + place;
		size = 0;
	} else if (!(changed >> 17)) {
		header = is_source ? 0xb4 : 0x95;
		size = changed >> 9 ? 2 : 1;
		payload[0] |= (size - 1) << 7;
		payload[1] = address >> 9;
	} else {
		size = changed >> 32 ? 8 : 4;
		header = is_source ? (size == 8 ? 0xb8 : 0xb6) : (size == 8 ? 0x9d : 0x9a);
	}
	send(sim, header);
	for (u32 i = 0; i < size; i++)
		put(sim, payload[i]);
	history[2] = history[1];
	history[1] = history[0];
	history[0] = address;
}

static void send_sync(struct etm_sim *sim, u64 ip)
{
	send_atoms(sim);
	sim->input.trace_size += etm_assemble(sim->trace + sim->input.trace_size, "A 01 04");
	put(sim, sim->depth);
	memset(sim->history, 0, sizeof(sim->history));
	sim->nr_returns = 0;
	put(sim, 0x81);
	put(sim, 0x31);
	send_address(sim, ip, false);
}

static void send_commit(struct etm_sim *sim, bool all)
{
	u32 nr;

	send_atoms(sim);
	nr = all ? sim->depth : pt_random(&sim->seed, sim->depth + 1);
	if (!nr)
		return;
	sim->depth -= nr;
	if (nr <= 4 && chance(sim, 2)) {
		put(sim, 0x10 | (nr - 1) << 2);
	} else {
		put(sim, 0x2d);
		put(sim, nr);
	}
}

/* Sends @nr atoms of a wrong path, with addresses, and cancels them. */
static void go_astray(struct etm_sim *sim, u32 nr, bool mispredicted)
{
	for (u32 i = 0; i < nr; i++) {
		add_atom(sim, chance(sim, 2));
		if (chance(sim, 3))
			send_address(sim, any_address(sim), false);
	}
	if (mispredicted && nr <= 5 && chance(sim, 2)) {
		send(sim, !nr ? 0x30 : nr == 1 ? 0x34 : 0x38 | (nr - 2) << 1);
	} else {
		send(sim, 0x2e | mispredicted);
		put(sim, nr);
	}
	sim->depth -= nr;
}

/* A P0 element shows that the flow went on from the latest edge. */
static void prove(struct etm_sim *sim)
{
	if (sim->edge_from)
		pt_counts_add(&sim->edges, BT_JUMP, sim->edge_from, sim->edge_to, 1);
	sim->edge_from = 0;
	sim->nr_instructions += sim->nr_unproven;
	sim->nr_unproven = 0;
}

/* Returns the handler's address. */
static u64 interrupt(struct etm_sim *sim, u64 ip, bool tells_target)
{
	u64 handler = any_address(sim);

	prove(sim);
	send(sim, 0x06);
	put(sim, 0x0e << 1 | (tells_target ? 0x40 : 0x01));
	send_address(sim, ip, false);
	deepen(sim, 1);
	send_address(sim, handler, false);
	return handler;
}

static void trace_outcome(struct etm_sim *sim, u64 ip, bool taken)
{
	u32 max_depth = sim->input.regs.idr8;

	if (taken && sim->input.regs.devarch && chance(sim, 10)) {
		while (sim->nr_atoms && sim->atoms[sim->nr_atoms - 1] == 'N')
			sim->nr_atoms--;
		send_address(sim, ip, true);
		deepen(sim, 1);
	} else if (max_depth && chance(sim, 10)) {
		add_atom(sim, !taken);
		if (chance(sim, 2))
			send_address(sim, any_address(sim), false);
		go_astray(sim, pt_random(&sim->seed, max_depth), true);
	} else {
		add_atom(sim, taken);
	}
}

/* Returns where execution goes on. */
static u64 trace_target(struct etm_sim *sim, u64 target)
{
	if (sim->nr_returns && sim->returns[sim->nr_returns - 1] == target) {
		sim->nr_returns--;
		return target;
	}
	if (chance(sim, 50))
		return interrupt(sim, target, true);
	send_address(sim, target, false);
	return target;
}

static void push(struct etm_sim *sim, u64 address)
{
	sim->calls[sim->nr_calls++ % ARRAY_SIZE(sim->calls)] = address;
	if (!(sim->input.regs.configr & ETM_RS))
		return;
	if (sim->nr_returns == ETM_SIM_STACK)
		memmove(sim->returns, sim->returns + 1, --sim->nr_returns * sizeof(*sim->returns));
	sim->returns[sim->nr_returns++] = address;
}

static void send_extras(struct etm_sim *sim, u64 ip)
{
	u32 max_depth = sim->input.regs.idr8;

	if (chance(sim, 300))
		send_sync(sim, ip);
	if (chance(sim, 50)) {
		send(sim, 0x02);
		put(sim, 0x00);
	}
	if (max_depth && chance(sim, 5))
		send_commit(sim, false);
	if (max_depth && chance(sim, 20))
		go_astray(sim, 1 + pt_random(&sim->seed, max_depth), false);
}

/* Runs the instruction at @ip, and returns the address of the next. */
static u64 step(struct etm_sim *sim, u64 ip)
{
	const struct etm_sim_insn *insn = &sim->insns[(ip - BASE) / 4];
	bool taken = insn->kind != COND || chance(sim, 2 + ip / 4 % 8 * 4);
	u64 next = taken && insn->kind != ISB ? BASE + 4 * insn->target : ip + 4;

	if (chance(sim, 400))
		return interrupt(sim, ip, false);
	sim->nr_unproven++;
	if (insn->kind == NOP)
		return ip + 4;
	prove(sim);
	if (insn->kind == RETURN)
		next = sim->calls[--sim->nr_calls % ARRAY_SIZE(sim->calls)] ?: next;
	else if (insn->kind == JUMP_REG && chance(sim, 4))
		next = any_address(sim);
	sim->edge_from = insn->kind == ISB ? 0 : ip;
	sim->edge_to = next;

	trace_outcome(sim, ip, taken);
	if (insn->kind == CALL || insn->kind == CALL_REG)
		push(sim, ip + 4);
	if (insn->kind == JUMP_REG || insn->kind == CALL_REG || insn->kind == RETURN)
		next = trace_target(sim, next);
	send_extras(sim, next);
	return next;
}

void etm_simulate(struct etm_sim *sim, u64 seed, unsigned int nr_steps)
{
	static const struct bt_etm_regs units[] = { { ETM_V4(2) }, { ETM_ETE(0) } };
	u64 ip = BASE;

	memset(sim, 0, offsetof(struct etm_sim, trace));
	memset(&sim->seed, 0, sizeof(*sim) - offsetof(struct etm_sim, seed));
	sim->seed = seed;
	pt_counts_init(&sim->edges);
	sim->input = (struct etm_input){
		.regs = units[seed & 1], .base = BASE, .code = sim->code,
		.code_size = sizeof(sim->code), .trace = sim->trace,
	};
	sim->input.regs.configr = seed & 2 ? ETM_RS : 0;
	sim->input.regs.idr0 = ETM_IDR0 & ~ETM_COMMOPT;
	sim->input.regs.idr2 = ETM_IDR2;
	sim->input.regs.idr8 = seed & 4 ? 1 + pt_random(&sim->seed, 30) : 0;
	make_program(sim);

	send_sync(sim, ip);
	while (nr_steps-- && sim->input.trace_size < ETM_SIM_TRACE - 4 * MAX_STEP_BYTES)
		ip = step(sim, ip);
	send_commit(sim, true);
}
