/* Takes warnings, and failures that show only after their call has returned, to
 * whoever uses the library. It is reference-counted, since results outlive their
 * streams, and any thread may use it. */
#pragma once

#include <glib.h>

/* The Python module has the same numbers. */
typedef enum
{
  PXL_WARNING_OVERFLOW,
  PXL_WARNING_BLOBS_OVERFLOW,
  /* A frame has turned out to be wholly selected. */
  PXL_WARNING_WHOLE_FRAME,
  /* Or to lie wholly below a threshold that nobody has set. */
  PXL_WARNING_FAINT_FRAME,
  /* The settings alone show that no pixel, or nearly each, is selected. */
  PXL_WARNING_NOTHING,
  PXL_WARNING_EVERYTHING,
  PXL_WARNING_NO_EFFECT,
  PXL_WARNING_PICTURE,
  /* The work is not done on the best device. */
  PXL_WARNING_DEVICE,
  /* The spots cannot be linked. */
  PXL_WARNING_TRACKS,
} PxlWarning;

typedef struct
{
  void (*warn) (gpointer listener, PxlWarning code, const gchar *text);
  /* May be NULL, since the reader of a failed result gets the error too. */
  void (*fail) (gpointer listener, const GError *error);
  GDestroyNotify free;
} PxlListenerMethods;

typedef struct PxlReporter PxlReporter;

/* Takes over @listener. */
PxlReporter *pxl_reporter_new (
    const PxlListenerMethods *methods, gpointer listener);
PxlReporter *pxl_reporter_ref (PxlReporter *reporter);
void pxl_reporter_unref (PxlReporter *reporter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlReporter, pxl_reporter_unref)

/* Hold no lock when you call these: the listener may read the very result. */
void pxl_reporter_warn (PxlReporter *reporter, PxlWarning code,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);
void pxl_reporter_fail (PxlReporter *reporter, const GError *error);

/* Gives a warning once, and again only if its cause went away in between. It
 * takes over @text, which is NULL while there is no cause. *@stands starts as
 * FALSE. */
void pxl_reporter_advise (
    PxlReporter *reporter, PxlWarning code, gchar *text, gboolean *stands);
