/* SPDX-License-Identifier: GPL-2.0 */
/* All that the named views tell of a capture, by function, and down to the instruction. */
#ifndef BRTALLY_SOURCE_BOOK_H
#define BRTALLY_SOURCE_BOOK_H

#include "origin.h"
#include "view/named.h"

/* A way out of an instruction that does not come back to the next one. */
struct bt_jump {
	u64 offset, count;
	const struct bt_account *target;	/* NULL for a return, or for code without one */
	u64 target_offset;
	bool is_through_thunk;			/* another one leads to the thunk */
};

/* A function, or other code, as the `functions` view has it. */
struct bt_account {
	const struct bt_function *function;
	u64 calls, instructions;
	struct bt_record *runs;		/* each is @from an offset */
	size_t nr_runs;
	struct bt_jump *jumps;
	size_t nr_jumps;
	const struct bt_row **branches;	/* of their views */
	size_t nr_branches;
	const struct bt_row **callees;
	size_t nr_callees;

	/* Once it has been located. */
	struct bt_origin *origin;	/* NULL for code that no file has */
	bool was_sought, is_located;
	u64 address;			/* in the origin's binary; 0 if it is not located */
};

struct bt_book {
	const struct bt_capture *capture;
	struct bt_lines *lines;
	struct bt_profile profile;	/* see split.h */
	struct bt_view functions, branches, calls;
	struct bt_account *by_symbol;
	struct bt_account **accounts;	/* those that have counts; most instructions first */
	size_t nr_accounts;
};

void bt_book_open(struct bt_book *book, const struct bt_capture *capture,
		  const struct bt_lines_options *options);
void bt_book_close(struct bt_book *book);

/* The account of a function of any of the book's views. */
struct bt_account *bt_book_account(const struct bt_book *book, const struct bt_function *function);

/* Looks for the account's debug information, and says so if there is none. */
void bt_account_locate(const struct bt_book *book, struct bt_account *account);

/* These need a located account, and return NULL if they do not know. */
const struct bt_place *bt_account_place(const struct bt_account *account, u64 offset);
/* The first place that is known, in the function itself. */
const struct bt_place *bt_account_start(const struct bt_account *account);

/* An instruction that ran. */
struct bt_step_count {
	u64 address;		/* that of its account, plus its offset */
	u64 count;
	u32 size;
	bool is_branch;
	const struct bt_place *place;	/* or NULL */
};

/* The instructions of @nr located accounts of one origin, by address, to free(). */
struct bt_step_count *bt_account_steps(struct bt_account *const *accounts, size_t nr,
				       size_t *nr_steps);

#endif
