#include "cells.h"

#include <string.h>

#include "reals.h"

void
pxl_append_real (GString *text, gdouble number)
{
  gchar digits[PXL_NUMBER_BYTES];
  PxlReal real = { .number = number };

  pxl_reals_prepare (&real, 1);
  g_string_append_len (text, digits, pxl_put_real (digits, &real) - digits);
}

void
pxl_append_optional (
    GString *text, const gchar *before, guint64 number, const gchar *none)
{
  g_string_append (text, before);
  if (number != G_MAXUINT64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, number);
  else
    g_string_append (text, none);
}

void
pxl_append_json_string (GString *text, const gchar *string)
{
  g_string_append_c (text, '"');
  for (const gchar *c = string; *c; c++) {
    if ((guchar) *c < ' ')
      g_string_append_printf (text, "\\u%04x", *c);
    else if (*c == '"' || *c == '\\')
      g_string_append_printf (text, "\\%c", *c);
    else
      g_string_append_c (text, *c);
  }
  g_string_append_c (text, '"');
}

/* A leading apostrophe keeps a spreadsheet from running the name as a formula.
 * Semicolons and tabs are quoted too, since some locales split at them. */
void
pxl_append_csv_string (GString *text, const gchar *string)
{
  const gchar *first = string + strspn (string, " \t\r\n");
  gboolean formula = *first && strchr ("=+-@", *first);
  gboolean quoted = formula || strpbrk (string, "\",;\t\r\n");

  g_string_append (text, formula ? "\"'" : quoted ? "\"" : "");
  for (const gchar *c = string; *c; c++) {
    if (*c == '"')
      g_string_append_c (text, '"');
    g_string_append_c (text, *c);
  }
  g_string_append (text, quoted ? "\"" : "");
}
