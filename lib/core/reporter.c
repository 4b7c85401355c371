#include "reporter.h"

struct PxlReporter
{
  const PxlListenerMethods *methods;
  gpointer listener;
};

PxlReporter *
pxl_reporter_new (const PxlListenerMethods *methods, gpointer listener)
{
  PxlReporter *self = g_atomic_rc_box_new (PxlReporter);

  *self = (PxlReporter){ methods, listener };
  return self;
}

PxlReporter *
pxl_reporter_ref (PxlReporter *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
reporter_clear (gpointer data)
{
  PxlReporter *self = data;

  self->methods->free (self->listener);
}

void
pxl_reporter_unref (PxlReporter *self)
{
  g_atomic_rc_box_release_full (self, reporter_clear);
}

void
pxl_reporter_warn (PxlReporter *self, PxlWarning code, const gchar *format, ...)
{
  g_autofree gchar *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  self->methods->warn (self->listener, code, text);
}

void
pxl_reporter_fail (PxlReporter *self, const GError *error)
{
  if (self->methods->fail)
    self->methods->fail (self->listener, error);
}

void
pxl_reporter_advise (
    PxlReporter *self, PxlWarning code, gchar *text, gboolean *stands)
{
  if (text && !*stands)
    self->methods->warn (self->listener, code, text);
  *stands = text != NULL;
  g_free (text);
}
