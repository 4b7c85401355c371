/* Appends single values to a text. fields.h has the faster way for long lists. */
#pragma once

#include <glib.h>

void pxl_append_real (GString *text, gdouble number);

/* Appends @before and a time or offset, or @none for one that is unknown. */
void pxl_append_optional (
    GString *text, const gchar *before, guint64 number, const gchar *none);

void pxl_append_json_string (GString *text, const gchar *string);
void pxl_append_csv_string (GString *text, const gchar *string);
