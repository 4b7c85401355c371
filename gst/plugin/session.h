/* What a pixellist element has while it runs: the library's context, and the
 * importers that bring frames to its device. */
#pragma once

#include "context.h"
#include "memory/importer.h"

typedef struct
{
  PxlContext *context;
  PxlImporters *importers;

  /*< private >*/
  GstElement *element;
  /* The importers' own reference, or NULL on the CPU. */
  PxlDevice *device;
} PxlSession;

/* Asks @element's application for an OpenCL context. */
PxlSession *pxl_session_new (GstElement *element, const PxlOptions *options,
    PxlReporter *reporter, GError **error);
void pxl_session_free (PxlSession *session);

/* Imports a located @input and starts the work on it, if need be on another
 * device. */
PxlResult *pxl_session_select (PxlSession *session, PxlInput *input,
    gboolean is_bottom_field, const PxlSettings *settings, GError **error);

/* With backend=auto, frames that will be on a GPU are worked on there from the
 * first. */
void pxl_session_see_caps (PxlSession *session, const GstCaps *caps);
