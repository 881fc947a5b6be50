/* SPDX-License-Identifier: GPL-2.0 */
/* Strings of JSON, to standard output. A byte that is no UTF-8 becomes U+FFFD. */
#ifndef BRTALLY_EXPORT_QUOTE_H
#define BRTALLY_EXPORT_QUOTE_H

/* Without the quotation marks. */
void bt_json_escape(const char *text);

/* Prints @before, and then the string. */
void bt_json_string(const char *before, const char *text);

#endif
