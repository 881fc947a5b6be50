// SPDX-License-Identifier: GPL-2.0
#include "elf_functions.h"
#include "symbols.h"

void bt_elf_functions_load(struct bt_elf_functions *functions, const struct bt_file *file)
{
	/* All of the file, mapped at address 0. */
	struct bt_segment segment = {
		.name = file->path,
		.file = file,
		.size = file->size,
		.wanted = true,
	};
	const struct bt_trace trace = { .image = { .segments = &segment, .nr = 1 } };
	const struct bt_profile *profile = &functions->profile;
	struct bt_symbols symbols = {};

	bt_symbols_load_trace(&symbols, &trace);
	bt_profile_build(&functions->profile, &symbols, &(struct bt_tally){});
	functions->nr = profile->nr_symbols - 1 - profile->symbols[profile->nr_symbols - 1].is_file;
}

void bt_elf_functions_free(struct bt_elf_functions *functions)
{
	bt_profile_free(&functions->profile);
}

u32 bt_elf_function_before(const struct bt_elf_functions *functions, u64 offset)
{
	u32 low = BT_NO_SYMBOL, high = functions->nr;

	while (low < high) {
		u32 middle = high - (high - low) / 2;

		if (functions->profile.symbols[middle].start <= offset)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

u32 bt_elf_function_at(const struct bt_elf_functions *functions, u64 offset)
{
	u32 before = bt_elf_function_before(functions, offset);
	const struct bt_symbol *symbol = &functions->profile.symbols[before];

	return offset - symbol->start < symbol->size ? before : BT_NO_SYMBOL;
}
