/* The library's debug log. It cannot use GStreamer's, so the code in gst/
 * hands it a function that forwards there. */
#pragma once

#include <glib.h>

typedef void (*PxlLogFunc) (const gchar *file, const gchar *function, gint line,
    const gchar *format, va_list arguments);

/* Call it before the library is used. Until then messages are dropped. */
void pxl_log_set_func (PxlLogFunc func);

void pxl_log (const gchar *file, const gchar *function, gint line,
    const gchar *format, ...) G_GNUC_PRINTF (4, 5);

/* For decisions and changes, not for what happens on every frame. */
#define PXL_LOG(...) pxl_log (__FILE__, G_STRFUNC, __LINE__, __VA_ARGS__)
