/* SPDX-License-Identifier: GPL-2.0 */
/* The unit's part of the translator.  QEMU's translate.c includes this among its own helpers. */
#include "hooks.h"

#define BT_OPCODE_0F	0x100	/* how QEMU marks an opcode that follows 0x0f */
#define BT_OPCODE_LOAD	0x8b
#define BT_OPCODE_NOP	0x90
#define BT_OPCODE_HLT	0xf4
#define BT_OPCODE_GROUP15	(BT_OPCODE_0F + 0xae)

static int bt_peek_modrm(DisasContext *s, CPUX86State *env)
{
	int modrm = x86_ldub_code(env, s);

	s->pc--;
	return modrm;
}

static int bt_peek_modrm_reg(DisasContext *s, CPUX86State *env)
{
	return (bt_peek_modrm(s, env) >> 3) & 7;
}

/* Linux takes up the next task's stack with "mov disp32(%rsi), %rsp", and has no other such. */
static bool bt_switches_task(DisasContext *s, CPUX86State *env, int opcode)
{
	return opcode == BT_OPCODE_LOAD && !CPL(s) && REX_W(s) && !REX_R(s) && !REX_B(s) &&
	       bt_peek_modrm(s, env) == (2 << 6 | R_ESP << 3 | R_ESI);
}

static bool bt_is_ptwrite(DisasContext *s, CPUX86State *env, int opcode)
{
	return opcode == BT_OPCODE_GROUP15 && bt_hook_has_ptwrite() &&
	       (s->prefix & (PREFIX_REPZ | PREFIX_LOCK | PREFIX_DATA)) == PREFIX_REPZ &&
	       bt_peek_modrm_reg(s, env) == 4;
}

static void bt_gen_ptwrite(DisasContext *s, CPUX86State *env, unsigned int offset)
{
	MemOp size = REX_W(s) ? MO_64 : MO_32;

	gen_ldst_modrm(env, s, x86_ldub_code(env, s), size, OR_TMP0, 0);
	gen_helper_bt_ptwrite(cpu_env, s->T0, tcg_constant_i32(memop_size(size)),
			      tcg_constant_i32(offset));
}

/* QEMU loops over a REP prefix with jumps of its own, but those are not branches. */
static enum bt_note bt_classify(DisasContext *s, CPUX86State *env, int opcode)
{
	static const enum bt_note group5[8] = {
		[2] = BT_NOTE_INDIRECT_CALL, [3] = BT_NOTE_FAR,
		[4] = BT_NOTE_INDIRECT_JUMP, [5] = BT_NOTE_FAR,
	};

	switch (opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:		/* LOOPcc, JrCXZ */
	case BT_OPCODE_0F + 0x80 ... BT_OPCODE_0F + 0x8f:
		return BT_NOTE_COND;
	case 0xe9:
	case 0xeb:
		return BT_NOTE_JUMP;
	case 0xe8:
		return BT_NOTE_CALL;
	case 0xc2:
	case 0xc3:
		return BT_NOTE_RET;
	case 0x9a:			/* far CALL */
	case 0xca:			/* far RET */
	case 0xcb:
	case 0xea:			/* far JMP */
	case 0xcf:			/* IRET */
	case BT_OPCODE_0F + 0x05:	/* SYSCALL */
	case BT_OPCODE_0F + 0x07:	/* SYSRET */
	case BT_OPCODE_0F + 0x34:	/* SYSENTER */
	case BT_OPCODE_0F + 0x35:	/* SYSEXIT */
		return BT_NOTE_FAR;
	case BT_OPCODE_HLT:
		return CPL(s) ? BT_NOTE_NONE : BT_NOTE_HALT;
	case 0xff:
		return group5[bt_peek_modrm_reg(s, env)];
	case BT_OPCODE_0F + 0x22:
		return bt_peek_modrm_reg(s, env) == 3 ? BT_NOTE_MOV_CR3 : BT_NOTE_NONE;
	default:
		return BT_NOTE_NONE;
	}
}

/* Returns true if it translated the whole instruction in QEMU's place. */
static bool bt_gen_insn(DisasContext *s, CPUX86State *env, int opcode)
{
	unsigned int offset = s->base.pc_next - s->base.pc_first;
	enum bt_note kind;

	if (bt_is_ptwrite(s, env, opcode)) {
		bt_gen_ptwrite(s, env, offset);
		return true;
	}
	if (opcode == BT_OPCODE_NOP && s->prefix == PREFIX_REPZ) {
		gen_helper_bt_pause(cpu_env);
		return true;
	}
	if (bt_switches_task(s, env, opcode))
		gen_helper_bt_task_switch(cpu_env);
	if (!(s->flags & BT_HF_WATCHED))
		return false;

	kind = bt_classify(s, env, opcode);
	if (kind == BT_NOTE_HALT)
		gen_helper_bt_halt(cpu_env, tcg_constant_i32(offset));
	if (kind != BT_NOTE_NONE)
		tcg_gen_st_i32(tcg_constant_i32(offset << BT_NOTE_SHIFT | kind), cpu_env,
			       offsetof(CPUX86State, bt_note));
	return false;
}

static bool bt_in_ram(const DisasContextBase *db)
{
	return db->host_addr[0] && tb_page_addr0(db->tb) != -1;
}

static void bt_gen_block_start(DisasContextBase *db, CPUX86State *env)
{
	if (bt_in_ram(db))
		bt_hook_before_translation(env, db->host_addr[0]);
	if (db->tb->flags & BT_HF_WATCHED)
		gen_helper_bt_block(cpu_env, tcg_constant_ptr(db->tb));
}

static void bt_gen_block_end(DisasContextBase *db, CPUX86State *env)
{
	if (bt_in_ram(db))
		bt_hook_after_translation(env, db->host_addr[0], tb_page_addr0(db->tb),
					  db->pc_next - db->pc_first);
}
