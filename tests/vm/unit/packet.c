// SPDX-License-Identifier: GPL-2.0
/* Packet encodings, IP compression, and the TNT bits and TIPs that wait to be sent. */
#include "unit.h"

#define EXTENDED	0x02
#define OP_PSBEND	0x23
#define OP_PIP		0x43
#define OP_PSB		0x82
#define OP_TRACE_STOP	0x83
#define OP_LONG_TNT	0xa3
#define OP_OVF		0xf3
#define OP_MODE		0x99

#define SHORT_TNT_BITS	6
#define LONG_TNT_BITS	47
#define MAX_PADS	8
#define FIXED_PSB_PERIOD	(4 * KiB)

enum ip_bytes {
	IP_LOW_16 = 1,
	IP_LOW_32 = 2,
	IP_SIGNED_48 = 3,
	IP_LOW_48 = 4,
	IP_FULL = 6,
};

void bt_packet_bytes(struct bt_cpu *cpu, const u8 *bytes, u32 len)
{
	if (cpu->packet.overflow) {
		cpu->count.stats[BT_STAT_BYTES_DROPPED] += len;
		return;
	}
	if (bt_one_in(cpu, bt_switches.pad)) {
		for (u32 pads = 1 + bt_random(cpu, MAX_PADS); pads; pads--)
			bt_output_packet(cpu, (u8[]){ 0 }, 1);
	}
	cpu->packet.since_psb += len;
	bt_output_packet(cpu, bytes, len);
}

void bt_packet_plain(struct bt_cpu *cpu, u8 header, u64 payload, u32 payload_len)
{
	u8 bytes[9] = { header };

	stq_le_p(bytes + 1, payload);
	bt_packet_bytes(cpu, bytes, 1 + payload_len);
}

void bt_packet_extended(struct bt_cpu *cpu, u8 opcode, u64 payload, u32 payload_len)
{
	u8 bytes[10] = { EXTENDED, opcode };

	stq_le_p(bytes + 2, payload);
	bt_packet_bytes(cpu, bytes, 2 + payload_len);
}

static void send_ip(struct bt_cpu *cpu, enum bt_ip_packet type, u64 ip)
{
	static const u8 lengths[] = {
		[IP_LOW_16] = 2, [IP_LOW_32] = 4, [IP_SIGNED_48] = 6, [IP_LOW_48] = 6,
		[IP_FULL] = 8,
	};
	struct bt_packet *p = &cpu->packet;
	u64 changed = p->last_ip_known ? ip ^ p->last_ip : UINT64_MAX;
	enum ip_bytes form;

	if (!(changed >> 16))
		form = IP_LOW_16;
	else if (!(changed >> 32))
		form = IP_LOW_32;
	else if (ip == sextract64(ip, 0, 48))
		form = IP_SIGNED_48;
	else
		form = changed >> 48 ? IP_FULL : IP_LOW_48;
	p->last_ip = ip;
	p->last_ip_known = true;
	bt_packet_plain(cpu, form << 5 | type, ip, lengths[form]);
}

void bt_packet_reset(struct bt_cpu *cpu)
{
	struct bt_packet *p = &cpu->packet;

	p->tnt = 0;
	p->tnt_count = 0;
	p->deferred_count = 0;
	p->last_ip_known = false;
	p->mode = -1;
}

void bt_packet_flush(struct bt_cpu *cpu)
{
	struct bt_packet *p = &cpu->packet;
	u64 payload = BIT_ULL(p->tnt_count) | p->tnt;

	if (!p->tnt_count)
		return;
	if (p->tnt_long)
		bt_packet_extended(cpu, OP_LONG_TNT, payload, 6);
	else
		bt_packet_plain(cpu, payload << 1, 0, 0);
	for (u32 i = 0; i < p->deferred_count; i++)
		send_ip(cpu, BT_TIP, p->deferred[i]);
	p->tnt = 0;
	p->tnt_count = 0;
	p->deferred_count = 0;
}

void bt_packet_prepare(struct bt_cpu *cpu)
{
	bt_packet_flush(cpu);
	if (cpu->rtit.ctl & (CTL_MTC_EN | CTL_CYC_EN))
		bt_timing_advance(cpu);
}

void bt_packet_prepare_timed(struct bt_cpu *cpu)
{
	bt_packet_prepare(cpu);
	if (cpu->rtit.ctl & CTL_CYC_EN)
		bt_timing_cyc(cpu);
}

/* All CPUs count down together. */
static bool flip_is_due(u64 from)
{
	u64 left;

	if (bt_switches.flip_size && from - bt_switches.flip_from >= bt_switches.flip_size)
		return false;
	do {
		left = qatomic_read(&bt_switches.flip_tnt);
	} while (unlikely(left) && qatomic_cmpxchg(&bt_switches.flip_tnt, left, left - 1) != left);
	return left == 1;
}

void bt_packet_tnt(struct bt_cpu *cpu, u64 from, bool taken)
{
	struct bt_packet *p = &cpu->packet;

	/* A TNT packet's time is that of its first branch. */
	if (!p->tnt_count) {
		bt_packet_prepare_timed(cpu);
		p->tnt_long = bt_one_in(cpu, bt_switches.long_tnt);
	}
	p->tnt = p->tnt << 1 | (taken ^ flip_is_due(from));
	if (++p->tnt_count == (p->tnt_long ? LONG_TNT_BITS : SHORT_TNT_BITS) ||
	    bt_one_in(cpu, bt_switches.partial_tnt))
		bt_packet_flush(cpu);
}

void bt_packet_ip(struct bt_cpu *cpu, enum bt_ip_packet type, u64 ip)
{
	if (type == BT_FUP)
		bt_packet_prepare(cpu);
	else
		bt_packet_prepare_timed(cpu);
	send_ip(cpu, type, ip);
}

void bt_packet_deferrable_tip(struct bt_cpu *cpu, u64 ip)
{
	struct bt_packet *p = &cpu->packet;

	if (p->tnt_count && p->deferred_count < BT_MAX_DEFERRED &&
	    bt_one_in(cpu, bt_switches.defer_tip))
		p->deferred[p->deferred_count++] = ip;
	else
		bt_packet_ip(cpu, BT_TIP, ip);
}

void bt_packet_pgd_without_ip(struct bt_cpu *cpu)
{
	bt_packet_prepare_timed(cpu);
	bt_packet_plain(cpu, BT_TIP_PGD, 0, 0);
}

void bt_packet_mode(struct bt_cpu *cpu)
{
	u32 hflags = cpu->env->hflags;
	int mode = hflags & HF_CS64_MASK ? 1 : hflags & HF_CS32_MASK ? 2 : 0;

	if (mode == cpu->packet.mode)
		return;
	cpu->packet.mode = mode;
	bt_packet_prepare_timed(cpu);
	bt_packet_plain(cpu, OP_MODE, mode, 1);
}

void bt_packet_pip(struct bt_cpu *cpu, u64 cr3, bool non_root)
{
	bt_packet_prepare_timed(cpu);
	bt_packet_extended(cpu, OP_PIP, (cr3 & TARGET_PAGE_MASK) >> 5 << 1 | non_root, 6);
}

void bt_packet_ovf(struct bt_cpu *cpu)
{
	bt_packet_prepare_timed(cpu);
	bt_packet_extended(cpu, OP_OVF, 0, 0);
}

void bt_packet_trace_stop(struct bt_cpu *cpu)
{
	bt_packet_prepare(cpu);
	bt_packet_extended(cpu, OP_TRACE_STOP, 0, 0);
}

bool bt_packet_psb_due(const struct bt_cpu *cpu)
{
	u64 period = bt_switches.psb_period;

	if (likely(!period))
		period = bt_profile->psb_periods ?
			 2 * KiB << bt_field(cpu->rtit.ctl, CTL_PSB_FREQ) : FIXED_PSB_PERIOD;
	return cpu->packet.since_psb >= period && !cpu->packet.overflow;
}

void bt_packet_psb(struct bt_cpu *cpu, const struct bt_psb *psb)
{
	struct bt_packet *p = &cpu->packet;
	u8 bytes[16];

	bt_packet_prepare(cpu);
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = i % 2 ? OP_PSB : EXTENDED;
	bt_packet_bytes(cpu, bytes, sizeof(bytes));
	p->last_ip = 0;
	p->last_ip_known = true;
	p->mode = -1;
	cpu->flow.ret_depth = 0;

	bt_timing_status(cpu);
	if (cpu->rtit.ctl & CTL_OS && cpu->flow.context_en)
		bt_packet_pip(cpu, psb->cr3, psb->non_root);
	if (psb->has_ip) {
		bt_packet_mode(cpu);
		send_ip(cpu, BT_FUP, psb->ip);
		/* Silicon does not compress against the stray FUP of erratum BDM70. */
		p->last_ip_known = cpu->flow.packet_en;
	}
	/* Counting from here keeps a short period from making one PSB+ call for the next. */
	p->since_psb = 0;
	bt_packet_extended(cpu, OP_PSBEND, 0, 0);
}
