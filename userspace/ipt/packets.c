// SPDX-License-Identifier: GPL-2.0
/* libipt's packets, put into our structure so that one formatter prints both. */
#include <linux/kernel.h>

#include "ipt.h"
#include "lib/listing.h"
#include "lib/program.h"

static const u8 types[] = {
	[ppt_pad] = BT_PT_PAD,		[ppt_psb] = BT_PT_PSB,
	[ppt_psbend] = BT_PT_PSBEND,	[ppt_fup] = BT_PT_FUP,
	[ppt_tip] = BT_PT_TIP,		[ppt_tip_pge] = BT_PT_TIP_PGE,
	[ppt_tip_pgd] = BT_PT_TIP_PGD,	[ppt_tnt_8] = BT_PT_TNT,
	[ppt_tnt_64] = BT_PT_TNT_LONG,	[ppt_mode] = BT_PT_MODE_EXEC,
	[ppt_pip] = BT_PT_PIP,		[ppt_vmcs] = BT_PT_VMCS,
	[ppt_cbr] = BT_PT_CBR,		[ppt_tsc] = BT_PT_TSC,
	[ppt_tma] = BT_PT_TMA,		[ppt_mtc] = BT_PT_MTC,
	[ppt_cyc] = BT_PT_CYC,		[ppt_stop] = BT_PT_STOP,
	[ppt_ovf] = BT_PT_OVF,		[ppt_mnt] = BT_PT_MNT,
	[ppt_exstop] = BT_PT_EXSTOP,	[ppt_mwait] = BT_PT_MWAIT,
	[ppt_pwre] = BT_PT_PWRE,	[ppt_pwrx] = BT_PT_PWRX,
	[ppt_ptw] = BT_PT_PTW,
};

/* libipt's packet decoder leaves IPs compressed. */
static u64 expand_ip(const struct pt_packet_ip *ip, u64 *last_ip)
{
	static const u64 kept[] = {
		[pt_ipc_update_16] = GENMASK_ULL(63, 16),
		[pt_ipc_update_32] = GENMASK_ULL(63, 32),
		[pt_ipc_update_48] = GENMASK_ULL(63, 48),
		[pt_ipc_full] = 0,
	};

	if (ip->ipc == pt_ipc_suppressed)
		return 0;
	if (ip->ipc == pt_ipc_sext_48)
		*last_ip = sign_extend64(ip->ip, 47);
	else
		*last_ip = (*last_ip & kept[ip->ipc]) | ip->ip;
	return *last_ip;
}

static void convert_mode(struct bt_pt_packet *ours, const struct pt_packet_mode *mode,
			 const u8 *bytes)
{
	if (mode->leaf == pt_mol_tsx) {
		ours->type = BT_PT_MODE_TSX;
		ours->payload = mode->bits.tsx.intx * BT_PT_MODE_IN_TX |
				mode->bits.tsx.abrt * BT_PT_MODE_ABORT;
		return;
	}
	/* libipt 2.0 has no field for the interrupt flag. */
	ours->payload = mode->bits.exec.csl * BT_PT_MODE_CS_L |
			mode->bits.exec.csd * BT_PT_MODE_CS_D | (bytes[1] & BT_PT_MODE_IF);
}

/* For the packets whose payload is all there is to say. */
static u64 payload_of(const struct pt_packet *packet, const u8 *bytes)
{
	const typeof(packet->payload) *p = &packet->payload;

	switch (packet->type) {
	case ppt_pip:
		return p->pip.cr3 | p->pip.nr * BT_PT_PIP_NR;
	case ppt_vmcs:
		return p->vmcs.base;
	case ppt_cbr:
		return p->cbr.ratio;
	case ppt_tsc:
		return p->tsc.tsc;
	case ppt_tma:
		return p->tma.ctc | (u64)p->tma.fc << 24;
	case ppt_mtc:
		return p->mtc.ctc;
	case ppt_cyc:
		return p->cyc.value;
	case ppt_mnt:
		return p->mnt.payload;
	case ppt_mwait:
		return p->mwait.hints | (u64)p->mwait.ext << 32;
	case ppt_pwre:
		/* libipt looks for the HW flag in bit 3, and the manual has it in bit 7. */
		return bytes[2] | p->pwre.sub_state << 8 | p->pwre.state << 12;
	case ppt_pwrx:
		return p->pwrx.deepest | p->pwrx.last << 4 | p->pwrx.interrupt << 8 |
		       p->pwrx.store << 10 | p->pwrx.autonomous << 11;
	default:
		return 0;
	}
}

static struct bt_pt_packet convert(const struct pt_packet *packet, const u8 *bytes, u64 *last_ip)
{
	struct bt_pt_packet ours = { .type = types[packet->type], .size = packet->size };

	switch (packet->type) {
	case ppt_psb:
		*last_ip = 0;
		break;
	case ppt_tnt_8:
	case ppt_tnt_64:
		ours.payload = packet->payload.tnt.payload;
		ours.nr_bits = packet->payload.tnt.bit_size;
		break;
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		ours.payload = expand_ip(&packet->payload.ip, last_ip);
		ours.ip_bytes = packet->payload.ip.ipc;
		break;
	case ppt_mode:
		convert_mode(&ours, &packet->payload.mode, bytes);
		break;
	case ppt_exstop:
		ours.has_fup = packet->payload.exstop.ip;
		break;
	case ppt_ptw:
		ours.payload = packet->payload.ptw.payload;
		ours.has_fup = packet->payload.ptw.ip;
		break;
	default:
		ours.payload = payload_of(packet, bytes);
	}
	return ours;
}

/* Lists from a sync point up to a bad packet or the end. */
static void list_run(struct pt_packet_decoder *decoder, const struct bt_trace *trace,
		     struct bt_outcome *outcome)
{
	u64 last_ip = 0;

	for (;;) {
		struct bt_pt_packet ours;
		struct pt_packet packet;
		uint64_t offset = 0;
		int status;

		pt_pkt_get_offset(decoder, &offset);
		status = pt_pkt_next(decoder, &packet, sizeof(packet));
		if (status == -pte_eos)
			return;
		/* A newer libipt knows more types than this table. */
		if (status < 0 || packet.type < ppt_pad || packet.type >= ARRAY_SIZE(types)) {
			bt_list_bad_packet(outcome, offset);
			return;
		}
		ours = convert(&packet, trace->buffers->chunks->bytes + offset, &last_ip);
		bt_list_packet(outcome, offset, &ours);
	}
}

void bt_ipt_list_packets(const struct bt_trace *trace, struct bt_outcome *outcome)
{
	struct pt_packet_decoder *decoder;
	struct pt_config config;

	bt_ipt_configure(&config, trace);
	decoder = bt_need(pt_pkt_alloc_decoder(&config));
	while (pt_pkt_sync_forward(decoder) >= 0)
		list_run(decoder, trace, outcome);
	pt_pkt_free_decoder(decoder);
}
