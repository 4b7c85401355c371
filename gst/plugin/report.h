/* Errors and warnings on the bus. The cause goes in the message's main text,
 * which is the part that every application shows. */
#pragma once

#include <gst/gst.h>

#include "core/reporter.h"

/* Posts the library's warnings and failures for as long as @element exists. */
PxlReporter *pxl_report_to_bus (gpointer element);

void pxl_report_error (gpointer element, const GError *error);

#define PXL_WARN(element, ...) \
  GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS, (__VA_ARGS__), (NULL))

/* For the elements that read the meta. It warns unless *@warned, and sets
 * that. */
void pxl_report_no_meta (
    gpointer element, const gchar *source, gboolean *warned);

GST_DEBUG_CATEGORY_EXTERN (pxl_debug);
#define GST_CAT_DEFAULT pxl_debug
