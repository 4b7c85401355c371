/* What a pixellist element has while it runs: its engine, and the importers
 * that bring frames to that. */
#pragma once

#include "core/engine.h"
#include "memory/importer.h"

/* The values of the backend property. */
typedef enum
{
  PXL_CHOICE_AUTO,
  PXL_CHOICE_OPENCL,
  PXL_CHOICE_CPU,
} PxlBackendChoice;

typedef struct
{
  PxlEngine *engine;
  PxlImporters *importers;
  /* NULL on the CPU. */
  PxlDevice *device;
} PxlSession;

/* @wanted is the device property. Asks @element's application for a context. */
PxlSession *pxl_session_new (GstElement *element, PxlBackendChoice choice,
    const gchar *wanted, GError **error);
void pxl_session_free (PxlSession *session);
