// SPDX-License-Identifier: GPL-2.0
/*
 * An instruction is prefixes, an opcode in one of several maps, perhaps a ModRM
 * byte with its SIB byte and displacement, and perhaps an immediate. Tables say
 * which of those an opcode has. Nothing here checks that a CPU would accept the
 * instruction: one that it refuses shows in the trace as a fault.
 */
#include <linux/bits.h>
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include "x86.h"

/* Up to IMM_32, the value is the size in bytes. */
enum immediate {
	IMM_NONE,
	IMM_8,
	IMM_16,
	IMM_24,
	IMM_32,
	IMM_Z,		/* 16 or 32 bits, by operand size */
	IMM_V,		/* 16, 32 or 64 bits, by operand size */
	IMM_REL,	/* as IMM_Z, but always 32 bits in 64-bit mode */
	IMM_FAR,	/* IMM_Z and a selector */
	IMM_ADDRESS,	/* by address size */
};

/* The form of an opcode: an enum immediate, and these. */
#define FORM_IMMEDIATE	GENMASK(3, 0)
#define FORM_MODRM	BIT(4)
#define FORM_NOT_64	BIT(5)		/* undefined in 64-bit mode */
#define FORM_IF_TEST	BIT(6)		/* only /0 and /1 have the immediate */
#define FORM_UNDEFINED	BIT(7)

#define NO	IMM_NONE
#define IB	IMM_8
#define IW	IMM_16
#define I3	IMM_24
#define IZ	IMM_Z
#define IV	IMM_V
#define JZ	IMM_REL
#define AD	IMM_ADDRESS
#define MR	FORM_MODRM
#define MB	(FORM_MODRM | IMM_8)
#define MZ	(FORM_MODRM | IMM_Z)
#define TB	(FORM_MODRM | FORM_IF_TEST | IMM_8)
#define TZ	(FORM_MODRM | FORM_IF_TEST | IMM_Z)
#define LN	FORM_NOT_64
#define LB	(FORM_NOT_64 | IMM_8)
#define LF	(FORM_NOT_64 | IMM_FAR)
#define LM	(FORM_NOT_64 | FORM_MODRM)
#define LX	(FORM_NOT_64 | FORM_MODRM | IMM_8)
#define XX	FORM_UNDEFINED		/* also prefixes and escapes */

/* After the opcode maps in volume 2, appendix A of Intel's manual. */
static const u8 one_byte_forms[256] = {
/*	 0   1   2   3   4   5   6   7   8   9   a   b   c   d   e   f */
	MR, MR, MR, MR, IB, IZ, LN, LN, MR, MR, MR, MR, IB, IZ, LN, XX,	/* 0 */
	MR, MR, MR, MR, IB, IZ, LN, LN, MR, MR, MR, MR, IB, IZ, LN, LN,	/* 1 */
	MR, MR, MR, MR, IB, IZ, XX, LN, MR, MR, MR, MR, IB, IZ, XX, LN,	/* 2 */
	MR, MR, MR, MR, IB, IZ, XX, LN, MR, MR, MR, MR, IB, IZ, XX, LN,	/* 3 */
	LN, LN, LN, LN, LN, LN, LN, LN, LN, LN, LN, LN, LN, LN, LN, LN,	/* 4 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO,	/* 5 */
	LN, LN, LM, MR, XX, XX, XX, XX, IZ, MZ, IB, MB, NO, NO, NO, NO,	/* 6 */
	IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB,	/* 7 */
	MB, MZ, LX, MB, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* 8 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, LF, NO, NO, NO, NO, NO,	/* 9 */
	AD, AD, AD, AD, NO, NO, NO, NO, IB, IZ, NO, NO, NO, NO, NO, NO,	/* a */
	IB, IB, IB, IB, IB, IB, IB, IB, IV, IV, IV, IV, IV, IV, IV, IV,	/* b */
	MB, MB, IW, NO, LM, LM, MB, MZ, I3, NO, IW, NO, NO, IB, LN, NO,	/* c */
	MR, MR, MR, MR, LB, LB, NO, NO, MR, MR, MR, MR, MR, MR, MR, MR,	/* d */
	IB, IB, IB, IB, IB, IB, IB, IB, JZ, JZ, LF, IB, NO, NO, NO, NO,	/* e */
	XX, NO, XX, XX, NO, NO, TB, TZ, NO, NO, NO, NO, NO, NO, MR, MR,	/* f */
};

/* 0f 0f is 3DNow, whose opcode stands where an immediate would; a6 and a7 are VIA's. */
static const u8 two_byte_forms[256] = {
/*	 0   1   2   3   4   5   6   7   8   9   a   b   c   d   e   f */
	MR, MR, MR, MR, XX, NO, NO, NO, NO, NO, XX, NO, XX, MR, NO, MB,	/* 0 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* 1 */
	MR, MR, MR, MR, XX, XX, XX, XX, MR, MR, MR, MR, MR, MR, MR, MR,	/* 2 */
	NO, NO, NO, NO, NO, NO, XX, NO, XX, XX, XX, XX, XX, XX, XX, XX,	/* 3 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* 4 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* 5 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* 6 */
	MB, MB, MB, MB, MR, MR, MR, NO, MR, MR, MR, MR, MR, MR, MR, MR,	/* 7 */
	JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ,	/* 8 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* 9 */
	NO, NO, NO, MR, MB, MR, MR, MR, NO, NO, NO, MR, MB, MR, MR, MR,	/* a */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MB, MR, MR, MR, MR, MR,	/* b */
	MR, MR, MB, MR, MB, MB, MB, MR, NO, NO, NO, NO, NO, NO, NO, NO,	/* c */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* d */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* e */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR,	/* f */
};

/* The immediates of EVEX map 4, where APX puts the integer instructions. */
static const u8 apx_forms[256] = {
	[0x24] = MB, [0x2c] = MB, [0x69] = MZ, [0x6b] = MB, [0x80] = MB, [0x81] = MZ,
	[0x83] = MB, [0xc0] = MB, [0xc1] = MB, [0xf6] = TB, [0xf7] = TZ,
};

enum map {
	MAP_ONE_BYTE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
	MAP_APX,
	MAP_5,
	MAP_6,
	MAP_7,
	MAP_XOP_8,
	MAP_XOP_9,
	MAP_XOP_A,
};

/* What the prefixes said. */
#define P_OPERAND	BIT(0)		/* 66 */
#define P_ADDRESS	BIT(1)		/* 67 */
#define P_REPNE		BIT(2)		/* f2 */
#define P_REP		BIT(3)		/* f3 */
#define P_LOCK		BIT(4)
#define P_SEGMENT	BIT(5)		/* fs or gs, which have a base */
#define P_FLAT		BIT(6)		/* the other segments */
#define P_REX		BIT(7)
#define P_MANDATORY	(P_OPERAND | P_REPNE | P_REP)

static const u8 prefix_kinds[256] = {
	[0x26] = P_FLAT, [0x2e] = P_FLAT, [0x36] = P_FLAT, [0x3e] = P_FLAT,
	[0x40 ... 0x4f] = P_REX,
	[0x64] = P_SEGMENT, [0x65] = P_SEGMENT, [0x66] = P_OPERAND, [0x67] = P_ADDRESS,
	[0xf0] = P_LOCK, [0xf2] = P_REPNE, [0xf3] = P_REP,
};

/* The payload of REX2. A plain REX has the low four bits. */
#define REX_B		(BIT(0) | BIT(4))
#define REX_X		(BIT(1) | BIT(5))
#define REX_R		(BIT(2) | BIT(6))
#define REX_W		BIT(3)
#define REX2_MAP_0F	BIT(7)

/* Rows of sixteen opcodes that must not follow REX2. */
#define REX2_RESERVED_ONE_BYTE	(BIT(0x4) | BIT(0x7) | BIT(0xa) | BIT(0xe))
#define REX2_RESERVED_0F	(BIT(0x3) | BIT(0x8))

#define MODRM_MOD(modrm)	((modrm) >> 6)
#define MODRM_REG(modrm)	((modrm) >> 3 & 7)
#define MODRM_RM(modrm)		((modrm) & 7)
#define MOD_REGISTER		3

/* The opcode, ModRM and SIB bytes of MOV %reg, (%rsp). */
#define SET_RETURN		0x240489
#define SET_RETURN_MASK		0x3fc7ff

/* Outside this table only groups 0f 01 and ff, and JMPABS, are branches. */
static const u8 classes[MAP_0F + 1][256] = {
	[MAP_ONE_BYTE] = {
		[0x70 ... 0x7f] = BT_INSN_COND,
		[0x9a] = BT_INSN_FAR_CALL,
		[0xc2 ... 0xc3] = BT_INSN_RETURN,
		[0xca ... 0xcb] = BT_INSN_FAR_RETURN,
		/* Not INTO: it goes on, unless the trace shows that it trapped. */
		[0xcc ... 0xcd] = BT_INSN_TRAP,
		[0xcf] = BT_INSN_FAR_RETURN,
		[0xe0 ... 0xe3] = BT_INSN_COND,		/* LOOPcc, JrCXZ */
		[0xe8] = BT_INSN_CALL,
		[0xe9] = BT_INSN_JUMP,
		[0xea] = BT_INSN_FAR_JUMP,
		[0xeb] = BT_INSN_JUMP,
		[0xf1] = BT_INSN_TRAP,
	},
	[MAP_0F] = {
		[0x05] = BT_INSN_FAR_CALL,		/* SYSCALL */
		[0x07] = BT_INSN_FAR_RETURN,		/* SYSRET */
		[0x34] = BT_INSN_FAR_CALL,		/* SYSENTER */
		[0x35] = BT_INSN_FAR_RETURN,		/* SYSEXIT */
		[0x80 ... 0x8f] = BT_INSN_COND,
	},
};

struct parser {
	const u8 *code;
	unsigned int limit;	/* of the bytes that may be read */
	unsigned int len;	/* so far; may pass @limit */
	enum bt_x86_mode mode;
	enum map map;
	bool vector;		/* VEX, EVEX or XOP: never a branch */
	bool jmpabs;
	u8 prefixes;
	u8 rex;
	u8 opcode;
	u8 modrm;
	u8 sib;
};

/* Bytes past the limit read as 0, which ends every loop. The length is checked last. */
static __always_inline u8 peek(const struct parser *p)
{
	return p->len < p->limit ? p->code[p->len] : 0;
}

static __always_inline u8 take(struct parser *p)
{
	u8 byte = peek(p);

	p->len++;
	return byte;
}

static __always_inline unsigned int operand_bytes(const struct parser *p)
{
	if (p->rex & REX_W)
		return 8;
	return (p->mode == BT_X86_16) == !(p->prefixes & P_OPERAND) ? 2 : 4;
}

static __always_inline unsigned int address_bytes(const struct parser *p)
{
	if (p->mode == BT_X86_64)
		return p->prefixes & P_ADDRESS ? 4 : 8;
	return (p->mode == BT_X86_16) == !(p->prefixes & P_ADDRESS) ? 2 : 4;
}

/*
 * REX counts only as the last prefix. Of f2 and f3, and of two segments, the later
 * one counts, except that 64-bit mode ignores the flat segments.
 */
static void parse_prefixes(struct parser *p)
{
	u8 known = p->mode == BT_X86_64 ? 0xff : 0xff & ~P_REX;
	u8 kind;

	while ((kind = prefix_kinds[peek(p)] & known)) {
		u8 byte = take(p);

		p->rex = kind == P_REX ? byte & 0x0f : 0;
		if (kind & (P_REPNE | P_REP))
			p->prefixes &= ~(P_REPNE | P_REP);
		if (kind == P_FLAT && p->mode != BT_X86_64)
			p->prefixes &= ~P_SEGMENT;
		p->prefixes |= kind;
	}
}

/* This and the other parsers of opcodes return the opcode's form. */
static u8 parse_two_byte(struct parser *p)
{
	p->map = MAP_0F;
	p->opcode = take(p);
	/* EXTRQ and INSERTQ share their opcode with VMREAD. */
	if (p->opcode == 0x78 && p->prefixes & (P_OPERAND | P_REPNE))
		return FORM_MODRM | IMM_16;
	return two_byte_forms[p->opcode];
}

static u8 parse_escape(struct parser *p)
{
	u8 escape = peek(p);

	if (escape != 0x38 && escape != 0x3a)
		return parse_two_byte(p);
	p->len++;
	p->map = escape == 0x38 ? MAP_0F38 : MAP_0F3A;
	p->opcode = take(p);
	return escape == 0x38 ? MR : MB;
}

static u8 parse_rex2(struct parser *p)
{
	u8 form;

	p->rex = take(p);
	if (p->rex & REX2_MAP_0F) {
		form = parse_two_byte(p);
		return REX2_RESERVED_0F & BIT(p->opcode >> 4) ? FORM_UNDEFINED : form;
	}
	p->opcode = take(p);
	p->jmpabs = p->opcode == 0xa1 && !(p->rex & REX_W) &&
		    !(p->prefixes & (P_MANDATORY | P_ADDRESS | P_LOCK));
	if (!p->jmpabs && REX2_RESERVED_ONE_BYTE & BIT(p->opcode >> 4))
		return FORM_UNDEFINED;
	return one_byte_forms[p->opcode];
}

/* Outside 64-bit mode, and always for 8f, these bytes are opcodes too. */
static bool is_vector_prefix(const struct parser *p)
{
	if (p->opcode == 0x8f)
		return (peek(p) & 0x1f) >= MAP_XOP_8;
	if (p->opcode != 0x62 && p->opcode != 0xc4 && p->opcode != 0xc5)
		return false;
	return p->mode == BT_X86_64 || MODRM_MOD(peek(p)) == MOD_REGISTER;
}

static u8 parse_vector(struct parser *p)
{
	u8 prefix = p->opcode, first = take(p), second = 0;

	p->vector = true;
	p->map = MAP_0F;
	if (prefix != 0xc5) {
		p->map = first & (prefix == 0x62 ? 0x07 : 0x1f);
		second = take(p);
		p->len += prefix == 0x62;
	}
	p->opcode = take(p);

	if (prefix == 0x8f) {
		if (p->map > MAP_XOP_A)
			return FORM_UNDEFINED;
		return p->map == MAP_XOP_8 ? MB : p->map == MAP_XOP_9 ? MR : MR | IMM_32;
	}
	switch (p->map) {
	case MAP_0F:
		if (p->opcode == 0x77 && prefix != 0x62)	/* VZEROUPPER, VZEROALL */
			return NO;
		return two_byte_forms[p->opcode] == MB ? MB : MR;
	case MAP_0F38:
	case MAP_5:
	case MAP_6:
		return MR;
	case MAP_0F3A:
		return MB;
	case MAP_APX:
		if (prefix != 0x62 || p->mode != BT_X86_64)
			return FORM_UNDEFINED;
		/* The operand size comes from EVEX.W and EVEX.pp. */
		p->rex = second & 0x80 ? REX_W : 0;
		p->prefixes = (p->prefixes & ~P_OPERAND) | ((second & 3) == 1 ? P_OPERAND : 0);
		return MR | apx_forms[p->opcode];
	case MAP_7:						/* MSR access by number */
		return MR | IMM_32;
	default:
		return FORM_UNDEFINED;
	}
}

static u8 parse_opcode(struct parser *p)
{
	p->opcode = take(p);
	if (p->opcode == 0x0f)
		return parse_escape(p);
	if (p->opcode == 0xd5 && p->mode == BT_X86_64)
		return parse_rex2(p);
	if (is_vector_prefix(p))
		return parse_vector(p);
	return one_byte_forms[p->opcode];
}

/* The bytes after @modrm that a 32-bit or 64-bit address takes. @sib is the first of those. */
static __always_inline unsigned int address_length(u8 modrm, u8 sib)
{
	unsigned int mod = MODRM_MOD(modrm), has_sib = MODRM_RM(modrm) == 4;
	unsigned int base = MODRM_RM(has_sib ? sib : modrm);

	/* The displacement has 0, 1 or 4 bytes by mod, and 4 where it stands for the base. */
	return (has_sib + mod * mod + 4 * !(mod | (base ^ 5))) & -(mod != MOD_REGISTER);
}

static void parse_modrm(struct parser *p)
{
	unsigned int mod, base;

	p->modrm = take(p);
	mod = MODRM_MOD(p->modrm);
	base = MODRM_RM(p->modrm);
	/* Moves to and from control and debug registers ignore the mod field. */
	if (mod == MOD_REGISTER || (p->map == MAP_0F && !p->vector && (p->opcode & ~3) == 0x20))
		return;

	if (address_bytes(p) == 2) {
		p->len += !mod && base == 6 ? 2 : mod;
		return;
	}
	p->sib = peek(p);
	p->len += address_length(p->modrm, p->sib);
}

static unsigned int immediate_bytes(const struct parser *p, u8 form)
{
	enum immediate kind = form & FORM_IMMEDIATE;
	unsigned int z = operand_bytes(p) == 2 ? 2 : 4;

	if (form & FORM_IF_TEST && MODRM_REG(p->modrm) > 1)
		return 0;
	if (kind <= IMM_32)
		return kind;
	if (kind == IMM_REL)
		return p->mode == BT_X86_64 ? 4 : z;
	if (kind == IMM_Z)
		return z;
	if (kind == IMM_V)
		return operand_bytes(p);
	return kind == IMM_FAR ? z + 2 : address_bytes(p);
}

static enum bt_insn_class group_ff_class(const struct parser *p)
{
	static const u8 by_reg[8] = {
		[2] = BT_INSN_CALL_INDIRECT, [3] = BT_INSN_FAR_CALL,
		[4] = BT_INSN_JUMP_INDIRECT, [5] = BT_INSN_FAR_JUMP,
	};

	return by_reg[MODRM_REG(p->modrm)];
}

static enum bt_insn_class group_0f01_class(const struct parser *p)
{
	switch (p->modrm) {
	case 0xc1:	/* VMCALL */
		return BT_INSN_FAR_CALL;
	case 0xc2:	/* VMLAUNCH */
	case 0xc3:	/* VMRESUME */
		return BT_INSN_FAR_RETURN;
	case 0xca:	/* ERETS, ERETU; CLAC without a prefix */
		return p->prefixes & (P_REPNE | P_REP) ? BT_INSN_FAR_RETURN : BT_INSN_OTHER;
	case 0xec:	/* UIRET */
		return p->prefixes & P_REP ? BT_INSN_FAR_RETURN : BT_INSN_OTHER;
	default:
		return BT_INSN_OTHER;
	}
}

static enum bt_insn_class find_class(const struct parser *p)
{
	if (p->jmpabs)
		return BT_INSN_JUMP;
	if (p->map == MAP_ONE_BYTE && p->opcode == 0xff)
		return group_ff_class(p);
	if (p->map == MAP_0F && p->opcode == 0x01)
		return group_0f01_class(p);
	return classes[p->map][p->opcode];
}

/* MOV %reg, (%rsp), with operand and address as wide as a return address. */
static bool sets_return_address(const struct parser *p)
{
	unsigned int width = p->mode == BT_X86_64 ? 8 : 4;

	return ((p->opcode | p->modrm << 8 | p->sib << 16) & SET_RETURN_MASK) == SET_RETURN &&
	       !(p->rex & (REX_B | REX_X)) && !(p->prefixes & P_SEGMENT) &&
	       p->mode != BT_X86_16 && operand_bytes(p) == width && address_bytes(p) == width;
}

static enum bt_insn_hint find_hint(const struct parser *p)
{
	unsigned int mandatory = p->prefixes & P_MANDATORY, reg = MODRM_REG(p->modrm);

	if (p->map == MAP_ONE_BYTE)
		return sets_return_address(p) ? BT_HINT_SET_RETURN : BT_HINT_NONE;
	if (p->opcode == 0x22 && reg == 3 && !(p->rex & REX_R))
		return BT_HINT_MOV_CR3;
	if (p->opcode == 0xae && reg == 4 && mandatory & P_REP)
		return BT_HINT_PTWRITE;
	if (p->opcode == 0xae && reg == 5 && MODRM_MOD(p->modrm) == MOD_REGISTER && !mandatory)
		return BT_HINT_BARRIER;
	if (p->opcode == 0x1e && (p->modrm | 1) == 0xfb && mandatory & P_REP)
		return BT_HINT_BARRIER;
	return BT_HINT_NONE;
}

/* The operand of a direct branch is its last @bytes bytes. */
static u64 find_target(const struct parser *p, u64 ip, unsigned int bytes)
{
	u64 operand = 0, target;
	unsigned int i;

	for (i = 1; i <= bytes; i++)
		operand = operand << 8 | p->code[p->len - i];
	if (p->jmpabs)
		return operand;

	target = ip + p->len + sign_extend64(operand, bytes * 8 - 1);
	if (p->mode == BT_X86_64)
		return target;
	/* A 16-bit @ip above 64 KiB includes a segment base, so its wrap is unknown. */
	if (operand_bytes(p) == 2 && (p->mode == BT_X86_32 || ip <= 0xffff))
		return (u16)target;
	return (u32)target;
}

int bt_x86_decode(struct bt_insn *insn, const u8 *code, size_t size, u64 ip,
		  enum bt_x86_mode mode)
{
	struct parser p = {
		.code = code,
		.limit = min_t(size_t, size, BT_X86_MAX_LEN),
		.mode = mode,
	};
	unsigned int immediate = 0;
	bool undefined;
	u8 form;

	parse_prefixes(&p);
	form = parse_opcode(&p);
	undefined = form & FORM_UNDEFINED || (form & FORM_NOT_64 && mode == BT_X86_64);
	if (!undefined) {
		if (form & FORM_MODRM)
			parse_modrm(&p);
		immediate = immediate_bytes(&p, form);
		p.len += immediate;
	}
	if (p.len > p.limit)
		return size < BT_X86_MAX_LEN ? -ENODATA : -EILSEQ;
	if (undefined)
		return -EILSEQ;

	*insn = (struct bt_insn){ .len = p.len };
	if (p.vector || p.map > MAP_0F)
		return 0;
	insn->class = find_class(&p);
	if (insn->class == BT_INSN_OTHER)
		insn->hint = find_hint(&p);
	else if (insn->class <= BT_INSN_CALL)
		insn->target = find_target(&p, ip, immediate);
	return 0;
}

/* Opcodes whose form or class does not tell all. */
static const u8 irregular[MAP_0F + 1][256] = {
	[MAP_ONE_BYTE] = { [0x8f] = 1, [0xff] = 1 },
	[MAP_0F] = { [0x01] = 1, [0x20 ... 0x23] = 1, [0xae] = 1 },
};

/* The length of the instruction that starts with @bytes, if that is easy and plain; else 0. */
static __always_inline unsigned int easy_length(u64 bytes)
{
	static const u8 * const forms[] = { one_byte_forms, two_byte_forms };
	static const u8 immediates[][2] = {
		[IMM_8] = { 1, 1 }, [IMM_16] = { 2, 2 }, [IMM_24] = { 3, 3 }, [IMM_Z] = { 4, 4 },
		[IMM_V] = { 4, 8 }, [IMM_ADDRESS] = { 8, 8 },
	};
	unsigned int rex = (bytes & 0xf0) == 0x40, wide = bytes / REX_W & rex;
	unsigned int map = (u8)(bytes >>= 8 * rex) == 0x0f;
	u8 opcode = bytes >>= 8 * map, modrm = bytes >> 8, form = forms[map][opcode];

	if ((form & (FORM_UNDEFINED | FORM_NOT_64 | FORM_IF_TEST)) | classes[map][opcode] |
	    irregular[map][opcode] || (bytes & SET_RETURN_MASK) == SET_RETURN)
		return 0;
	return rex + map + 1 + immediates[form & FORM_IMMEDIATE][wide] +
	       ((1 + address_length(modrm, bytes >> 16)) & -!!(form & FORM_MODRM));
}

size_t bt_x86_skip_plain(const u8 *code, size_t at, size_t size, u64 *ends)
{
	u64 found = 0;

	while (at + BT_X86_MAX_LEN <= size) {
		unsigned int length = easy_length(get_unaligned_le64(code + at));

		if (!length)
			break;
		at += length;
		found |= BIT_ULL(at - 1);
	}
	*ends |= found;
	return at;
}
