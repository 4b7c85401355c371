/* An importer knows one kind of memory that frames arrive in: how to ask
 * upstream for it, and how the engine reads it. importers.c has the table of
 * them. */
#pragma once

#include "frames/input.h"
#include "opencl/shared-memory.h"

/* One element's use of one importer. */
typedef struct
{
  GstElement *element;
  /* NULL on the CPU. */
  PxlDevice *device;
  /* Whatever the importer keeps between frames. It starts as NULL. */
  gpointer state;
} PxlImportContext;

typedef struct
{
  /* Raw video is also accepted with this caps feature. May be NULL. */
  const gchar *caps_feature;

  /* Such memory is on a GPU, which reads it faster than system memory. Other
   * kinds are only mapped. */
  gboolean is_preferred;

  /* Changes the @caps that have that feature, and may add more. May be NULL. */
  void (*adapt_caps) (GstCaps *caps);

  /* Offers this memory in an allocation query that has caps, with the
   * importer's feature if it has one. Returns TRUE if no later importer is to
   * offer any. May be NULL. */
  gboolean (*propose) (PxlImportContext *context, GstQuery *query);

  /* Describes those planes of @input that are in this memory. If there are any,
   * it sets *@path to their input-path, a static string. */
  gboolean (*import) (PxlImportContext *context, PxlInput *input,
      const gchar **path, GError **error);

  /* Called when the engine has let go of a frame, which is still mapped. May be
   * NULL. */
  void (*end_frame) (PxlImportContext *context);

  /* Frees a state that is not NULL. */
  GDestroyNotify free_state;
} PxlImporter;

extern const PxlImporter pxl_cuda_importer, pxl_dmabuf_importer,
    pxl_gl_importer, pxl_unified_importer, pxl_pinned_importer,
    pxl_recycled_importer, pxl_lent_importer, pxl_system_importer;

/* One element's use of all importers. Only one thread at a time may use it. */
typedef struct PxlImporters PxlImporters;

/* Both are borrowed, and @device is NULL on the CPU. */
PxlImporters *pxl_importers_new (GstElement *element, PxlDevice *device);
void pxl_importers_free (PxlImporters *importers);

/* The caps that have what @channel reads, in every kind of memory. */
GstCaps *pxl_importers_get_caps (PxlChannel channel);

/* The part of those that upstream is offered if it can give any of it: the usual
 * formats, in system memory or a preferred one.
 *
 * A decoder takes DMABuf or GL whenever it is on offer, although it may have a
 * layout that cannot be mapped. A converter takes the format that is closest to
 * its input, and so a threshold's scale would depend on which rare formats the
 * installed GStreamer has. */
GstCaps *pxl_importers_get_preferred_caps (void);

/* Whether frames of these fixed @caps lie where only a GPU reads them in
 * place. */
gboolean pxl_importers_need_gpu (const GstCaps *caps);

/* Adds the memory that is fastest for the back end to downstream's answer. */
void pxl_importers_propose (PxlImporters *importers, GstQuery *query);

/* Makes a located @input that is no gap readable for the engine. Returns its
 * input-path, or NULL on failure. */
const gchar *pxl_importers_import (
    PxlImporters *importers, PxlInput *input, GError **error);

/* Call this after each import, also a failed one, before the input is
 * cleared. */
void pxl_importers_end_frame (PxlImporters *importers);
