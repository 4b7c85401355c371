#include "log.h"

static PxlLogFunc log_func;

void
pxl_log_set_func (PxlLogFunc func)
{
  log_func = func;
}

void
pxl_log (const gchar *file, const gchar *function, gint line,
    const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (log_func)
    log_func (file, function, line, format, arguments);
  va_end (arguments);
}
