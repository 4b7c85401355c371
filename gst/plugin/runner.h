/* The back end of one running element, and the way its frames reach it. */
#pragma once

#include "frames/input.h"
#include "selector.h"

typedef enum
{
  PXL_BACKEND_AUTO,
  PXL_BACKEND_OPENCL,
  PXL_BACKEND_CPU,
} PxlBackendChoice;

typedef struct PxlRunner PxlRunner;

/* @wanted is the device property. Asks @element's application for a context. */
PxlRunner *pxl_runner_new (GstElement *element, PxlBackendChoice choice,
    const gchar *wanted, GError **error);
void pxl_runner_free (PxlRunner *runner);

PxlSelector *pxl_runner_get_selector (PxlRunner *runner);

/* Adds the memory that is fastest for this back end to downstream's answer. */
void pxl_runner_propose (
    PxlRunner *runner, GstElement *element, GstQuery *query);

/* Makes a located @input readable. Returns the name of the path that it takes,
 * or NULL on failure. */
const gchar *pxl_runner_resolve (
    PxlRunner *runner, PxlInput *input, GError **error);
