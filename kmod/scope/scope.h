/* SPDX-License-Identifier: GPL-2.0 */
/* What the user wants traced, and what the trace units and the decoders do about it. */
#ifndef BRTALLY_SCOPE_SCOPE_H
#define BRTALLY_SCOPE_SCOPE_H

#include <linux/mm_types.h>
#include <linux/seq_file.h>

#include "decode/pt.h"
#include "hw/program.h"

#define BT_TASK		BIT(0)
#define BT_IRQ		BIT(1)
#define BT_KERNEL	BIT(0)
#define BT_USER		BIT(1)
#define BT_BOTH		(BIT(0) | BIT(1))

/* By those values. */
extern const char *const bt_context_names[], *const bt_privilege_names[];

/* The settings that no other file keeps. */
struct bt_scope {
	u8 contexts;
	u8 privilege;
	struct bt_packets packets;
	struct {
		pid_t pid;		/* 0 without a CR3 filter */
		struct mm_struct *mm;	/* held, so that its page table is not reused */
	} cr3;
};

/* All the settings, as they bear on tracing. It changes only while no CPU is active. */
struct bt_plan {
	struct bt_program program;
	struct bt_pt_config decoder;	/* but for the errata */
	u8 contexts;
	bool by_task;		/* only some tasks are traced */
	bool filtered;		/* only some code is counted */
	bool is_trial;		/* the selftest's: it has no gate, and is no part of the results */
};

extern struct bt_scope bt_scope;
extern struct bt_plan bt_plan;

void bt_scope_init(void);

/* The rest need bt_session_mutex. Calls that fail change nothing, and explain it. */

void bt_scope_exit(void);

/* @file is the setting to blame if they do not go together. */
int bt_scope_set(const struct bt_scope *scope, const char *file);
int bt_scope_set_cr3(pid_t pid);

/* Whether any setting keeps kernel code from being counted. */
bool bt_scope_is_narrow(void);

/* While tracing is paused: makes the plans that follow ignore such settings, or heed them again. */
void bt_scope_bypass(bool bypass);

/*
 * Makes the plan and hooks what it needs, before CPUs start; and lets go of the
 * traced programs after they stop. Neither may nest in cpus_read_lock().
 */
void bt_scope_begin(void);
void bt_scope_end(void);

/* Prints the comment that tells a view's scope. */
void bt_scope_show(struct seq_file *m);

#endif
