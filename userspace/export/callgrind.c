// SPDX-License-Identifier: GPL-2.0
/* The Callgrind format, version 1, as Valgrind's manual describes it. */
#include <stdlib.h>

#include "export.h"
#include "lib/program.h"

enum { INSTRUCTIONS, BRANCHES, TAKEN, NR_EVENTS };

/* Each name is spelled out once, and then goes by a number. Number 0 is for the unknown. */
struct names {
	bool *is_known;
	size_t nr;
};

struct writer {
	const struct bt_book *book;
	struct names objects, files, functions;
	struct bt_text *file;		/* that costs go to */
	u64 totals[NR_EVENTS];
};

/* Returns whether the name must follow. */
static bool show_number(struct names *names, const char *key, size_t number)
{
	bool is_new;

	while (names->nr <= number)
		bt_append(&names->is_known, &names->nr);
	is_new = !names->is_known[number];
	names->is_known[number] = true;
	printf("%s=(%zu)%c", key, number + 1, is_new ? ' ' : '\n');
	return is_new;
}

static void show_file(struct writer *writer, const char *key, struct bt_text *text)
{
	if (show_number(&writer->files, key, text ? text->number + 1 : 0))
		bt_put_tame(text ? bt_text_path(&writer->book->lines->texts, text) : "???", "");
}

static void show_object(struct writer *writer, const char *key, const struct bt_origin *origin)
{
	if (!show_number(&writer->objects, key, origin ? origin->number + 1 : 0))
		return;
	if (!origin)
		puts("???");
	else if (origin->code)
		bt_put_tame(origin->code->path, "");
	else if (origin->object.kind == BT_OBJECT_KERNEL)
		puts("vmlinux");
	else
		bt_put_tame(origin->object.name, "");
}

/* The keys start with "c" for a callee. Returns where the function starts. */
static const struct bt_place *show_account(struct writer *writer, struct bt_account *account,
					   bool is_callee)
{
	struct bt_function function = *account->function;
	struct seq_file output = { stdout };
	const struct bt_place *start;

	bt_account_locate(writer->book, account);
	start = bt_account_start(account);
	show_object(writer, is_callee ? "cob" : "ob", account->origin);
	show_file(writer, is_callee ? "cfi" : "fl", start ? start->file : NULL);
	if (show_number(&writer->functions, is_callee ? "cfn" : "fn",
			account - writer->book->by_symbol)) {
		function.module = "";
		bt_function_show(&output, &function);
		putchar('\n');
	}
	return start;
}

/* Returns the line. */
static u32 switch_file(struct writer *writer, const struct bt_place *place)
{
	if (place && place->file != writer->file) {
		writer->file = place->file;
		show_file(writer, "fi", place->file);
	}
	return place ? place->line : 0;
}

static void show_instructions(struct writer *writer, struct bt_account *account)
{
	size_t nr;
	struct bt_step_count *steps = bt_account_steps(&account, 1, &nr);

	for (size_t i = 0; i < nr; i++) {
		u32 line = switch_file(writer, steps[i].place);

		printf("0x%llx %u %llu\n", steps[i].address, line, steps[i].count);
		writer->totals[INSTRUCTIONS] += steps[i].count;
	}
	free(steps);
}

static void show_branch(struct writer *writer, const struct bt_account *account,
			const struct bt_row *row)
{
	u32 line = switch_file(writer, bt_account_place(account, row->offset));
	u64 both = row->count[0] + row->count[1];

	printf("0x%llx %u 0 %llu %llu\n", account->address + row->offset, line, both,
	       row->count[0]);
	writer->totals[BRANCHES] += both;
	writer->totals[TAKEN] += row->count[0];
}

/* A histogram does not tell what a call cost. */
static void show_call(struct writer *writer, const struct bt_account *account,
		      const struct bt_row *row)
{
	struct bt_account *callee = bt_book_account(writer->book, row->callee);
	u32 line = switch_file(writer, bt_account_place(account, row->offset));
	const struct bt_place *start = show_account(writer, callee, true);

	printf("calls=%llu 0x%llx %u\n", row->count[0], callee->address + row->callee_offset,
	       start ? start->line : 0);
	printf("0x%llx %u 0\n", account->address + row->offset, line);
}

void bt_export_callgrind(const struct bt_book *book)
{
	struct writer writer = { book };

	printf("# callgrind format\nversion: 1\ncreator: brtally\n%s", book->capture->comments);
	puts("positions: instr line\n"
	     "event: Ir : Instructions\n"
	     "event: Bc : Conditional branches\n"
	     "event: Bt : Conditional branches taken\n"
	     "events: Ir Bc Bt");
	for (size_t i = 0; i < book->nr_accounts; i++) {
		struct bt_account *account = book->accounts[i];
		const struct bt_place *start;

		putchar('\n');
		start = show_account(&writer, account, false);
		writer.file = start ? start->file : NULL;
		show_instructions(&writer, account);
		for (size_t nr = 0; nr < account->nr_branches; nr++)
			show_branch(&writer, account, account->branches[nr]);
		for (size_t nr = 0; nr < account->nr_callees; nr++)
			show_call(&writer, account, account->callees[nr]);
	}
	printf("\ntotals: %llu %llu %llu\n", writer.totals[INSTRUCTIONS], writer.totals[BRANCHES],
	       writer.totals[TAKEN]);
	free(writer.objects.is_known);
	free(writer.files.is_known);
	free(writer.functions.is_known);
}
