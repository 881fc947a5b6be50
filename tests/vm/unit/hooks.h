/* SPDX-License-Identifier: GPL-2.0 */
/* What the patched QEMU calls.  Every hook runs on the thread of the CPU that it is given. */
#ifndef PTEMU_HOOKS_H
#define PTEMU_HOOKS_H

/*
 * A spare bit of hflags, and so part of a translated block's identity: such blocks report
 * to the unit.  A CPU that is not tracing runs at QEMU's usual speed.
 */
#define BT_HF_WATCHED	BIT(30)

/*
 * Just before it runs, a watched block's last instruction leaves a note in env->bt_note: its
 * kind, plus its offset in the block above BT_NOTE_SHIFT.  The next block or interrupt settles
 * the note, since only then is the target known.
 */
#define BT_NOTE_SHIFT	8

enum bt_note {
	BT_NOTE_NONE,
	BT_NOTE_COND,
	BT_NOTE_JUMP,
	BT_NOTE_CALL,
	BT_NOTE_INDIRECT_JUMP,
	BT_NOTE_INDIRECT_CALL,
	BT_NOTE_RET,
	BT_NOTE_FAR,
	BT_NOTE_MOV_CR3,
	BT_NOTE_HALT,
	BT_NOTE_START,		/* the WRMSR that set TraceEn, or an INIT */
};

/* Amends QEMU's answer.  Does not return if the leaf is a host call. */
void bt_hook_cpuid(CPUX86State *env, unsigned int *eax, unsigned int *ebx, unsigned int *ecx,
		   unsigned int *edx);

bool bt_hook_has_ptwrite(void);

/* These return false for an MSR that is not the unit's, and may raise #GP at @retaddr. */
bool bt_hook_rdmsr(CPUX86State *env, uintptr_t retaddr);
bool bt_hook_wrmsr(CPUX86State *env, unsigned long long value, uintptr_t retaddr);
G_NORETURN void bt_hook_rdpmc(CPUX86State *env, uintptr_t retaddr);

/* Around the delivery of an interrupt or exception.  If delivery faults, "after" is skipped. */
void bt_hook_before_interrupt(CPUX86State *env, bool external);
void bt_hook_after_interrupt(CPUX86State *env, int vector, bool external);

/* At the end of IRET, SYSRET and SYSEXIT. */
void bt_hook_after_return(CPUX86State *env);

/* Around an INIT, which leaves the unit's MSRs as they are. */
void bt_hook_before_init(CPUX86State *env);
void bt_hook_after_init(CPUX86State *env);

/* Around the translation of the @size bytes at @code, which is @address in guest RAM. */
void bt_hook_before_translation(CPUX86State *env, const void *code);
void bt_hook_after_translation(CPUX86State *env, const void *code, unsigned long address,
			       unsigned int size);

#endif
