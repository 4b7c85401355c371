/* The kinds of image file that libvips is trusted to load. */
#pragma once

#include "file-facts.h"

typedef gboolean (*PxlFileTest) (const gchar *data, gsize size);

typedef struct
{
  /* The start of the name of the libvips class that loads it. */
  const gchar *class_prefix;
  PxlFileTest is_allowed, is_whole;
  PxlLearnFacts *learn;
  /* Another loader to use than that class, or NULL. */
  const gchar *loader;
} PxlFileKind;

/* NULL unless the file is a raster image that @class_name, which may be NULL,
 * is trusted to load. */
const PxlFileKind *pxl_find_file_kind (
    const gchar *class_name, const gchar *data, gsize size);
