// SPDX-License-Identifier: GPL-2.0
/* Packets for instructions that are not branches: PTWRITE, and the power events of HLT. */
#include "unit.h"
#include "exec/helper-proto.h"

#define OP_PTW		0x12
#define OP_PWRE		0x22
#define OP_EXSTOP	0x62
#define OP_PWRX		0xa2
#define OP_MWAIT	0xc2

#define PTW_8_BYTES	BIT(5)
#define FUP_FOLLOWS	BIT(7)
/* In the encoding of MWAIT's hints. */
#define STATE_C1	0
#define WOKEN_BY_INTERRUPT	BIT(8)

void helper_bt_ptwrite(CPUX86State *env, target_ulong value, u32 size, u32 offset)
{
	struct bt_cpu *cpu = env->bt_cpu;
	const struct bt_flow *flow = &cpu->flow;
	bool fup = cpu->rtit.ctl & CTL_FUP_ON_PTW;
	u8 opcode = OP_PTW | (size == 8 ? PTW_8_BYTES : 0) | (fup ? FUP_FOLLOWS : 0);

	if (!flow->tracing || !(cpu->rtit.ctl & CTL_PTW_EN) || !flow->context_en ||
	    !flow->filter_en || flow->trace_stop)
		return;
	cpu->timing.fresh = false;
	bt_packet_prepare_timed(cpu);
	bt_packet_extended(cpu, opcode, value, size);
	if (fup)
		bt_packet_ip(cpu, BT_FUP, flow->block_ip + offset);
}

void helper_bt_halt(CPUX86State *env, u32 offset)
{
	struct bt_cpu *cpu = env->bt_cpu;
	const struct bt_flow *flow = &cpu->flow;

	if (!flow->tracing)
		return;
	cpu->timing.fresh = false;
	bt_packet_prepare(cpu);
	if (!(cpu->rtit.ctl & CTL_PWR_EVT_EN))
		return;

	bt_timing_cyc(cpu);
	if (flow->context_en && bt_one_in(cpu, bt_switches.mwait))
		bt_packet_extended(cpu, OP_MWAIT, STATE_C1, 8);
	bt_packet_extended(cpu, OP_PWRE, STATE_C1 << 12, 2);
	bt_packet_extended(cpu, OP_EXSTOP | (flow->context_en ? FUP_FOLLOWS : 0), 0, 0);
	if (flow->context_en)
		bt_packet_ip(cpu, BT_FUP, flow->block_ip + offset);
}

void bt_event_wake(struct bt_cpu *cpu)
{
	bt_timing_wake(cpu);
	if (cpu->rtit.ctl & CTL_PWR_EVT_EN)
		bt_packet_extended(cpu, OP_PWRX, WOKEN_BY_INTERRUPT | STATE_C1 << 4 | STATE_C1, 5);
}
