// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "arm.h"

/* How an instruction holds its target. */
enum operand {
	NO_OPERAND,
	A64_IMM26,
	A64_IMM19,
	A64_IMM14,
	A64_IMM9,
	A32_IMM24,
	A32_IMM24_H,
	T16_IMM8,
	T16_IMM11,
	T16_FORWARD,
	T32_IMM20,
	T32_IMM24,
	T32_IMM24_ALIGNED,
	T32_LOOP_START,
	T32_LOOP_END,
};

/* The first pattern that matches counts. Each table ends with one that matches all. */
struct pattern {
	u32 mask;
	u32 value;
	u8 class;
	u8 traits;
	u8 operand;
};

#define OTHER		BT_INSN_OTHER
#define JUMP		BT_INSN_JUMP
#define CALL		BT_INSN_CALL
#define JUMP_INDIRECT	BT_INSN_JUMP_INDIRECT
#define CALL_INDIRECT	BT_INSN_CALL_INDIRECT
#define RETURN		BT_INSN_RETURN
#define FAR_RETURN	BT_INSN_FAR_RETURN

/* All of these lie in the group of branches and system instructions. */
#define A64_GROUP_MASK	0x1c000000
#define A64_GROUP	0x14000000

static const struct pattern a64[] = {
	{ 0xff000000, 0x54000000, JUMP, BT_ARM_COND, A64_IMM19 },	/* B.cond, BC.cond */
	{ 0x7e000000, 0x34000000, JUMP, BT_ARM_COND, A64_IMM19 },	/* CBZ, CBNZ */
	{ 0xfc000000, 0x94000000, CALL, 0, A64_IMM26 },			/* BL */
	{ 0xfc000000, 0x14000000, JUMP, 0, A64_IMM26 },			/* B */
	{ 0xfffffc1f, 0xd65f0000, RETURN, 0, 0 },			/* RET */
	{ 0x7e000000, 0x36000000, JUMP, BT_ARM_COND, A64_IMM14 },	/* TBZ, TBNZ */
	{ 0xfffffc1f, 0xd63f0000, CALL_INDIRECT, 0, 0 },		/* BLR */
	{ 0xfffff81f, 0xd63f081f, CALL_INDIRECT, 0, 0 },		/* BLRAAZ, BLRABZ */
	{ 0xfffff800, 0xd73f0800, CALL_INDIRECT, 0, 0 },		/* BLRAA, BLRAB */
	{ 0xfffffc1f, 0xd61f0000, JUMP_INDIRECT, 0, 0 },		/* BR */
	{ 0xfffff81f, 0xd61f081f, JUMP_INDIRECT, 0, 0 },		/* BRAAZ, BRABZ */
	{ 0xfffff800, 0xd71f0800, JUMP_INDIRECT, 0, 0 },		/* BRAA, BRAB */
	{ 0xfffffbe0, 0xd65f0be0, RETURN, 0, 0 },			/* RETAx, RETAxSPPCR */
	{ 0xffc0001f, 0x5500001f, RETURN, 0, 0 },			/* RETAxSPPC */
	{ 0xffffffff, 0xd69f03e0, FAR_RETURN, 0, 0 },			/* ERET */
	{ 0xfffffbff, 0xd69f0bff, FAR_RETURN, 0, 0 },			/* ERETAA, ERETAB */
	{ 0xfffffbff, 0xd6ff03e0, FAR_RETURN, 0, 0 },			/* TEXIT */
	{ 0x7f00c000, 0x74000000, JUMP, BT_ARM_COND, A64_IMM9 },	/* CBcc register */
	{ 0xff008000, 0x74008000, JUMP, BT_ARM_COND, A64_IMM9 },	/* CBBcc, CBHcc */
	{ 0x7f004000, 0x75000000, JUMP, BT_ARM_COND, A64_IMM9 },	/* CBcc immediate */
	{ 0xfffff0ff, 0xd50330df, OTHER, BT_ARM_ISB, 0 },
	{ 0xffffffdf, 0xd503205f, OTHER, BT_ARM_WAIT, 0 },		/* WFE, WFI */
	{ 0xffffffc0, 0xd5031000, OTHER, BT_ARM_WAIT, 0 },		/* WFET, WFIT */
	{ 0xffffffe0, 0xd5233060, OTHER, BT_ARM_TSTART, 0 },
	{}
};

#define A32_ALWAYS	0xe0000000

static const struct pattern a32[] = {
	{ 0xfe000000, 0xfa000000, CALL, BT_ARM_EXCHANGE, A32_IMM24_H },	/* BLX */
	{ 0xfe500000, 0xf8100000, FAR_RETURN, BT_ARM_LOAD, 0 },		/* RFE */
	{ 0xfe500000, 0xf8400000, OTHER, BT_ARM_STORE, 0 },		/* SRS */
	{ 0xfff000f0, 0xf5700060, OTHER, BT_ARM_ISB, 0 },
	{ 0xff300000, 0xf4200000, OTHER, BT_ARM_LOAD, 0 },		/* VLDn */
	{ 0xff300000, 0xf4000000, OTHER, BT_ARM_STORE, 0 },		/* VSTn */
	{ 0xf0000000, 0xf0000000, OTHER, 0, 0 },			/* no condition field */
	{ 0x0f000000, 0x0a000000, JUMP, 0, A32_IMM24 },			/* B */
	{ 0x0f000000, 0x0b000000, CALL, 0, A32_IMM24 },			/* BL */
	{ 0x0ff000ff, 0x0120001e, RETURN, 0, 0 },			/* BX LR */
	{ 0x0ff000f0, 0x01200010, JUMP_INDIRECT, 0, 0 },		/* BX */
	{ 0x0ff000f0, 0x01200020, JUMP_INDIRECT, 0, 0 },		/* BXJ */
	{ 0x0ff000f0, 0x01200030, CALL_INDIRECT, 0, 0 },		/* BLX */
	{ 0x0ff000f0, 0x01600060, FAR_RETURN, 0, 0 },			/* ERET */
	{ 0x0ffffffe, 0x0320f002, OTHER, BT_ARM_WAIT, 0 },		/* WFE, WFI */
	{ 0x0fff0fff, 0x0e070f95, OTHER, BT_ARM_ISB, 0 },		/* CP15ISB */
	{ 0x0e508000, 0x08508000, FAR_RETURN, BT_ARM_LOAD, 0 },		/* LDM {PC}^ */
	{ 0x0e1f8000, 0x081d8000, RETURN, BT_ARM_LOAD, 0 },		/* LDM SP, {PC} */
	{ 0x0e108000, 0x08108000, JUMP_INDIRECT, BT_ARM_LOAD, 0 },	/* LDM {PC} */
	{ 0x0e100000, 0x08100000, OTHER, BT_ARM_LOAD, 0 },		/* LDM */
	{ 0x0e100000, 0x08000000, OTHER, BT_ARM_STORE, 0 },		/* STM */
	{ 0x0e000010, 0x06000010, OTHER, 0, 0 },			/* media */
	{ 0x0ffff000, 0x049df000, RETURN, BT_ARM_LOAD, 0 },		/* POP {PC} */
	{ 0x0c50f000, 0x0410f000, JUMP_INDIRECT, BT_ARM_LOAD, 0 },	/* LDR PC */
	{ 0x0c100000, 0x04100000, OTHER, BT_ARM_LOAD, 0 },		/* LDR, LDRB */
	{ 0x0c100000, 0x04000000, OTHER, BT_ARM_STORE, 0 },		/* STR, STRB */
	{ 0x0fb000f0, 0x01000090, OTHER, BT_ARM_LOAD | BT_ARM_STORE, 0 }, /* SWP */
	{ 0x0f9000f0, 0x01900090, OTHER, BT_ARM_LOAD, 0 },		/* LDREX, LDA */
	{ 0x0f9000f0, 0x01800090, OTHER, BT_ARM_STORE, 0 },		/* STREX, STL */
	{ 0x0e0000f0, 0x00000090, OTHER, 0, 0 },			/* multiplies */
	{ 0x0e100090, 0x00100090, OTHER, BT_ARM_LOAD, 0 },		/* LDRH, LDRSB, LDRSH */
	{ 0x0e1000f0, 0x000000d0, OTHER, BT_ARM_LOAD, 0 },		/* LDRD */
	{ 0x0e100090, 0x00000090, OTHER, BT_ARM_STORE, 0 },		/* STRH, STRD */
	{ 0x0fe00000, 0x0c400000, OTHER, 0, 0 },			/* MCRR, MRRC */
	{ 0x0e100000, 0x0c100000, OTHER, BT_ARM_LOAD, 0 },		/* LDC, VLDR, VLDM */
	{ 0x0e100000, 0x0c000000, OTHER, BT_ARM_STORE, 0 },		/* STC, VSTR, VSTM */
	{ 0x0d800000, 0x01000000, OTHER, 0, 0 },			/* compares, MSR, MOVW */
	{ 0x0c10f000, 0x0010f000, FAR_RETURN, 0, 0 },			/* such as SUBS PC */
	{ 0x0fffffff, 0x01a0f00e, RETURN, 0, 0 },			/* MOV PC, LR */
	{ 0x0c00f000, 0x0000f000, JUMP_INDIRECT, 0, 0 },		/* such as ADD PC */
	{}
};

/* The first halfword of a 32-bit instruction is at least this. */
#define T32_WIDE	0xe800
#define T16_IT		0xbf00
#define T16_IT_MASK	0x000f

static const struct pattern t16[] = {
	{ 0xfe00, 0xde00, OTHER, 0, 0 },				/* UDF, SVC */
	{ 0xf000, 0xd000, JUMP, BT_ARM_COND, T16_IMM8 },		/* Bcc */
	{ 0xf800, 0xe000, JUMP, 0, T16_IMM11 },				/* B */
	{ 0xf500, 0xb100, JUMP, BT_ARM_COND, T16_FORWARD },		/* CBZ, CBNZ */
	{ 0xfff8, 0x4770, RETURN, 0, 0 },				/* BX LR, BXNS LR */
	{ 0xff80, 0x4700, JUMP_INDIRECT, 0, 0 },			/* BX, BXNS */
	{ 0xff80, 0x4780, CALL_INDIRECT, 0, 0 },			/* BLX, BLXNS */
	{ 0xff00, 0xbd00, RETURN, BT_ARM_LOAD, 0 },			/* POP {PC} */
	{ 0xffff, 0x46f7, RETURN, 0, 0 },				/* MOV PC, LR */
	{ 0xfd87, 0x4487, JUMP_INDIRECT, 0, 0 },			/* ADD PC, MOV PC */
	{ 0xffef, 0xbf20, OTHER, BT_ARM_WAIT, 0 },			/* WFE, WFI */
	{ 0xfe00, 0xbc00, OTHER, BT_ARM_LOAD, 0 },			/* POP */
	{ 0xfe00, 0xb400, OTHER, BT_ARM_STORE, 0 },			/* PUSH */
	{ 0xfe00, 0x5600, OTHER, BT_ARM_LOAD, 0 },			/* LDRSB */
	{ 0xc800, 0x4800, OTHER, BT_ARM_LOAD, 0 },			/* LDR and its kin */
	{ 0xf800, 0x5000, OTHER, BT_ARM_STORE, 0 },			/* STR register */
	{ 0xe800, 0x6000, OTHER, BT_ARM_STORE, 0 },			/* STR, STRB */
	{ 0xe800, 0x8800, OTHER, BT_ARM_LOAD, 0 },			/* LDRH, LDR from SP */
	{ 0xe800, 0x8000, OTHER, BT_ARM_STORE, 0 },			/* STRH, STR to SP */
	{ 0xf800, 0xc800, OTHER, BT_ARM_LOAD, 0 },			/* LDM */
	{ 0xf800, 0xc000, OTHER, BT_ARM_STORE, 0 },			/* STM */
	{}
};

/* The first halfword is the high one. */
static const struct pattern t32[] = {
	{ 0xf800d000, 0xf000d000, CALL, 0, T32_IMM24 },			/* BL */
	{ 0xf800d000, 0xf0009000, JUMP, 0, T32_IMM24 },			/* B */
	{ 0xf800d001, 0xf000c000, CALL, BT_ARM_EXCHANGE, T32_IMM24_ALIGNED }, /* BLX */
	{ 0xffeff001, 0xf00fc001, JUMP, BT_ARM_COND, T32_LOOP_END },	/* LE LR, LETP */
	{ 0xfffff001, 0xf02fc001, JUMP, 0, T32_LOOP_END },		/* LE */
	{ 0xfff0f001, 0xf040c001, JUMP, BT_ARM_COND, T32_LOOP_START },	/* WLS */
	{ 0xffc0f001, 0xf000c001, JUMP, BT_ARM_COND, T32_LOOP_START },	/* WLSTP */
	{ 0xfff0d000, 0xf3c08000, JUMP_INDIRECT, 0, 0 },		/* BXJ */
	{ 0xfff0d000, 0xf3d08000, FAR_RETURN, 0, 0 },			/* ERET, SUBS PC */
	{ 0xfffffff0, 0xf3bf8f60, OTHER, BT_ARM_ISB, 0 },
	{ 0xfffffffe, 0xf3af8002, OTHER, BT_ARM_WAIT, 0 },		/* WFE, WFI */
	{ 0xfb80d000, 0xf3808000, OTHER, 0, 0 },			/* other control */
	{ 0xf800d000, 0xf0008000, JUMP, BT_ARM_COND, T32_IMM20 },	/* Bcc */
	{ 0xfff0ffe0, 0xe8d0f000, JUMP_INDIRECT, BT_ARM_LOAD, 0 },	/* TBB, TBH */
	{ 0xffd00000, 0xe8100000, FAR_RETURN, BT_ARM_LOAD, 0 },		/* RFEDB */
	{ 0xffd00000, 0xe9900000, FAR_RETURN, BT_ARM_LOAD, 0 },		/* RFEIA */
	{ 0xffff0000, 0xe89f0000, OTHER, 0, 0 },			/* CLRM */
	{ 0xfe5f8000, 0xe81d8000, RETURN, BT_ARM_LOAD, 0 },		/* LDM SP, {PC} */
	{ 0xfe508000, 0xe8108000, JUMP_INDIRECT, BT_ARM_LOAD, 0 },	/* LDM {PC} */
	{ 0xffffffff, 0xe97fe97f, OTHER, 0, 0 },			/* SG */
	{ 0xfff0f000, 0xe840f000, OTHER, 0, 0 },			/* TT */
	{ 0xfe100000, 0xe8100000, OTHER, BT_ARM_LOAD, 0 },		/* LDM, LDRD, LDREX */
	{ 0xfe100000, 0xe8000000, OTHER, BT_ARM_STORE, 0 },		/* STM, STRD, STREX */
	{ 0xffffff00, 0xf85dfb00, RETURN, BT_ARM_LOAD, 0 },		/* POP {PC} */
	{ 0xff70f000, 0xf850f000, JUMP_INDIRECT, BT_ARM_LOAD, 0 },	/* LDR PC */
	{ 0xfe10f000, 0xf810f000, OTHER, 0, 0 },			/* PLD, PLI */
	{ 0xfe100000, 0xf8100000, OTHER, BT_ARM_LOAD, 0 },		/* LDR and its kin */
	{ 0xff300000, 0xf9200000, OTHER, BT_ARM_LOAD, 0 },		/* VLDn */
	{ 0xfe100000, 0xf8000000, OTHER, BT_ARM_STORE, 0 },		/* STR and its kin, VSTn */
	{ 0xffff0fff, 0xee070f95, OTHER, BT_ARM_ISB, 0 },		/* CP15ISB */
	{ 0xffe00000, 0xec400000, OTHER, 0, 0 },			/* MCRR, MRRC */
	{ 0xfe100000, 0xec100000, OTHER, BT_ARM_LOAD, 0 },		/* LDC, VLDR, VLDM */
	{ 0xfe100000, 0xec000000, OTHER, BT_ARM_STORE, 0 },		/* STC, VSTR, VSTM */
	{}
};

static u32 field(u32 word, unsigned int low, unsigned int width)
{
	return word >> low & (BIT(width) - 1);
}

static s64 signed_field(u32 word, unsigned int low, unsigned int width)
{
	return sign_extend64(word >> low, width - 1);
}

static s64 t32_imm20(u32 word)
{
	return signed_field(field(word, 26, 1) << 19 | field(word, 11, 1) << 18 |
			    field(word, 13, 1) << 17 | field(word, 16, 6) << 11 |
			    field(word, 0, 11), 0, 20);
}

/* The bits J1 and J2 say whether the two below the sign equal it. */
static s64 t32_imm24(u32 word)
{
	u32 sign = field(word, 26, 1);

	return signed_field(sign << 23 | (field(word, 13, 1) == sign) << 22 |
			    (field(word, 11, 1) == sign) << 21 | field(word, 16, 10) << 11 |
			    field(word, 0, 11), 0, 24);
}

static u32 t32_loop_size(u32 word)
{
	return field(word, 1, 10) << 2 | field(word, 11, 1) << 1;
}

/* The PC reads as 8 bytes ahead in A32, and as 4 in T32. */
static u64 target_of(u32 word, u64 ip, enum operand operand)
{
	switch (operand) {
	case A64_IMM26:
		return ip + signed_field(word, 0, 26) * 4;
	case A64_IMM19:
		return ip + signed_field(word, 5, 19) * 4;
	case A64_IMM14:
		return ip + signed_field(word, 5, 14) * 4;
	case A64_IMM9:
		return ip + signed_field(word, 5, 9) * 4;
	case A32_IMM24:
		return ip + 8 + signed_field(word, 0, 24) * 4;
	case A32_IMM24_H:
		return ip + 8 + signed_field(word, 0, 24) * 4 + field(word, 24, 1) * 2;
	case T16_IMM8:
		return ip + 4 + signed_field(word, 0, 8) * 2;
	case T16_IMM11:
		return ip + 4 + signed_field(word, 0, 11) * 2;
	case T16_FORWARD:
		return ip + 4 + (field(word, 9, 1) << 6 | field(word, 3, 5) << 1);
	case T32_IMM20:
		return ip + 4 + t32_imm20(word) * 2;
	case T32_IMM24:
		return ip + 4 + t32_imm24(word) * 2;
	case T32_IMM24_ALIGNED:
		return (ip & ~3ULL) + 4 + t32_imm24(word) * 2;
	case T32_LOOP_START:
		return ip + 4 + t32_loop_size(word);
	case T32_LOOP_END:
		return ip + 4 - t32_loop_size(word);
	default:
		return 0;
	}
}

int bt_arm_decode(struct bt_arm_insn *insn, const u8 *code, size_t size, u64 ip,
		  enum bt_arm_mode mode)
{
	const struct pattern *pattern;
	u32 word;

	*insn = (struct bt_arm_insn){ .len = 4 };
	if (mode == BT_ARM_T32 && size >= 2 && get_unaligned_le16(code) < T32_WIDE)
		insn->len = 2;
	if (size < insn->len)
		return -ENODATA;

	if (mode == BT_ARM_A64) {
		pattern = a64;
		word = get_unaligned_le32(code);
		if ((word & A64_GROUP_MASK) != A64_GROUP)
			return 0;
	} else if (mode == BT_ARM_A32) {
		pattern = a32;
		word = get_unaligned_le32(code);
		insn->traits = word < A32_ALWAYS ? BT_ARM_COND : 0;
	} else if (insn->len == 4) {
		pattern = t32;
		word = (u32)get_unaligned_le16(code) << 16 | get_unaligned_le16(code + 2);
	} else {
		pattern = t16;
		word = get_unaligned_le16(code);
		if (word >> 8 == T16_IT >> 8 && (word & T16_IT_MASK))
			insn->nr_guarded = BT_ARM_MAX_GUARDED - __ffs(word);
	}

	while ((word & pattern->mask) != pattern->value)
		pattern++;
	insn->class = pattern->class;
	insn->traits |= pattern->traits;
	insn->target = bt_arm_wrap(target_of(word, ip, pattern->operand), mode);
	return 0;
}
