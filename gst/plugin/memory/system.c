/* Any memory that can be mapped. The CPU reads it in place, and for a device it
 * is copied. */
#include "importer.h"

static gboolean
system_import (PxlImportContext *context, PxlInput *input, const gchar **path,
    GError **error)
{
  *path = context->device ? "copy" : "in-place";
  return pxl_input_map (input, error);
}

const PxlImporter pxl_system_importer = { .import = system_import };
