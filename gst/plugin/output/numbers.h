/* Numbers as text, the same in every locale. A record has up to millions of
 * them, and printf would be most of its cost. Each function writes at @to, adds
 * no terminator, and returns the end of what it wrote. */
#pragma once

#include <glib.h>

/* No number takes more bytes than this, or touches more. */
#define PXL_NUMBER_BYTES 40

gchar *pxl_put_unsigned (gchar *to, guint64 number);
gchar *pxl_put_signed (gchar *to, gint32 number);

/* @number / 256 in full, with a point and at least one decimal. */
gchar *pxl_put_256ths (gchar *to, gint64 number);
