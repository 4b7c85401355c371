#include "report.h"

#include <gst/pixellist/messages.h>

GST_DEBUG_CATEGORY (pxl_debug);

void
pxl_report_error (gpointer element, const GError *error)
{
  g_autoptr (GError) converted = pxl_error_to_gst (error);

  gst_element_message_full (element, GST_MESSAGE_ERROR, converted->domain,
      converted->code, g_utf8_make_valid (converted->message, -1), NULL,
      __FILE__, GST_FUNCTION, __LINE__);
}

void
pxl_report_no_meta (gpointer element, const gchar *source, gboolean *warned)
{
  if (!*warned)
    PXL_WARN (element,
        "A frame has no pixel list%s%s. Put pixellist before this element, and "
        "after any element that drops its meta.",
        source ? " from source=" : "", source ? source : "");
  *warned = TRUE;
}

static void
post_warning (gpointer weak, PxlWarning code, const gchar *text)
{
  g_autoptr (GstElement) element = g_weak_ref_get (weak);

  if (element)
    PXL_WARN (element, "%s", text);
}

static void
post_failure (gpointer weak, const GError *error)
{
  g_autoptr (GstElement) element = g_weak_ref_get (weak);

  if (element)
    pxl_report_error (element, error);
}

static void
free_weak_reference (gpointer weak)
{
  g_weak_ref_clear (weak);
  g_free (weak);
}

PxlReporter *
pxl_report_to_bus (gpointer element)
{
  static const PxlListenerMethods methods = { post_warning, post_failure,
    free_weak_reference };
  GWeakRef *weak = g_new (GWeakRef, 1);

  g_weak_ref_init (weak, element);
  return pxl_reporter_new (&methods, weak);
}
